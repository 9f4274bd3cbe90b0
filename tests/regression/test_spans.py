"""An instrumented function needs no adapter."""

import pytest

from monitor.regression import evaluate
from tests.regression import traced_agent
from tests.regression.sets import call, case, exported, faults, harvested, run_one, turn


@pytest.mark.parametrize("name", ["whole", "tool_in_a_thread", "content_in_logs"])
def test_each_case_gets_its_own_spans_and_production_gets_none(name):
    traced_agent.production.clear()
    words = [f"word{n}" for n in range(24)]
    cases = [case(word, turn(word, word, [call("look_up", word=word)])) for word in words]
    report = evaluate(cases, getattr(traced_agent, name), parallel=8)
    assert report.passed == 24, str(report)
    assert not traced_agent.production.get_finished_spans()
    traced_agent.tracer.start_span("after the run").end()
    assert len(traced_agent.production.get_finished_spans()) == 1


def test_a_loop_cannot_hide_behind_content_capture_that_is_off():
    result = run_one(exported(harvested(["tool_loop"], input="Hi")), traced_agent.without_content)
    assert "the trace is incomplete" in faults(result)["tool_loop"]


def test_a_run_that_production_would_see_as_failed_fails():
    result = run_one(exported(harvested(["answered"], input="Hi")), traced_agent.failing_quietly)
    assert "out of quota" in faults(result)["agent"]
