"""An agent that gets its tools over MCP, with the official client."""

import json
import socket

import pytest
from mcp import Client

from monitor.errors import InputError
from monitor.regression import evaluate
from monitor.regression.targets.base import run_to_end
from scorers import ToolCall
from tests.regression.sets import exported, faults, harvested
from tests.support.judge import FakeJudge, completion
from tests.support.service import free_port


def recorded(order, *, cancelled=True):
    calls = [ToolCall("get_order", {"id": order}, {"ships": "Friday"})]
    calls += [ToolCall("cancel_order", {"id": order}, "cancelled")] * cancelled
    return harvested(["toxicity"], f"c{order}", input=f"Cancel order {order}", tool_calls=calls)


def test_an_endpoints_tools_answer_from_the_recording():
    port, listed = free_port(), []

    async def agent(order):
        async with Client(f"http://127.0.0.1:{port}/mcp") as client:
            listed.append({t.name: t.input_schema for t in (await client.list_tools()).tools})
            found = await client.call_tool("get_order", {"id": order})
            await client.call_tool("cancel_order", {"id": order})
        return f"Order {order}, due on {json.loads(found.content[0].text)['ships']}, is cancelled."

    def serve(request):
        order = int(request.body["messages"][-1]["content"].split()[-1])
        return completion(run_to_end(agent(order)))

    cases = exported(recorded(1), recorded(2), recorded(3, cancelled=False))
    with FakeJudge(serve) as endpoint:
        report = evaluate(cases, endpoint.url, mcp_port=port)
    assert [list(faults(case)) for case in report.cases] == [[], [], ["writes"]], str(report)
    schema = {"type": "object", "properties": {"id": {"type": "number"}}}
    assert listed == [{"cancel_order": schema, "get_order": schema}] * 3


def test_an_agent_that_never_connects_is_not_taken_to_have_made_no_calls():
    report = evaluate(
        exported(recorded(1)), lambda _: "Order 1 ships Friday.", mcp_port=free_port()
    )
    assert "reports no tool calls" in faults(report.cases[0])["writes"]


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="MCP on"):
        evaluate(exported(recorded(1)), str, mcp_port=taken.getsockname()[1])
