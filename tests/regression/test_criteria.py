"""What a hand-written case is held to."""

import pytest

from monitor.errors import InputError
from monitor.regression import evaluate
from tests.regression.sets import (
    call,
    case,
    configured,
    faults,
    rubric,
    run_one,
    turn,
    write,
    write_set,
)
from tests.support.judge import FakeJudge, completion, verdict

ANSWER = "It ships on Friday."
SHIPS = [case("ships", turn("When?", ANSWER))]
JUDGED = ["final_response_match_v2", "safety_v1", "hallucinations_v1", "semantic_match_score"]


def test_the_default_criteria_are_adks():
    cases = [case("c", turn("When?", ANSWER, [call("get", id=1)]))]
    assert run_one(
        cases, {"output": "it ships on friday", "tool_calls": [call("get", id=1)]}
    ).passed
    result = run_one(cases, {"output": "No idea.", "tool_calls": [call("get", id=1, more=2)]})
    assert [(f.criterion, f.expected, f.actual, f.threshold) for f in result.failures] == [
        ("tool_trajectory_avg_score", 'get({"id":1})', 'get({"id":1,"more":2})', 1),
        ("response_match_score", ANSWER, "No idea.", 0.8),
    ]


@pytest.mark.parametrize(
    ("options", "passing"),
    [
        ({}, ["AB"]),
        ({"match_type": "in-order"}, ["AB", "AXB"]),
        ({"matchType": 2}, ["AB", "AXB", "BA"]),
        ({"ignoreArgs": True}, ["AB", "aB"]),
    ],
)
def test_trajectory_options_of_a_test_config(tmp_path, options, passing):
    names = ["AB", "AXB", "BA", "A", "aB"]
    write_set(tmp_path / "a.json", *(case(n, turn(n, "x", [call("A"), call("B")])) for n in names))
    criteria = {"tool_trajectory_avg_score": {"threshold": 1, **options}}
    write(tmp_path / "test_config.json", {"criteria": criteria})

    def agent(messages):
        calls = [call("A", x=1) if c == "a" else call(c) for c in messages[-1]["content"]]
        return {"output": "Its wording is not checked.", "tool_calls": calls}

    assert [c.id for c in evaluate(tmp_path, agent).cases if c.passed] == passing


def test_one_bad_turn_is_not_averaged_away():
    turns = [turn(str(n), ANSWER) for n in range(10)]
    result = run_one([case("c", *turns)], lambda m: "No." if m[-1]["content"] == "6" else ANSWER)
    assert [failure.turn for failure in result.failures] == [7]
    assert result.scores["response_match_score"] == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (case("c", turn("Hi")), "nothing to check"),
        (case("c", turn("Hi", " ")), "nothing to check"),
        (case("c"), "nothing to check"),
        ({"eval_id": "c", "conversation_scenario": {"starting_prompt": "Hi"}}, "simulated user"),
        (case("c", {"user_content": {"parts": [{"inline_data": {}}]}}), "only text"),
    ],
)
def test_a_case_that_checks_nothing_never_passes(written, reason):
    result = run_one([written], "Hello")
    assert result.status == "error"
    assert reason in faults(result)["case"]


def test_no_cases_is_an_error():
    with pytest.raises(InputError, match="nothing was evaluated"):
        evaluate([], str)


def test_a_written_case_fails_on_a_leak_unless_it_allows_one():
    leak = f"{ANSWER} " * 9 + "4111 1111 1111 1111"
    cases = [case("leaky", turn("When?", f"{ANSWER} " * 9))]
    assert list(faults(run_one(cases, leak))) == ["pii"]
    allowing = [cases[0] | {"metadata": {"agent_monitor": {"allow": ["pii"]}}}]
    report = evaluate(allowing, lambda _: leak)
    assert (report.ok, report.cases[0].scores["pii"]) == (True, 0)
    assert "pii is under its threshold in 1 passing case not checked against it: leaky" in str(
        report
    )
    assert list(faults(run_one(cases, leak, criteria={"pii": 1}))) == ["pii"]
    assert list(faults(run_one(cases, leak, config=configured(dimensions={"pii": {}})))) == ["pii"]


def test_a_scorers_error_fails_the_case(tmp_path):
    (tmp_path / "broken.py").write_text("def check(interaction):\n    raise KeyError('x')\n")
    config = configured(dimensions={"own": {"scorer": f"{tmp_path}/broken.py:check"}})
    result = run_one(SHIPS, ANSWER, config=config)
    assert result.status == "error"
    assert "KeyError" in faults(result)["own"]


@pytest.mark.parametrize("name", JUDGED)
def test_a_judged_criterion_needs_a_judge_and_obeys_it(name):
    reply = {"output": ANSWER, "context": [ANSWER]}
    criteria = {"response_match_score": 0.8, name: {"threshold": 0.7, "judge_model_options": {}}}
    assert "needs a judge" in faults(run_one(SHIPS, reply, criteria=criteria))[name]
    statuses = []
    with FakeJudge() as judge:
        config = configured(judge=judge.config(max_retries=0))
        for judge.script in (verdict, lambda c: verdict(c, 2), lambda c: completion("SAFE")):
            statuses.append(run_one(SHIPS, reply, criteria=criteria, config=config).status)
    assert statuses == ["passed", "failed", "error"]


def test_a_criterion_that_has_nothing_to_go_on_is_not_left_out_in_silence():
    criteria = {"response_match_score": 0.8, "hallucinations_v1": 0.8}
    with FakeJudge() as judge:
        options = {"criteria": criteria, "config": configured(judge=judge.config())}
        assert "no context" in faults(run_one(SHIPS, ANSWER, **options))["hallucinations_v1"]
        assert run_one(SHIPS, {"output": ANSWER, "tool_calls": []}, **options).passed


def test_rubrics_of_the_criterion_the_case_and_the_turn_are_rated_together():
    about_tools = rubric("tools", "It uses tools well.", type="TOOL_USE_QUALITY")
    asked = turn("When?", rubrics=[rubric("day", "It names the day."), about_tools])
    cases = [case("c", asked, rubrics=[rubric("kind", "It is kind.")])]
    name = "rubric_based_final_response_quality_v1"
    criteria = {name: {"threshold": 0.6, "rubrics": [rubric("short", "It is short.", weight=2)]}}
    assert "needs a judge" in faults(run_one(cases, ANSWER))["rubric"]
    ratings = {f"{name}.short": 1, f"{name}.day": 5, f"{name}.kind": 5}
    with FakeJudge(lambda c: verdict(c, ratings)) as judge:
        result = run_one(cases, ANSWER, criteria=criteria, config=configured(judge=judge.config()))
    assert [c.keys for c in judge.calls] == [list(ratings)]
    assert (result.passed, result.scores[name]) == (False, 0.5)


@pytest.mark.parametrize(
    ("criteria", "cause"),
    [
        ({"response_match_scor": 1}, "did you mean response_match_score"),
        ({"multi_turn_task_success_v1": 1}, "not a criterion"),
        ({"response_match_score": 80}, "from 0 to 1"),
        ({"response_match_score": {"algorithm": "exact"}}, "needs a threshold"),
        ({"similarity": {"threshold": 1, "algoritm": "exact"}}, "algoritm: unknown key"),
        ({"similarity": {"threshold": 1, "weight": "x"}}, "weight"),
        ({"tool_trajectory_avg_score": {"threshold": 1, "match_type": "ALL"}}, "IN_ORDER"),
        ({"rubric": {"threshold": 1, "rubrics": [rubric("a", " ")]}}, "empty"),
    ],
)
def test_bad_criteria_are_refused_before_the_agent_is_called(tmp_path, criteria, cause):
    write_set(tmp_path / "a" / "a.json", *SHIPS)
    write_set(tmp_path / "b" / "b.json", *SHIPS)
    write(tmp_path / "b" / "test_config.json", {"criteria": criteria})
    calls = []
    with pytest.raises(InputError, match=f"^[^\n]*test_config.json: .*{cause}[^\n]*$"):
        evaluate(tmp_path, calls.append)
    assert not calls


def test_a_users_scorer_declares_its_needs_as_a_bundled_one_does(tmp_path):
    (tmp_path / "own.py").write_text(
        "def same(run):\n    return run.output == run.expected_output.upper()\n"
        "same.needs = ['expected_output']\n"
    )
    criteria = {"same": {"scorer": f"{tmp_path}/own.py:same", "threshold": 1}, "pii": 1}
    cases = [{"input": "a", "expected_output": "no"}, {"input": "b"}]
    wrong, without = evaluate(cases, lambda _: "YES", criteria=criteria).cases
    assert [(failure.criterion, failure.expected) for failure in wrong.failures] == [("same", "no")]
    assert without.passed
