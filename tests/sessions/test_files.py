import pytest

from monitor.config import load_config
from monitor.errors import InputError
from scorers import Interaction, ToolCall, session_of
from scorers.judge.request import JudgeRequest
from scorers.redaction import Redactor
from tests.support.conversations import CORRECTED, SMOOTH, call, talk, write_jsonl
from tests.support.interactions import good
from tests.support.service import cli, json_lines

OWN = """
def called(session):
    return [c.name for turn in session.turns for c in turn.tool_calls] == ["find", "check"]
"""


def test_a_line_per_session_with_its_turns_worst_scores_and_a_users_function(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    config = tmp_path / "monitor.yaml"
    config.write_text(
        "dimensions: {called: {scorer: 'own.py:called', scope: session, threshold: 0}}"
    )
    broken = talk(
        "c", ("Hi", "", [call("find")]), ("Well?", "Yes.", [call("check")]), history=False
    )
    others = talk("a", *SMOOTH, agent="other")
    records = [*talk("a", *SMOOTH), *talk("b", *CORRECTED)[::-1], *broken, *others, good("alone")]
    path = write_jsonl(tmp_path / "runs.jsonl", [*records, records[0]])

    done = cli("score", path, "--by", "session", "--format", "jsonl", "--config", config)

    lines = json_lines(done.stdout)
    assert [(s["session_id"], s["turns"], s["failed_dimensions"]) for s in lines] == [
        ("a", 3, []),
        ("b", 3, ["user_correction"]),
        ("c", 2, ["answered"]),
        ("a", 3, []),
    ]
    assert [line["scores"]["called"]["score"] for line in lines] == [0, 0, 1, 0]
    assert "1 without a session_id" in done.stderr
    assert "That's not what I asked." in cli("score", path, "--by", "session").stdout


def test_the_judge_sees_every_turn_and_call_of_a_session_that_is_too_long():
    judged = {"goal": {"scorer": "judge", "scope": "session", "criteria": "It went well."}}
    judge = {"base_url": "http://judge.invalid", "model": "m"}
    goal = load_config(None, {"judge": judge, "dimensions": judged}).session_dimensions[-1]
    runs = [
        Interaction(input=f"ask {n}", output="", tool_calls=[ToolCall(f"tool{n}", {}, "x " * 900)])
        for n in range(12)
    ]
    prompt = JudgeRequest(session_of(runs), [goal], Redactor(), 4000, "m").prompt.user
    assert all(f"ask {n}" in prompt and f"tool{n}(" in prompt for n in range(12))
    assert len(prompt) < 4500


@pytest.mark.parametrize("entry", [{"pii": {"scope": "session"}}, {"progress": {"scope": "turn"}}])
def test_a_scorer_is_refused_in_a_scope_where_it_cannot_work(entry):
    with pytest.raises(InputError, match="scores only"):
        load_config(None, {"dimensions": entry})
