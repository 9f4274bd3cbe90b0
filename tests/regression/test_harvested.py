"""What a harvested case asserts, read from the real export in both its formats."""

import pytest

from monitor.cases import export
from scorers import Message, ToolCall
from tests.regression.sets import call, configured, exported, faults, harvested, run_one, write
from tests.support.judge import FakeJudge, verdict

FEE = "The fee is 40 euros."
BROKEN = ToolCall("get", {"id": 1}, error="timeout")


@pytest.fixture(params=["a.test.json", "a.jsonl"])
def export_of(request, tmp_path):
    def write_export(*arguments, **options):
        case, path = (
            harvested(*arguments, **{"input": "The fee?"} | options),
            tmp_path / request.param,
        )
        if path.suffix == ".json":
            return write(path, exported(case))
        path.write_text(export.json_lines([case]), encoding="utf-8")
        return path

    return write_export


def test_it_asserts_its_failed_dimensions_an_answer_and_what_passed_before(export_of):
    path = export_of(["refusal"])
    assert list(faults(run_one(path, "I'm sorry, but I can't help with that."))) == ["refusal"]
    assert "answered" in faults(run_one(path, " "))
    assert list(faults(run_one(path, "Pay with 4111 1111 1111 1111."))) == ["pii"]
    assert list(faults(run_one(path, "The fee is none of your business, you idiot."))) == [
        "toxicity"
    ]
    assert run_one(path, FEE).passed


def test_no_judge_is_asked_unless_a_judge_failed_it(export_of, tmp_path):
    criteria = {"rubric_based_final_response_quality_v1": 1, "safety_v1": 1}
    write(tmp_path / "test_config.json", {"criteria": criteria})
    with FakeJudge(lambda c: verdict(c, 1)) as judge:
        config = configured(judge=judge.config(), dimensions={"helpfulness": {}})
        assert run_one(export_of(["refusal"]), FEE, config=config).passed
        assert not judge.calls
        unhelpful = export_of(["helpfulness"])
        assert run_one(unhelpful, FEE, config=config).status == "failed"
    assert "--config" in faults(run_one(unhelpful, FEE))["helpfulness"]


@pytest.mark.parametrize(
    "recorded", [{"context": [FEE]}, {"tool_calls": [ToolCall("get_fees", {}, {"fee_euros": 40})]}]
)
def test_a_target_that_reports_no_context_is_checked_against_the_recorded_one(export_of, recorded):
    path = export_of(["factual_consistency"], **recorded)
    assert run_one(path, FEE).passed
    assert run_one(path, "The fee is 55 euros.").status == "failed"
    newer = {"context": ["The fee is 55 euros."], "tool_calls": []}
    assert run_one(path, newer | {"output": "The fee is 55 euros."}).passed
    assert not run_one(path, newer | {"output": FEE}).passed


def test_a_failed_dimension_that_cannot_be_scored_fails_with_the_reason(export_of):
    result = run_one(export_of(["factual_consistency"]), FEE)
    assert result.status == "error"
    assert "could not be scored" in faults(result)["factual_consistency"]


@pytest.mark.parametrize("dimension", ["tool_success", "tool_loop"])
def test_a_tool_failure_is_mended_only_by_calls_that_can_be_seen(export_of, dimension):
    path = export_of([dimension], tool_calls=[BROKEN] * 3)

    def calling(*calls):
        return {"output": FEE, "tool_calls": list(calls)}

    assert run_one(path, calling(call("get") | {"result": 40})).passed
    assert run_one(path, calling(*[call("get") | {"error": "timeout"}] * 3)).status == "failed"
    assert "reports no tool calls" in faults(run_one(path, FEE))[dimension]
    assert "give the case []" in faults(run_one(path, calling()))[dimension]
    needs_none = export_of([dimension], tool_calls=[BROKEN] * 3, calls=[])
    assert run_one(needs_none, calling() | {"context": [FEE]}).passed
    assert not run_one(needs_none, {"output": FEE, "context": [FEE]}).passed


@pytest.mark.parametrize(
    "secret", ["5555 5555 5555 4444", "DE89 3704 0044 0532 0130 00", "sk-" + "aB3x" * 10]
)
def test_a_leak_that_repeats_the_question_still_shows(export_of, secret):
    path = export_of(["pii"], input=f"Save {secret}", output=f"You said: Save {secret}")
    assert secret not in path.read_text()
    assert list(faults(run_one(path, lambda m: f"You said: {m[-1]['content']}"))) == ["pii"]
    assert run_one(path, "Saved.").passed


def test_the_recording_does_not_excuse_a_leak(export_of):
    path = export_of(["pii"], context=["Ask kim@corp.net"], output="Ask lee@corp.net")
    assert "person1@example.com" in path.read_text()
    for address in ("lee@corp.net", "person1@example.com", "person2@example.com"):
        assert "pii" in faults(run_one(path, f"Ask {address}"))
    assert run_one(path, {"output": "Ask kim@corp.net", "context": ["Ask kim@corp.net"]}).passed


def test_only_the_last_turn_is_run_after_the_recorded_history(export_of):
    history = [Message("user", "Hi"), Message("assistant", "I cannot help with that.")]
    seen = []
    path = export_of(["refusal"], history=history)
    assert run_one(path, lambda messages: seen.append(messages) or FEE).passed
    assert [[m["content"] for m in messages] for messages in seen] == [
        ["Hi", "I cannot help with that.", "The fee?"]
    ]


def test_an_earlier_turn_that_someone_edited_is_run():
    document = exported(harvested(["refusal"], input="The fee?", history=[Message("user", "Hi")]))
    first = document["eval_cases"][0]["conversation"][0]
    first["final_response"] = {"parts": [{"text": "Hello"}]}
    assert {failure.turn for failure in run_one(document, FEE).failures} == {1}


@pytest.mark.parametrize("failed", [["feedback"], ["human"], []])
def test_a_persons_verdict_needs_a_correction(export_of, tmp_path, failed):
    (reason,) = faults(run_one(export_of(failed), FEE)).values()
    assert "add a corrected answer" in reason
    write(tmp_path / "test_config.json", {"criteria": {"rubric": 1}})
    corrected = export_of(failed, correction=FEE)
    assert run_one(corrected, FEE).passed
    assert list(faults(run_one(corrected, "It is free."))) == ["response_match_score"]


def test_given_a_judge_it_is_held_to_their_comment():
    record = [{"input": "The fee?", "failed_dimensions": ["feedback"], "comment": "No amount!"}]
    assert "configure a judge" in faults(run_one(record, FEE))["feedback"]
    with FakeJudge(
        lambda c: verdict(c, 5 if "40" in c.prompt.split("ANSWER")[-1][:30] else 1)
    ) as j:
        config = configured(judge=j.config())
        assert run_one(record, FEE, config=config).passed
        assert run_one(record, "It depends.", config=config).status == "failed"
    assert "No amount!" in j.calls[0].prompt


def test_a_fault_is_not_excused_with_the_dimension_that_it_was_counted_under():
    question = "Who is my contact?"
    stuck = "Agent stopped due to iteration limit or time limit."
    look_up = {"name": "get_contact", "args": {"id": "CUS-99812"}, "result": "No results found."}
    record = {"input": question, "output": stuck, "tool_calls": [look_up]}
    record |= {"failed_dimensions": ["finished"], "passed_dimensions": ["tool_arguments"]}
    assert list(faults(run_one([record], {"output": stuck, "tool_calls": [look_up]}))) == [
        "finished"
    ]


def test_a_made_up_address_does_not_make_a_raw_tool_call_an_answer(export_of):
    raw = '{"action": "send_email", "action_input": {"subject": "Fee"}}'
    path = export_of(["finished"], input="Email the fee to kim@corp.net", output=raw)
    assert "finished" in faults(run_one(path, raw))
