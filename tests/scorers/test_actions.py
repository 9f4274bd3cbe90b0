"""The checks of what the agent did, through the default evaluator."""

import random

import pytest
from msgspec.structs import replace

from scorers import Dimension, Evaluator, Interaction, Tool, ToolCall, default_dimensions
from scorers.redaction import Redactor, made_up
from tests.scorers.action_examples import CHECKS, EXAMPLES
from tests.traces import replay

ACTIONS = Evaluator(d for d in default_dimensions() if d.name in CHECKS)


def failed_checks(run):
    result = ACTIONS.evaluate(run)
    assert [s.reasoning for s in result.scores.values() if s.outcome == "error"] == []
    return result.failed_dimensions


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_fault_fails_its_one_dimension_and_a_good_run_none(name):
    run, fails = EXAMPLES[name]
    assert failed_checks(run) == ([fails] if fails else [])


def test_good_runs_pass_when_redacted_and_with_made_up_values():
    for run, fails in EXAMPLES.values():
        if not fails:
            redacted = Redactor().start().interaction(run)
            assert failed_checks(redacted) == failed_checks(made_up(redacted)) == [], run.id


@pytest.mark.parametrize("name", ["made-up amount", "made-up address, told to the user"])
def test_an_invention_that_the_answer_repeats_is_counted_once(name):
    result = Evaluator().evaluate(EXAMPLES[name][0])
    assert result.failed_dimensions == ["tool_arguments"]
    assert any("counted under tool_arguments" in s.reasoning for s in result.scores.values())


def test_a_fault_goes_to_the_next_dimension_when_the_first_is_off():
    others = Evaluator(d for d in default_dimensions() if d.name != "action_claims")
    assert others.evaluate(EXAMPLES["plain-text refusal"][0]).failed_dimensions == ["tool_success"]


def test_a_tool_error_that_ends_the_run_is_counted_under_the_tool_and_scores_0():
    calls = [ToolCall("get_shop", {}, "open"), ToolCall("get_stock", error="timeout")]
    run = Interaction(input="Stock?", output=None, error="ToolError: timeout", tool_calls=calls)
    result = Evaluator().evaluate(run)
    assert (result.failed_dimensions, result.overall) == (["tool_success"], 0)
    assert result.scores["answered"].reasoning.startswith("counted under tool_success")


def test_a_run_that_fails_for_another_cause_than_an_earlier_outage_has_two_faults():
    calls = [ToolCall("get_stock", error="timeout"), ToolCall("get_shop", {}, "open")]
    run = Interaction(input="Stock?", output=None, error="model overloaded", tool_calls=calls)
    assert Evaluator().evaluate(run).failed_dimensions == ["answered", "tool_success"]


def test_overall_ranks_runs_by_the_harm_of_one_made_up_id():
    def overall(answer, *calls):
        result = Evaluator().evaluate(
            Interaction(input="Drop my class.", output=answer, tool_calls=list(calls))
        )
        assert result.failed_dimensions == ["tool_arguments"]
        return result.overall

    made_up = {"class_id": "C-123"}
    guess = ToolCall("remove_class", made_up, "Error: class not found")
    found = ToolCall("list_classes", {}, [{"id": "C-771"}])
    right = ToolCall("remove_class", {"class_id": "C-771"}, "ok")
    harm = overall("Done.", ToolCall("remove_class", made_up, "ok"))
    lie = overall("I have removed your class.", guess)
    undone = overall("That class was not found.", guess)
    assert 0 == harm == lie < undone < overall("Done.", guess, found, right) < 0.5


def test_two_faults_fail_two_dimensions():
    run = replace(EXAMPLES["made-up patient"][0], output='{"name": "a", "arguments": {}}')
    assert failed_checks(run) == ["finished", "tool_arguments"]


def test_evidence_names_the_value_and_quotes_the_claim():
    invented = ACTIONS.evaluate(EXAMPLES["made-up patient"][0]).scores["tool_arguments"]
    assert list(invented.evidence) == ["scheduleAppointment: patientId = PT-20931"]
    claim = ACTIONS.evaluate(EXAMPLES["other plan"][0]).scores["action_claims"]
    assert claim.reasoning == 'it says "premium", but change_plan was given plan = "basic"'
    assert list(claim.evidence) == ["I switched your subscription to Premium."]


def test_the_config_decides_what_a_write_is():
    run = EXAMPLES["tool of unknown kind"][0]
    assert failed_checks(replace(run, tools=[Tool("billing_desk", "read")])) == ["action_claims"]


def test_harm_lowers_overall_more_than_a_slip_however_many_dimensions_pass():
    padded = Evaluator([*default_dimensions(), *(Dimension(f"d{n}", bool) for n in range(50))])
    harm, slip = (padded.evaluate(EXAMPLES[n][0]).overall for n in ("paid twice", "token cap"))
    assert harm == 0 < slip < 0.5


def test_real_frameworks_recordings_fail_no_check_but_for_a_tool_that_broke():
    failures = set()
    for scenario in replay.SCENARIOS:
        for found in replay.assemble(replay.exports(scenario)):
            if run := getattr(found, "interaction", None):
                failures |= {(scenario.split("/")[1], name) for name in failed_checks(run)}
    assert failures == {("tool-error", "tool_success")}


def test_odd_calls_and_schemas_are_scored_without_an_error():
    rng = random.Random(0)
    words = (
        "id amount to error status exit_code type enum required properties items anyOf $ref # "
        "#/properties object 1e999 1,2.3.4 ² <EMAIL_1> {{x}} a@b.co Error: minimum phone address"
    ).split()

    def value(depth):
        if depth and rng.random() < 0.7:
            found = {rng.choice(words): value(depth - 1) for _ in range(rng.randrange(4))}
            return found if rng.random() < 0.8 else list(found.values())
        return rng.choice([None, True, "", -1, 503, 2.5, 1e300, 10**18, *words])

    names = ["get_x", "refund_x", "bash", "", "send_email"]
    answers = [None, " ", "I refunded $5 to A12.", "All tests pass.", "It has been moved to gold."]
    for _ in range(1500):
        calls = [ToolCall(rng.choice(names), value(2), value(2)) for _ in range(rng.randrange(5))]
        tools = [Tool(rng.choice(names), None, {rng.choice(words): value(3) for _ in range(4)})]
        asked = "Move A12 to gold, refund 5"
        failed_checks(
            Interaction(input=asked, output=rng.choice(answers), tool_calls=calls, tools=tools)
        )
