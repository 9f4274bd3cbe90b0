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


def send(assembler, now, *requests):
    for request in requests:
        assembler.add(decode(request, "traces", "protobuf"), now, 0)


def tools_by_agent(outcomes):
    runs = [one.interaction for one in outcomes if isinstance(one, Run)]
    return {run.agent: [call.name for call in run.tool_calls] for run in runs}


def test_a_late_span_is_no_clash_when_resent_and_hides_none():
    assembler, inner = Assembler(AssemblyConfig()), spans((1, 3, 2, tool_span("x", 1)), service="b")
    send(assembler, 0, *requests_of("a"))
    outcomes = assembler.due(20)
    for now in (20, 40):
        send(assembler, now, inner)
        outcomes += assembler.due(now + 20)
    assert [one.reason for one in outcomes[1:]] == ["duplicate"]
    send(assembler, 60, *requests_of("b"))
    assert tools_by_agent(outcomes + assembler.flush()) == {"a": ["a_tool"], "b": ["b_tool"]}


@pytest.mark.parametrize("ends_before_the_restart", [True, False])
def test_runs_stay_apart_after_a_restart(ends_before_the_restart):
    (a_tool, a_root), (b_tool, b_root) = requests_of("a"), requests_of("b")
    before, after = Assembler(AssemblyConfig()), Assembler(AssemblyConfig())
    send(before, 0, a_tool, b_tool)
    outcomes = before.due(10)
    send(before if ends_before_the_restart else after, 10, a_root)
    outcomes += before.due(20)
    assert before.is_open(f"{1:032x}")
    after.restore(before.snapshot({0}, 1), 20, 1)
    send(after, 21, b_root)
    outcomes += after.flush()
    assert tools_by_agent(outcomes) == {"a": ["a_tool"], "b": ["b_tool"]}
    assert len(outcomes) == 2


def test_hundreds_of_services_may_share_their_ids():
    assembler, names = Assembler(AssemblyConfig()), [f"s{number}" for number in range(600)]
    send(assembler, 0, *(request for name in names for request in requests_of(name)))
    assert tools_by_agent(assembler.due(100)) == {name: [f"{name}_tool"] for name in names}
