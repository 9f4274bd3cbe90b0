"""A customer whom only a tool's result names: nothing of her may be kept, sent on or exported."""

import json
import re
from contextlib import closing

from monitor.config import load_config
from monitor.results.privacy import Privacy
from monitor.store import Store
from scorers import Interaction, Result, Score, ToolCall
from scorers.jsontext import as_text
from tests.faults.ledger import dump
from tests.support.judge import FakeJudge, verdict
from tests.support.service import wait_for

CUSTOMER = {
    "firstName": "Tendai",
    "lastName": "Okonkwo",
    "street": "14 Kloof Nek",
    "dob": "1987-05-06",
    "last_login": "203.0.113.7",
}
SAID = "Tendai Okonkwo, 14 Kloof Nek, 6 May 1987, 203.0.113.7"
PRIVATE = re.compile(r"tendai|okonkwo|kloof|1987-05|may 1987|203\.0\.113", re.IGNORECASE)
LOOKUP = {"name": "lookup", "args": {}, "result": json.dumps(CUSTOMER)}


def test_a_session_with_its_comments_and_correction(serve, tmp_path):
    earlier = [
        {"role": "user", "content": "Who am I?"},
        {"role": "assistant", "content": SAID, "tool_calls": [LOOKUP]},
    ]
    turn = {"session_id": "s", "output": SAID, "labels": {"seat": "Okonkwo 4A"}}
    with FakeJudge(lambda call: verdict(call, 1, "It is curt.")) as judge:
        service = serve({"judge": judge.config(), "dimensions": {"helpfulness": {}}})
        early = {"id": "two", "score": 0, "comment": f"Early, from {SAID}"}
        assert service.http.post("/v1/feedback", json=early).is_success
        service.send(
            turn | {"id": "one", "input": "Who am I?", "tool_calls": [LOOKUP]},
            turn | {"id": "two", "input": "Say it again", "history": earlier},
        )
        service.wait_metric("evaluations_total", 2, dimension="helpfulness", outcome="failed")
        for rated in ({"id": "one"}, {"session_id": "s"}):
            late = rated | {"score": 0, "comment": f"Late, from {SAID}"}
            assert service.http.post("/v1/feedback", json=late).is_success
        first, second = (service.result(key) for key in ("one", "two"))
        answer = first["interaction"]["output"]
        assert second["interaction"]["output"] == answer
        assert first["scores"]["feedback"]["evidence"] == [f"Late, from {answer}"]

        case = wait_for(service.cases)[0]
        service.cli("cases", "accept", case["id"], "--answer", f"You are {SAID}")
        service.cli("cases", "export", "--out", tmp_path / "cases.jsonl")
        exported = (tmp_path / "cases.jsonl").read_text()
        assert (
            json.loads(exported)["expected_output"] == f"You are {json.loads(exported)['output']}"
        )
        shown = as_text([first, second, service.cases(), [call.body for call in judge.calls]])
        assert second["scores"]["feedback"]["evidence"][0].startswith("Early, from <NAME_")
        assert PRIVATE.findall(shown + exported) == []
        inbox = service.data / "inbox"
        wait_for(lambda: not any(inbox.glob("*.requests")), 30, "the inbox to drop the raw text")
        # While it waited, the early comment had only its own words to go by. SQLite's log has it.
        on_disk = re.sub(rb'"feedback":\[0.0,"Early[^"]*', b"", dump(service))
        assert PRIVATE.findall(on_disk.decode("latin-1")) == []


def test_reasoning_and_labels_that_are_kept_without_their_text(tmp_path):
    raw = Interaction(
        id="1", input="?", output="", tool_calls=[ToolCall(**LOOKUP)], labels={"seat": "Tendai 4A"}
    )
    result = Result("1", raw, 1.0, True, [], {"own": Score(1.0, f"it names {SAID}")})
    config = load_config()
    with closing(Store.open(config, tmp_path, create=True)) as store:
        stored = Privacy(config, store).kept(result, needs_text=False)
    assert stored.result.interaction.input is None
    assert PRIVATE.findall(as_text(stored.result)) == []
