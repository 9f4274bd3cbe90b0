"""Scores one interaction through a config whose judge is a FakeJudge."""

from monitor.config import load_config
from scorers import Interaction
from tests.support.judge import FakeJudge, verdict


def ask(script=verdict, dimensions=None, settings=None, **fields):
    """Returns the scores by dimension, and the calls that the judge got."""
    interaction = Interaction(**{"input": "Where is my invoice?", "output": "In Billing."} | fields)
    with FakeJudge(script) as judge:
        evaluator = evaluator_of(judge, dimensions, **settings or {})
        return evaluator.evaluate(interaction).scores, judge.calls


def evaluator_of(judge, dimensions=None, **settings):
    config = {"judge": judge.config(**settings), "dimensions": dimensions or {"helpfulness": {}}}
    return load_config(None, config).evaluator()


def in_turn(*answers):
    """A script that gives these answers, and then good verdicts."""
    left = list(answers)
    return lambda call: left.pop(0) if left else verdict(call)
