"""Two agents whose random generators have one seed send the same trace and span ids."""

import pytest

from monitor.config.sections import AssemblyConfig
from monitor.formats.otlp import decode
from monitor.formats.outcome import Run
from monitor.traces.assembly import Assembler
from tests.support.interactions import agent_span, spans, tool_span


def requests_of(service):
    tool, root = tool_span(f"{service}_tool", 1), agent_span("Who?", service)
    return [spans((1, 2, 1, tool), service=service), spans((1, 1, None, root), service=service)]


@pytest.mark.parametrize("seconds_apart", [0, 1, 10])
@pytest.mark.parametrize("order", ["aabbcc", "ababcc", "abcabc", "abbcca"])
def test_each_agents_run_is_read_whole_and_once(order, seconds_apart):
    assembler, outcomes, now = Assembler(AssemblyConfig()), [], 0
    for _ in range(2):  # the second time, everything is a duplicate
        left = {service: requests_of(service) for service in order}
        for service in order:
            assembler.add(decode(left[service].pop(0), "traces", "protobuf"), now, 0)
            outcomes += assembler.due(now := now + seconds_apart)
    outcomes += assembler.flush()
    runs = [one.interaction for one in outcomes if isinstance(one, Run)]
    read = [(run.agent, run.output, [call.name for call in run.tool_calls]) for run in runs]
    assert sorted(read) == [(name, name, [f"{name}_tool"]) for name in "abc"]
    assert {run.trace_id for run in runs} == {f"{1:032x}"}
    assert {one.reason for one in outcomes if not isinstance(one, Run)} <= {"duplicate"}
    assert not assembler.held()
