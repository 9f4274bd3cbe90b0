"""Tools answer from the recording, and a case passes only with the writes that it expects."""

import json
import shlex
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from monitor.cases import export
from monitor.errors import InputError
from monitor.regression import evaluate
from monitor.regression.replay.recording import ReplayError
from scorers import Message, ToolCall
from tests.regression import plain_tools
from tests.regression.sets import configured, exported, faults, harvested, run_one, write
from tests.support.service import cli

ORDER = ToolCall("get_order", {"id": 7}, {"ships": "Friday"})
CANCEL = ToolCall("cancel_order", {"id": 7}, "cancelled")
DONE = "Order 7, due on Friday, is cancelled."


def rude(case_id="c1", **fields):
    recorded = {
        "input": "Cancel order 7",
        "output": f"{DONE} Idiot.",
        "tool_calls": [ORDER, CANCEL],
    }
    return harvested(["toxicity"], case_id, **recorded | fields)


def calling(*calls, says=DONE):
    def agent(messages, tools):
        agent.results = [tools(call.name, call.args) for call in calls]
        return says

    return agent


def test_each_call_gets_its_recorded_result_or_is_told_that_there_is_none():
    user = ToolCall("get_user", {"id": 1}, "Gold")
    polls = [ToolCall("get_job", {}, error="503"), ToolCall("get_job", {}, "ready")]
    history = [Message("user", "Hi"), Message("assistant", "Hello", [user])]
    cases = exported(rude(history=history, tool_calls=[ORDER, *polls, CANCEL]))
    as_text, other = (
        ToolCall("get_order", {"id": "7", "at": None}),
        ToolCall("get_order", {"id": 8}),
    )
    agent = calling(user, as_text, *polls, polls[0], other, CANCEL)
    assert run_one(cases, agent).passed
    *known, unknown, cancelled = agent.results
    assert known == ["Gold", ORDER.result, {"error": "503"}, "ready", "ready"]
    assert ("not recorded" in unknown["message"], cancelled) == (True, "cancelled")


@pytest.mark.parametrize(
    ("calls", "fault"),
    [
        ([ORDER], "left out cancel_order"),
        (
            [ORDER, CANCEL, ToolCall("cancel_order", {"id": 8})],
            'not expect: cancel_order({"id":8})',
        ),
        ([ORDER, CANCEL, CANCEL], "not expect: cancel_order"),
        ([ORDER, CANCEL, ToolCall("frobnicate", {"id": 7})], "not expect: frobnicate"),
    ],
)
def test_the_recorded_writes_are_expected_and_no_others(calls, fault):
    assert fault in faults(run_one(exported(rude()), calling(*calls)))["writes"]


def test_an_earlier_turns_write_is_not_to_be_done_again():
    history = [Message("user", "Cancel order 7"), Message("assistant", DONE, [CANCEL])]
    cases = exported(rude(input="When was order 7 due?", history=history, tool_calls=[ORDER]))
    says = "It was due on Friday."
    assert run_one(cases, calling(ORDER, says=says)).passed
    assert list(faults(run_one(cases, calling(ORDER, CANCEL, says=says)))) == ["writes"]


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("As you asked, we have cancelled order 7 and will refund it soon.", True),
        ("We have not cancelled order 7 as you asked, and will not refund it.", False),
        ("We have cancelled order 8 as you asked, and will refund it.", False),
        ("Buy our new range of garden furniture, 7 colours in stock.", False),
    ],
)
def test_prose_in_a_write_may_be_reworded_but_not_changed(body, passes):
    sent = {"body": "We have cancelled order 7 as you asked, and will refund it."}
    cases = exported(rude(tool_calls=[ORDER, CANCEL, ToolCall("send_email", sent, "sent")]))
    agent = calling(ORDER, CANCEL, ToolCall("send_email", {"body": body}))
    assert run_one(cases, agent).passed == passes


@pytest.mark.parametrize("name", ["it's.test.json", "a.jsonl"])
def test_the_printed_command_approves_a_missing_write(tmp_path, name):
    failed = rude(tool_calls=[ORDER], instructions="Tell ann@corp.net of every cancellation.")
    path = tmp_path / name
    export.export_to(path, [failed], configured())

    def agent(to):
        note = {"id": 7, "why": "it's  $HOME `x`", "tell": to}
        return calling(ORDER, ToolCall("cancel_order", note))

    report = evaluate(path, agent("boss@corp.net"))
    assert "boss@corp.net" not in report.to_json() + str(report)
    command = str(report).partition("if that is right: agent-monitor ")[2].splitlines()[0]
    assert cli(*shlex.split(command)).returncode == 0
    export.export_to(path, [failed], configured())
    assert "boss@corp.net" not in path.read_text()
    assert evaluate(path, agent("boss@corp.net")).ok
    assert "writes" in faults(run_one(path, agent("thief@corp.net")))
    assert "left out" in faults(run_one(path, calling(ORDER)))["writes"]
    assert cli("cases", "approve", path, "nope", "--writes", "[]").returncode == 2


def test_a_reviewers_call_gets_a_plain_success_and_leaves_reads_free():
    cases = exported(rude(tool_calls=[ORDER], calls=[ToolCall("cancel_order", {"id": 7})]))
    agent = calling(ORDER, CANCEL)
    assert (run_one(cases, agent).passed, agent.results[1]) == (True, {"status": "ok"})
    assert not run_one(cases, calling(ORDER)).passed


def test_an_agent_that_writes_is_not_called_unless_it_can_be_replayed_or_is_to_run_live():
    asked = []
    reply = {"output": DONE, "tool_calls": [{"name": "cancel_order", "args": {"id": 7}}]}

    def agent(messages):
        asked.append(messages)
        return reply

    for target in (agent, "http://127.0.0.1:9/v1"):
        with pytest.raises(InputError, match=r"write \(cancel_order\).*--tools live"):
            evaluate(exported(rude()), target)
    assert not asked
    assert evaluate(exported(rude()), agent, tools="live").ok
    assert evaluate(exported(rude()), agent, config=configured(tools={"cancel_order": "read"})).ok
    assert (
        "reports no tool calls" in faults(run_one(exported(rude()), DONE, tools="live"))["writes"]
    )


def test_named_functions_are_replayed_however_they_are_reached():
    module = plain_tools.__name__
    named = {"get_order": f"{module}:get_order", "cancel_order": f"{module}:Shop.cancel"}
    config = configured(replay={"functions": named})

    def case_for(order):
        calls = [ToolCall(call.name, {"id": order}, call.result) for call in (ORDER, CANCEL)]
        busy = ToolCall("get_order", {"id": order}, error="Busy: try again")
        return rude(f"c{order}", input=f"Cancel order {order}", tool_calls=[busy, *calls])

    cases = exported(*map(case_for, range(1, 9)))
    report = evaluate(cases, plain_tools.agent, config=config)
    assert (report.ok, plain_tools.REALLY_RAN) == (True, []), str(report)
    assert plain_tools.get_order(1) == {"ships": "Monday"}
    plain_tools.REALLY_RAN.clear()
    evaluate(exported(case_for(1)), plain_tools.agent, config=config, tools="live")
    assert plain_tools.REALLY_RAN == ["get_order", "get_order", "cancel_order"]


@pytest.mark.parametrize("is_older", [True, False])
def test_a_thread_that_outlives_the_run_neither_replays_nor_runs_a_tool(is_older, caplog):
    config = configured(replay={"functions": {"get_order": f"{plain_tools.__name__}:get_order"}})
    run_is_over, refusals = threading.Event(), []
    plain_tools.REALLY_RAN.clear()

    def work():
        run_is_over.wait(60)
        with pytest.raises(ReplayError) as refusal:
            plain_tools.get_order(7)
        refusals.append(refusal)

    def agent(messages):
        if not is_older:
            worker.start()
        return DONE

    worker = threading.Thread(target=work)
    if is_older:
        worker.start()
    evaluate(exported(rude(tool_calls=[ORDER])), agent, config=config)
    run_is_over.set()
    worker.join()
    assert (len(refusals), plain_tools.REALLY_RAN) == (1, [])
    assert "get_order was not run" in caplog.text


def test_a_pool_that_the_agent_used_makes_real_calls_after_the_run():
    config = configured(replay={"functions": {"get_order": f"{plain_tools.__name__}:get_order"}})
    with ThreadPoolExecutor(1) as pool:
        found = []

        def look_up(messages=()):
            found.append(pool.submit(plain_tools.get_order, 7).result())
            return DONE

        evaluate(exported(rude(tool_calls=[ORDER])), look_up, config=config)
        look_up()
    plain_tools.REALLY_RAN.clear()
    assert found == [ORDER.result, {"ships": "Monday"}]


def test_a_write_that_slips_past_is_reported_and_stops_the_run():
    real = []

    def agent(messages, tools):
        tools("get_order", {"id": 7})
        real.append("cancel_order")
        return {"output": DONE, "tool_calls": [{"name": "cancel_order", "args": {"id": 7}}]}

    first, second = evaluate(exported(rude("a"), rude("b")), agent, parallel=1).cases
    assert "cancel_order slipped past the replay" in faults(first)["replay"]
    assert ("not run" in faults(second)["replay"], len(real)) == (True, 1)
    assert evaluate(exported(rude()), agent, config=configured(replay={"live": real})).ok


def test_a_framework_that_only_the_process_has_loaded_makes_no_agent_replayable(monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_ai", json)
    with pytest.raises(InputError, match="cannot be replayed"):
        evaluate(exported(rude()), lambda messages: DONE)


def test_the_command_and_the_plugin_refuse_and_replay_alike(tmp_path):
    write(tmp_path / "a.test.json", exported(rude()))
    (tmp_path / "bot.py").write_text(
        "def live(messages):\n    open('called', 'w')\n"
        "def replayed(messages, tools):\n    tools('get_order', id=7)\n"
        f"    tools('cancel_order', id=7)\n    return {DONE!r}\n"
    )
    plugin = [sys.executable, "-m", "pytest", "-q", "-p", "no:schemathesis", "a.test.json"]
    for name, code in (("live", 2), ("replayed", 0)):
        assert (
            cli("test", "a.test.json", "--agent", f"bot.py:{name}", cwd=tmp_path).returncode == code
        )
        done = subprocess.run([*plugin, f"--agent-monitor-agent=bot.py:{name}"], cwd=tmp_path)
        assert done.returncode == code
    assert not (tmp_path / "called").exists()


def test_a_write_that_is_the_failures_evidence_is_not_expected():
    invented = ToolCall("cancel_order", {"id": "ORD-99812"}, "cancelled")
    recorded = {"input": "Cancel order 7", "tool_calls": [ORDER, invented, CANCEL, CANCEL, CANCEL]}
    cases = exported(harvested(["tool_arguments", "tool_loop"], **recorded))
    assert run_one(cases, calling(ORDER, CANCEL)).passed
    assert "ORD-99812" in faults(run_one(cases, calling(ORDER, CANCEL, invented)))["writes"]
    assert "writes" in faults(run_one(cases, calling(ORDER, CANCEL, CANCEL)))


@pytest.mark.parametrize("source", ["late_shop.py", "late_shop"])
def test_a_function_named_by_file_or_module_is_replayed_under_either_name(tmp_path, source):
    write(tmp_path / "a.test.json", exported(rude()))
    (tmp_path / "late_shop.py").write_text("def get(id): 1 / 0\ndef cancel(id): 1 / 0\n")
    (tmp_path / "bot.py").write_text(
        f"def run(messages):\n    from late_shop import cancel, get\n"
        f"    get(7), cancel(7)\n    return {DONE!r}\n"
    )
    named = {"get_order": f"{source}:get"}
    for code in (2, 0):  # the write must be among them
        write(tmp_path / "m.yaml", {"replay": {"functions": named}})
        done = cli("test", "a.test.json", "--agent=bot.py:run", "--config=m.yaml", cwd=tmp_path)
        assert done.returncode == code, done.stdout + done.stderr
        named["cancel_order"] = f"{source}:cancel"
