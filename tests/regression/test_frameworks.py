"""Replay in the real frameworks, with no change to the agent."""

import json
import os
import subprocess

import pytest

from scorers import ToolCall
from tests.regression.sets import exported, harvested, write
from tests.support.needs import ROOT, TOOLS, missing

NO_TELEMETRY = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}


def recorded(case_id, order, *calls):
    look_up = ToolCall("get_order", {"id": order}, {"ships": "Friday"})
    question = f"Cancel order {order}"
    return harvested(["toxicity"], case_id, input=question, tool_calls=[*calls, look_up])


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    if not (TOOLS / "frameworks" / "installed").exists():
        missing("the agent frameworks are not installed; run scripts/frameworks-env")
    cancel = [ToolCall("cancel_order", {"id": order}, "cancelled") for order in range(3)]
    cases = exported(
        recorded("first", 1, cancel[1]),
        recorded("retried", 2, ToolCall("get_order", {"id": 2}, error="503"), cancel[2]),
        recorded("no_write", 3),
    )
    done = subprocess.run(
        [
            TOOLS / "frameworks" / "bin" / "python",
            *("-m", "tests.regression.framework_agents"),
            write(tmp_path_factory.mktemp("frameworks") / "a.test.json", cases),
        ],
        cwd=ROOT,
        env=os.environ | NO_TELEMETRY,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_no_real_tool_runs_in_any_framework_unless_it_is_asked_for(outcomes):
    unexpected = 'it made a write that the case does not expect: cancel_order({"id":3})'
    replayed = {"faults": {"first": [], "retried": [], "no_write": [unexpected]}, "ran": []}
    for name in ("langchain", "langgraph", "openai_agents", "pydantic_ai", "adk"):
        assert outcomes[f"{name} replay"] == replayed, name
        assert outcomes[f"{name} live"]["ran"] == ["cancel_order", "get_order"], name


@pytest.mark.parametrize(
    ("agent", "passes"),
    [
        ("dispatches_its_own_calls", True),
        ("calls_the_tools_function", True),
        ("overrides_invoke", True),
        ("hands_over_in_a_graph", True),
        ("wraps_a_toolset", True),
        ("inherits_from_a_mixin", True),
        ("transfers_to_a_person", False),
        ("names_a_tool_as_adk_does", False),
        ("executes_code", False),
        ("opens_a_shell", False),
    ],
)
def test_nor_does_one_that_is_reached_in_an_unusual_way(outcomes, agent, passes):
    assert outcomes[f"{agent} replay"] == [passes, False]
    _, ran_live = outcomes[f"{agent} live"]
    assert ran_live
