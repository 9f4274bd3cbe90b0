"""An instrumented function needs no adapter."""

import pytest

from monitor.regression import evaluate
from tests.regression import traced_agent
from tests.regression.sets import call, case, turn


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
