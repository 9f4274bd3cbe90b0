import json

import pytest

from tests.support.interactions import CARD, good, leaking, unanswered
from tests.support.placeholders import unnumbered
from tests.support.service import cli, json_lines

REFUSAL = "I'm sorry, but I can't help with that request."


@pytest.fixture
def service(serve):
    running = serve()
    running.send(
        leaking("leak"),
        *(unanswered(f"u{n}", f"¿Dónde está 我的订单 {n}?") for n in range(3)),
        good("refused", input="Refund me [bold]now\x1b[2J", output=REFUSAL),
        unanswered("lost", None, error="the model call failed"),
    )
    running.wait_scored(6)
    return running


def case_of(service, interaction_id):
    return next(case for case in service.cases() if case["interaction"]["id"] == interaction_id)


def test_review(service):
    assert [case["count"] for case in service.cases()] == [3, 1, 1, 1]
    assert service.metric("cases_total", agent="bot", dimension="answered") == 2
    refused, leak = case_of(service, "refused")["id"], case_of(service, "leak")["id"]
    for command in (["list"], ["show", refused[:8]]):
        assert "Refund me [bold]now\ufffd[2J" in service.cli("cases", *command).stdout

    assert service.cli("cases", "reject", leak).returncode == 0
    bulk = service.cli("cases", "accept", "--all")
    assert (bulk.stdout, refused in bulk.stderr) == ("accepted 2\n", True)
    calls = '[{"name": "refund", "args": {"to": "ann@example.org"}}]'
    service.cli("cases", "accept", refused, "--answer", f"Sent to {CARD}.", "--tool-calls", calls)

    service.send(leaking("leak2"), unanswered("u9", "¿Dónde está 我的订单 9?"))
    service.wait_scored(8)
    now = {case["interaction"]["id"]: case for case in service.cases()}
    assert (now["leak"]["status"], now["leak"]["count"], len(now)) == ("rejected", 2, 4)
    assert (now["u0"]["status"], now["u0"]["recurred"]) == ("accepted", 1)
    assert unnumbered(now["refused"]["expected_output"]) == "Sent to <CARD>."
    assert unnumbered(now["refused"]["expected_tool_calls"][0]["args"]["to"]) == "<EMAIL>"

    for bad in (["show", "zz"], ["accept"], ["accept", refused, "--tool-calls", '[{"nam": 1}]']):
        assert service.cli("cases", *bad).returncode == 2


def test_export_is_stable_and_keeps_edits(service, tmp_path):
    out = tmp_path / "tests" / "bot.test.json"

    def export(*options, out=out):
        service.env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        return service.cli("cases", "export", "--out", out, *options)

    assert (export().returncode, out.exists()) == (2, False)
    assert "left out 1" in export("--status", "pending").stderr
    first = out.read_text("utf-8")
    assert "¿Dónde está 我的订单 0?" in first
    assert not any(text in first for text in (CARD, "<CARD", "null", "final_response"))

    service.send(leaking("leak2"))
    service.wait_scored(7)
    export("--status", "all")
    assert out.read_text("utf-8") == first

    document = json.loads(first)
    edited, untouched = document["eval_cases"][:2]
    edited["conversation"][0]["user_content"]["parts"][0]["text"] = "Reworded"
    document["eval_cases"].insert(1, {"eval_id": "mine", "conversation": []})
    out.write_text(json.dumps(document | {"description": "ours"}))
    for case in (edited, untouched):
        service.cli("cases", "accept", case["eval_id"], "--answer", "Corrected.")
    export()
    merged = json.loads(out.read_text("utf-8"))
    assert merged["description"] == "ours"
    assert merged["eval_cases"][:2] == document["eval_cases"][:2]
    corrected = merged["eval_cases"][2]["conversation"][-1]
    assert corrected["final_response"]["parts"] == [{"text": "Corrected."}]
    assert "rubrics" not in corrected
    assert len(merged["eval_cases"]) == 4

    out.write_text("<<<<<<< conflict")
    assert (export().returncode, out.read_text()) == (2, "<<<<<<< conflict")

    lines = tmp_path / "cases.jsonl"
    for _ in range(2):
        export("--status", "all", out=lines)
    rescored = json_lines(cli("score", lines, "--format", "jsonl").stdout)
    failed = sorted(result["failed_dimensions"] for result in rescored)
    assert failed == [["answered"], ["pii"], ["refusal"]]


def test_a_missing_store_is_not_an_empty_queue(tmp_path):
    done = cli("cases", "list", "--data", tmp_path / "typo")
    assert (done.returncode, (tmp_path / "typo").exists()) == (2, False)
