"""adk-rust's criteria, and expectations that cannot be checked."""

import pytest

from monitor.errors import InputError
from tests.regression.sets import call, case, configured, faults, run_one, turn, write, write_set
from tests.support.judge import FakeJudge, verdict

UNSET = {"custom": []} | dict.fromkeys(
    "tool_trajectory_score tool_trajectory_config response_similarity response_match_config "
    "semantic_match_score semantic_match_config rubric_quality_score rubric_config safety_score "
    "hallucination_score".split()
)
REPLY = {"output": "It ships on Friday, by post.", "tool_calls": [call("get", id=1, full=True)]}


@pytest.fixture
def run(tmp_path):
    path = write_set(
        tmp_path / "a.test.json", case("a", turn("?", "It ships", [call("get", id=1)]))
    )

    def with_criteria(document, **options):
        write(tmp_path / "test_config.json", document)
        return run_one(path, REPLY, **options)

    return with_criteria


def test_the_crates_criteria_carry_over_as_it_writes_them(run):
    tools = UNSET | {"tool_trajectory_score": 1.0}
    assert run(tools).passed
    assert run({"criteria": tools}).passed
    assert not run(tools | {"tool_trajectory_config": {"strict_args": True}}).passed
    words = UNSET | {"response_similarity": 0.9}
    assert not run(words).passed
    assert run(words | {"response_match_config": {"algorithm": "rouge1", "normalize": True}}).passed


def test_its_rubrics_go_to_the_judge(run):
    levels = [{"score": 1.0, "description": "Names a weekday"}]
    rubric = {"name": "Date", "description": "Says when", "weight": 0.7, "levels": levels}
    criteria = UNSET | {"rubric_quality_score": 0.7, "rubric_config": {"rubrics": [rubric]}}
    with FakeJudge(lambda c: verdict(c, 5)) as judge:
        assert run(criteria, config=configured(judge=judge.config())).passed
    assert "Names a weekday" in str(judge.calls[0].body)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (UNSET | {"custom": [{"name": "tone", "threshold": 1}]}, "`custom` criteria"),
        ({"criteria": {"pii": 1}, "multiRunConfig": {"num_runs": 3}}, "multi_run_config"),
        ({"criteria": {"pii": None}}, "needs a threshold"),
    ],
)
def test_criteria_that_would_go_unchecked_are_refused(run, document, cause):
    with pytest.raises(InputError, match=cause):
        run(document)


def test_an_expected_session_state_is_an_error_and_an_empty_one_is_none():
    stateful = case("a", turn("?", "Yes"), finalSessionState={"paid": True})
    assert "final_session_state" in faults(run_one([stateful], "Yes"))["case"]
    assert run_one([stateful | {"finalSessionState": {}}], "Yes").passed


def test_no_calls_cannot_be_confirmed_of_a_target_that_shows_none():
    cases = [case("a", turn("?", "Yes", []))]
    assert "reports no tool calls" in str(faults(run_one(cases, "Yes")))
    assert run_one(cases, {"output": "Yes", "tool_calls": []}).passed
