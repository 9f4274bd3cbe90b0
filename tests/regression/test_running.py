"""Running a Python agent, and the reports."""

import asyncio
import itertools
import json
import threading
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

from monitor.errors import InputError
from monitor.regression import EvalCase, Turn, evaluate, read_report
from tests.regression.sets import call, case, faults, run_one, turn, write_set
from tests.support.service import cli

HELLO = [case("hello", turn("Hi", "Hello"))]


def echoes(count):
    return [{"input": f"word{n}", "expected_output": f"word{n}"} for n in range(count)]


def echo(messages):
    return messages[-1]["content"]


def test_each_turn_gets_the_agents_own_earlier_answers():
    seen = []

    async def agent(messages):
        seen.append([(m["role"], m["content"]) for m in messages])
        messages.clear()
        return f"answer {len(seen)}"

    cases = [EvalCase("c", [Turn("one"), Turn("two", expected_output="answer 2")])]
    assert evaluate(cases, agent).ok
    assert seen[1] == [("user", "one"), ("assistant", "answer 1"), ("user", "two")]


def test_cases_run_in_parallel_up_to_the_limit_and_keep_their_order():
    together, running, most = threading.Barrier(3), [], []

    def agent(messages):
        running.append(1)
        together.wait(60)
        most.append(len(running))
        running.pop()
        return echo(messages)

    report = evaluate(echoes(9), agent, parallel=3)
    assert (report.passed, max(most)) == (9, 3)
    assert [result.id for result in report.cases] == [f"case:{n}" for n in range(1, 10)]


def test_repeat_shows_a_flaky_case():
    answers = itertools.cycle(["Hello", "Go away", "Hello", "Hello"])
    report = evaluate(HELLO, lambda _: next(answers), repeat=4, parallel=1)
    (result,) = report.cases
    assert (result.status, result.runs_passed, report.flaky, bool(report)) == ("flaky", 3, 1, False)
    assert result.scores["response_match_score"] == 0.75


@pytest.mark.parametrize("error", [KeyError("x"), SystemExit(0), StopIteration(), TimeoutError()])
def test_an_agent_that_raises_fails_its_case_alone(error):
    def agent(messages):
        if echo(messages) == "word0":
            raise error
        return echo(messages)

    async def async_agent(messages):
        return agent(messages)

    for each in (agent, async_agent):
        first, second = evaluate(echoes(2), each).cases
        assert (first.status, first.scores, second.passed) == ("error", {"answered": 0}, True)
        assert "the agent raised" in faults(first)["agent"]


@pytest.mark.parametrize(
    ("returned", "reason"),
    [
        (5, "must return a string"),
        ({"answer": "Hello"}, "no `output`"),
        ({"output": "Hello", "tool_calls": [5]}, "tool_calls must be a list of JSON objects"),
        ({"output": "Hello", "error": "out of quota"}, "out of quota"),
    ],
)
def test_a_reply_that_is_not_an_answer_is_explained(returned, reason):
    assert reason in faults(run_one(HELLO, returned))["agent"]


def test_tool_calls_may_come_as_clients_give_them():
    @dataclass
    class Own:
        name: str
        args: dict

    calls = [Own("a", {"x": (1, 2)}), {"function": {"name": "b", "arguments": '{"y": 1}'}}]
    cases = [case("c", turn("Hi", calls=[call("a", x=[1, 2]), call("b", y=1)]))]
    assert run_one(cases, {"output": None, "tool_calls": calls}).passed


@pytest.mark.parametrize("kind", ["sync", "async", "blocking async"])
def test_a_hung_case_times_out_and_the_next_one_runs(kind):
    release = threading.Event()

    def blocking(messages):
        if echo(messages) == "word0":
            release.wait()
        return echo(messages)

    async def agent(messages):
        if kind == "async" and echo(messages) == "word0":
            await asyncio.Event().wait()
        return blocking(messages)

    try:
        hung = run_one(echoes(1), blocking if kind == "sync" else agent, timeout=0.1)
        assert run_one(echoes(2)[1:], agent).passed
    finally:
        release.set()
    assert faults(hung) == {"agent": "it timed out after 0.1 s"}


def test_evaluate_works_inside_an_event_loop():
    async def notebook():
        return evaluate(echoes(1), echo)

    assert asyncio.run(notebook()).ok


@pytest.mark.parametrize(
    ("agent", "cause"),
    [("agent.py", "is not an agent"), ("gone.py:run", "cannot load"), ("http://", "http.s.://")],
)
def test_a_bad_target_is_refused(agent, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(HELLO, agent)


def test_the_command_reports_in_three_ways_and_keeps_text_as_text(tmp_path):
    said = "[bold]<b>\x1b[31m\x00 \\ud83d card 4111 1111 1111 1111".replace("\x00", "\\0")
    (tmp_path / "agent.py").write_text(
        "from concurrent.futures import ThreadPoolExecutor\nimport time\n"
        "def run(messages):\n    print('chatter')\n    asked = messages[-1]['content']\n"
        "    if asked == 'hang': ThreadPoolExecutor().submit(time.sleep, 999).result()\n"
        f"    return 'Hello' if asked == 'Hi' else '{said}'\n"
    )
    odd = case("<odd>\x1b[0m", turn("Hey", "Hello there"))
    write_set(tmp_path / "a.test.json", *HELLO, odd, case("hung", turn("hang", "Hello")))
    options = ["--report", "out/r.json", "--junit", "out/r.xml", "--timeout", "3"]
    done = cli("test", ".", "--agent", "agent.py:run", *options, cwd=tmp_path, timeout=200)
    assert (done.returncode, done.stderr.count("chatter")) == (1, 3)
    assert "3 total, 1 passed, 2 failed (1 in error), pass rate 33.3%" in done.stdout
    assert "expected: Hello there" in done.stdout
    assert "actual:   [bold]<b>\ufffd[31m\ufffd \ufffd card <CARD_1>" in done.stdout
    assert "chatter" not in done.stdout
    report = read_report(tmp_path / "out/r.json")
    assert [result.status for result in report.cases] == ["passed", "failed", "error"]
    assert "4111 1111" not in report.to_json()
    root = ElementTree.parse(tmp_path / "out/r.xml").getroot()
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "expected: Hello there" in root.find(".//failure").text


def test_the_command_exits_with_2_when_there_is_nothing_to_run(tmp_path):
    done = cli("test", write_set(tmp_path / "a.json"), "--agent", "json:dumps")
    assert (done.returncode, done.stdout) == (2, "")
    assert "nothing was evaluated" in done.stderr


def test_a_report_never_overwrites_an_eval_set_and_no_old_one_survives(tmp_path):
    path = write_set(tmp_path / "a.json", *HELLO)
    assert cli("test", path, "--agent", "json:dumps", "--report", path).returncode == 2
    assert json.loads(path.read_text())["eval_cases"] == HELLO
    old = tmp_path / "report.json"
    old.write_text("{}")
    assert cli("test", path, "--agent", "gone.py:run", "--report", old).returncode == 2
    assert not old.exists()
