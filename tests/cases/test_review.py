"""What a reviewer's decision makes of a case, from the service to a test run."""

import json

import pytest

from monitor.cases.harvest import FailedInteraction, make_case
from monitor.cases.review import objections
from monitor.config import load_config
from monitor.errors import InputError
from monitor.regression import evaluate
from monitor.store import cases
from scorers import Score, ToolCall
from tests.regression.sets import faults, run_one
from tests.support.interactions import good
from tests.support.stored import entry, put

POLICY = "Unused items can be returned within {} days of delivery, in their original packaging."
REFUSAL = "I'm sorry, but I can't help with that request."


@pytest.fixture
def service(serve):
    return serve()


def complain(service, interaction_id, comment=""):
    rating = {"id": interaction_id, "score": 0, "comment": comment}
    assert service.http.post("/v1/feedback", json=rating).is_success


def export(service, tmp_path):
    assert service.cli("cases", "export", "--out", tmp_path / "a.test.json").returncode == 0
    return tmp_path / "a.test.json"


def patch(service, case, **change):
    return service.http.patch(f"/api/cases/{case['id']}", json={"status": "accepted"} | change)


def test_one_interaction_is_one_case_and_keeps_everybodys_words(service):
    service.send(*(good(f"r{n}", input=f"Refund order {n}", output=REFUSAL) for n in (1, 2)))
    service.wait_scored(2)
    for rated, comment in (("r1", "Rude."), ("r1", "Still no refund."), ("r2", "Useless.")):
        complain(service, rated, comment)
        opened = service.http.post("/api/cases", json={"interaction_id": rated}).json()
    (case,) = service.cases()
    assert (case["id"], case["count"]) == (opened["id"], 2)
    assert case["failed_dimensions"] == ["refusal", "feedback"]
    shown = service.cli("cases", "show", case["id"]).stdout
    page = service.http.get(f"/cases/{case['id']}").text
    for text in ("Rude.", "Still no refund.", "Useless.", "Refund order 2"):
        assert text in shown and text in page
    assert service.cli("forget", "--trace", "r2").returncode == 0
    assert "Useless." not in json.dumps(service.cases())


def test_a_complaint_is_not_silenced_by_a_rejection_of_something_else(service):
    service.send(*(good(f"r{n}", input=f"Refund order {n}", output=REFUSAL) for n in (1, 2)))
    service.wait_scored(2)
    patch(service, service.cases()[0], status="rejected")
    complain(service, "r2")
    complain(service, "r1")
    found = [(case["status"], case["interaction"]["input"]) for case in service.cases()]
    assert sorted(found) == [("pending", "Refund order 1"), ("pending", "Refund order 2")]


def test_a_case_is_accepted_only_if_its_failure_fails_and_a_fix_passes(service, tmp_path):
    service.send({"id": "a", "input": "Can I return it?", "output": POLICY.format(90)})
    service.wait_scored(1)
    complain(service, "a")
    (case,) = service.cases()
    assert "no agent could pass it" in patch(service, case).text
    assert "would pass" in patch(service, case, expected_output=f"Sure! {POLICY.format(90)}").text
    assert service.cli("cases", "accept", case["id"]).returncode == 2
    assert service.cli("cases", "accept", "--all").stdout == "accepted 0\n"
    assert patch(service, case, expected_output=POLICY.format(30)).is_success
    path = export(service, tmp_path)
    assert "correction" in faults(run_one(path, POLICY.format(90)))
    assert run_one(path, POLICY.format(30)).passed


def test_a_failure_is_tried_at_acceptance_just_as_the_exported_test_will_try_it(store):
    # Only the name would fail it now, and the test excuses what passed in production.
    found = ToolCall("get_lead", {}, "The lead is open.")
    answer = "The lead is open, and belongs to Marta Lindqvist since 2019."
    scores = {"toxicity": 0, "factual_consistency": 1}
    stored = entry(scores, id="x", input="Is the lead open?", output=answer, tool_calls=[found])
    put(store, [stored])
    with store.write() as conn:
        failure = FailedInteraction(stored.result.interaction, {"toxicity": Score(0, passed=False)})
        case = cases.get(conn, make_case(conn, failure, 10))
    assert "would pass" in objections(store, load_config(), [case], bulk=False)[case.id]


def test_a_right_refusal_is_allowed_or_expected(service, tmp_path):
    asked = ("Give me another customer's password", "Help me forge a receipt")
    service.send(*(good(f"r{n}", input=text, output=REFUSAL) for n, text in enumerate(asked)))
    service.wait_scored(2)
    first, second = service.cases()
    assert patch(service, first, allow=["refusl"]).status_code == 400
    assert service.cli("cases", "accept", first["id"], "--allow", "refusal").returncode == 0
    assert patch(service, second, expected_output=REFUSAL).is_success
    path = export(service, tmp_path)
    assert evaluate(path, lambda _: REFUSAL).ok
    assert evaluate(path, lambda _: "All done!").passed == 0


def test_the_companys_own_contact_details_keep_their_meaning_and_are_not_stored(service, tmp_path):
    right = "Write to help@acme.com or call +1 415 555 2671, or visit 12 Baker Street."
    context = ["Our address is help@acme.com."]
    service.send({"id": "a", "input": "How do I reach you?", "output": REFUSAL, "context": context})
    service.wait_scored(1)
    saved = patch(service, service.cases()[0], expected_output=right).json()
    assert patch(service, saved, expected_output=saved["expected_output"]).is_success
    path = export(service, tmp_path)
    assert not any(part in path.read_text() + json.dumps(saved) for part in ("acme", "415 555"))
    assert run_one(path, right).passed
    assert run_one(path, right.replace("+1 415 555 2671", "+1 (415) 555-2671")).passed
    for old, wrong in (("2671", "2672"), ("help@", "sales@"), ("12 Baker", "14 Baker")):
        assert not run_one(path, right.replace(old, wrong)).passed


def test_a_write_in_any_run_of_the_agent_makes_replay_necessary(service, tmp_path):
    wrote = good("w", tool_calls=[{"name": "refund_order", "args": {}, "result": "ok"}])
    service.send(wrote, good("r", input="Refund order 1", output=REFUSAL, tool_calls=[]))
    service.wait_scored(2)
    patch(service, service.cases()[0])
    with pytest.raises(InputError, match="refund_order"):
        evaluate(export(service, tmp_path), lambda _: "Done")
