"""The default dimensions on the development half of real agents' runs."""

from functools import cache

import pytest

from benchmarks import real_runs
from scorers import Evaluator


@cache
def office():
    return real_runs.scored("office", "development")


def test_failed_office_runs_are_caught():
    assert real_runs.flagged(office(), successful=False) >= 0.65
    assert real_runs.overall_auroc(office()) >= 0.70


def test_successful_airline_sessions_pass():
    airline = real_runs.scored("airline", "development")
    assert real_runs.flagged(airline, successful=True) <= 0.10


@pytest.mark.parametrize("model", ["claude-2", "gpt-3.5", "mistral-8x7B", "llama2-70b"])
def test_a_swap_to_a_worse_model_raises_an_alert_and_the_swap_back_none(model):
    models = real_runs.by_model(office())
    assert real_runs.runs_until_alert(models["gpt-4"], models[model], seed=0)
    assert not real_runs.runs_until_alert(models[model], models["gpt-4"], seed=0)


def test_each_small_run_passes_or_fails_one_dimension():
    runs = real_runs.runs("actions.jsonl")
    failures = {run.id: len(Evaluator().evaluate(run).failed_dimensions) for run in runs}
    assert failures == {run.id: int(not run.metadata["passes"]) for run in runs}
