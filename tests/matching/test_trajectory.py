import json
import random
import subprocess
from itertools import permutations

import pytest

from scorers import Interaction, ToolCall
from scorers.trajectory import Trajectory
from tests.support.adk import adk_python

ALL_OR_NOTHING = {"strict_args": True, "partial_credit": False}
GOOGLE_ADK = {
    "EXACT": Trajectory(**ALL_OR_NOTHING),
    "IN_ORDER": Trajectory(**ALL_OR_NOTHING, allow_extra_calls=True),
    "ANY_ORDER": Trajectory(**ALL_OR_NOTHING, allow_extra_calls=True, strict_order=False),
}
ADK_PROGRAM = """
import json, sys
from google.adk.evaluation.eval_case import Invocation
from google.adk.evaluation.eval_metrics import EvalMetric, ToolTrajectoryCriterion
from google.adk.evaluation.trajectory_evaluator import TrajectoryEvaluator

def turn(calls):
    uses = [{"name": name, "args": args} for name, args in calls]
    return [Invocation(user_content={"parts": []}, intermediate_data={"tool_uses": uses})]

def score(match_type, expected, made):
    criterion = ToolTrajectoryCriterion(threshold=1, match_type=match_type)
    metric = EvalMetric(metric_name="tool_trajectory_avg_score", criterion=criterion)
    evaluator = TrajectoryEvaluator(eval_metric=metric)
    return evaluator.evaluate_invocations(turn(made), turn(expected)).overall_score

print(json.dumps([score(*case) for case in json.load(sys.stdin)]))
"""


def compare(scorer, expected, made):
    wanted, calls = ([ToolCall(*call) for call in each] for each in (expected, made))
    return scorer(Interaction(input="", output="", tool_calls=calls, expected_tool_calls=wanted))


def random_calls(rng, most):
    arguments = [{}, None, {"x": 1}, {"x": 1.0}, {"x": True}, {"x": 1, "y": 2}, {"y": 2}]
    return [(rng.choice("AAB"), rng.choice(arguments)) for _ in range(rng.randint(0, most))]


@pytest.mark.parametrize(
    ("expected", "made", "scores"),
    [
        ("AB", "BA", [0, 0, 1, 0.5, 1]),
        ("AB", "AXB", [0, 1, 1, 2 / 3, 2 / 3]),
        ("AB", "A", [0, 0, 0, 0.5, 0.5]),
        ("ABC", "BCA", [0, 0, 1, 1 / 3, 1]),
        ("", "A", [0, 1, 1, 0, 0]),
        ("", "", [1, 1, 1, 1, 1]),
        ("A", "AAA", [0, 1, 1, 1 / 3, 1 / 3]),
        ([("A", {"x": 1})], [("A", {"x": 1, "y": 2})], [0, 0, 0, 1, 1]),
    ],
)
def test_known_values_of_google_adk_and_adk_rust(expected, made, scores):
    scorers = [*GOOGLE_ADK.values(), Trajectory(), Trajectory(strict_order=False)]
    assert [compare(scorer, expected, made).score for scorer in scorers] == scores


def test_it_agrees_with_google_adk():
    rng = random.Random(1)
    cases = [
        (m, random_calls(rng, 2), random_calls(rng, 4)) for m in GOOGLE_ADK for _ in range(300)
    ]
    command = [adk_python(), "-c", ADK_PROGRAM]
    theirs = json.loads(subprocess.check_output(command, input=json.dumps(cases).encode()))
    assert [compare(GOOGLE_ADK[m], *calls).score for m, *calls in cases] == theirs


def test_any_order_scores_as_the_best_order_does():
    rng = random.Random(2)
    for _ in range(200):
        expected, made = random_calls(rng, 4), random_calls(rng, 4)
        best = max(compare(Trajectory(), order, made).score for order in permutations(expected))
        assert compare(Trajectory(strict_order=False), expected, made).score == best


@pytest.mark.parametrize(
    ("settings", "args", "score"),
    [
        ({}, {"id": 1.0, "at": "now"}, 1),
        ({"strict_types": True}, {"id": 1.0, "at": "now"}, 0),
        ({}, {"id": 1, "at": "later"}, 0),
        ({"ignore_args": ("at",), "strict_args": True}, {"id": 1}, 1),
        ({"ignore_args": ("get.at",)}, {"id": 1, "at": "later"}, 1),
        ({"ignore_args": ("put.at",)}, {"id": 1, "at": "later"}, 0),
        ({"ignore_args": True}, "not even an object", 1),
    ],
)
def test_arguments(settings, args, score):
    expected = [("get", {"id": 1, "at": "now"})]
    assert compare(Trajectory(**settings), expected, [("get", args)]).score == score


def test_evidence_names_the_calls_at_fault():
    result = compare(Trajectory(), [("A",), ("B",), ("C", {"x": 1})], "BA")
    assert result.evidence == ["out of order: B()", 'missing: C({"x":1})', "made, not matched: B()"]


def test_it_is_skipped_without_expected_calls():
    assert Trajectory()(Interaction(input="", output="")).outcome == "skipped"
