"""In real Chromium, the pages lose no work and claim nothing false."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, press
from tests.support.site import INVENTED, fill, raise_drop, running

PHONE = {"viewport": {"width": 360, "height": 640}}
QUESTIONS = ("How long do refunds take?", "Where is my parcel now?", "Can I pay by invoice?")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    config = {"auth": {"ingest_token": "ingest", "read_token": "read"}}
    with running(tmp_path_factory.mktemp("forms"), config) as started:
        yield started


def failures(service, agent, count=1, **fields):
    """Send failing interactions; returns the ids of their cases in the queue's order."""
    own = {"agent": agent, "trace_id": None, "session_id": None} | fields
    runs = [INVENTED | {"id": f"{agent}{n}", "input": QUESTIONS[n]} | own for n in range(count)]
    service.http.headers["Authorization"] = "Bearer ingest"
    fill(service, *runs)
    service.http.headers["Authorization"] = "Bearer read"
    return [one["id"] for one in service.http.get(f"/api/cases?agent={agent}").json()["items"]]


def stored(service, case):
    return service.http.get(f"/api/cases/{case}").json()


def test_the_second_of_two_reviewers_gets_a_conflict_and_keeps_their_draft(service, visit):
    [case] = failures(service, "two")
    first, second = visit(f"/cases/{case}"), visit(f"/cases/{case}", **PHONE)
    for page, answer in ((first, "Five days."), (second, "5 days.")):
        page.get_by_label("Expected answer").fill(answer)
        click(page, "Save as pending")
    expect(second.get_by_role("alert")).to_contain_text("somebody else has changed it")
    expect(second.get_by_role("alert")).to_be_in_viewport()
    expect(second.locator(".note blockquote")).to_have_text("Five days.")
    expect(second.get_by_label("Expected answer")).to_have_value("5 days.")
    with second.expect_event("dialog") as question:
        second.evaluate("setTimeout(() => document.querySelector('[data-key=n]').click())")
    question.value.dismiss()
    assert stored(service, case)["expected_output"] == "Five days."
    click(second, "Save as pending")
    assert stored(service, case)["expected_output"] == "5 days."


def test_a_stale_list_overturns_nothing_and_enter_on_a_tick_opens_its_row(service, visit):
    ids = failures(service, "stale", 3)
    page = visit("/cases?agent=stale&limit=1&cursor=1")
    service.http.patch(f"/api/cases/{ids[1]}", json={"status": "rejected"})
    press(page, "j", "x", "a")
    expect(page.get_by_role("status")).to_contain_text("1 case left alone")
    page.get_by_label("Select:").check()
    press(page, "Enter")
    assert ids[2] in page.url  # so the list was still on its second page
    assert [stored(service, key)["status"] for key in ids] == ["pending", "rejected", "pending"]
    assert service.http.get(f"/api/cases.test.json?id={ids[1]}").status_code == 409
    everything = service.http.get("/api/cases.test.json?agent=stale&status=all").json()
    assert len(everything["eval_cases"]) == 2


def test_the_accepted_tab_counts_what_it_downloads_and_enter_rejects_nothing(service, visit):
    failures(service, "tab", id="unasked", input=None, error="It timed out.")
    ids = failures(service, "tab")
    service.http.patch("/api/cases", json={"ids": ids, "status": "accepted"})
    page = visit("/cases?agent=tab&status=accepted")
    expect(page.locator(".note")).to_contain_text("1 accepted case cannot be downloaded")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download 1 accepted").click()
    assert len(json.loads(started.value.path().read_bytes())["eval_cases"]) == 1
    refusal = service.http.get("/api/cases.test.json", params={"id": ids})
    assert refusal.status_code == 409 and "was not recorded" in refusal.text
    page.get_by_label("Select:").first.check()
    press(page, "Enter")
    assert [stored(service, key)["status"] for key in ids] == ["accepted"] * 2
    assert any(key in page.url for key in ids)


def test_triage_by_keyboard_goes_forward_through_all_agents_and_saves_drafts(service, visit):
    [other] = failures(service, "earlier")
    ids = failures(service, "keys", 3, timestamp=stored(service, other)["last_seen"] + 0.001)
    page = visit(f"/cases/{ids[0]}")
    press(page, "n")
    press(page, "r")
    press(page, "n")
    assert page.url.endswith(ids[2])
    page.get_by_label("Expected answer").fill("Yes, you can.")
    page.get_by_label("Expected answer").blur()
    press(page, "n")
    assert page.url.endswith(other)
    press(page, "a")
    statuses = [stored(service, key)["status"] for key in (*ids, other)]
    assert statuses == ["pending", "rejected", "pending", "accepted"]
    assert stored(service, ids[2])["expected_output"] == "Yes, you can."


def test_typed_text_survives_filling_leaving_and_downloading(service, visit):
    [case] = failures(service, "typed", tool_calls=[{"name": "run", "args": "ls", "result": "a"}])
    page = visit(f"/cases/{case}")
    answer, calls = page.get_by_label("Expected answer"), page.get_by_label("Expected tool calls")
    link = "https://example.com/" + "x" * 400
    answer.fill(link)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("button", name="Start from the recorded answer").click()
    expect(answer).to_have_value(INVENTED["output"])
    page.get_by_role("button", name="Put back").click()
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => document.querySelector('.brand').click())")
    asked.value.dismiss()
    expect(answer).to_have_value(link)

    answer.fill("Five days.")
    calls.fill('[{"name": "a", "name": "b"}]')
    click(page, "Save as pending")
    expect(page.get_by_role("alert")).to_contain_text("'name' is repeated")
    page.get_by_role("button", name="Start from the recorded calls").click()
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    [turn] = json.loads(started.value.path().read_bytes())["eval_cases"][0]["conversation"]
    assert turn["final_response"]["parts"] == [{"text": "Five days."}]
    assert stored(service, case)["expected_tool_calls"][0]["name"] == "run"


def test_a_batch_from_a_refused_form_to_its_deletion(service, visit):
    [case, _] = failures(service, "rated", 2)
    page = visit("/ratings", **PHONE)
    page.get_by_label("Agent").select_option("rated")
    page.get_by_label("Ratings of each").fill("2")
    page.get_by_label("Assign to").fill("Élodie")
    page.get_by_label("Name", exact=True).fill("Mine")
    click(page, "Make the batch")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.get_by_label("Assign to")).to_have_value("Élodie")
    page.get_by_label("Assign to").fill("")
    with page.expect_navigation():
        page.get_by_role("button", name="Make the batch").dblclick()
    [batch] = service.http.get("/api/batches").json()["items"]
    assert (batch["name"], batch["agent"], batch["pending"]) == ("Mine", "rated", 4)

    page.get_by_label("Your name").fill("Élodie")
    press(page, "Enter")
    click(page, "Cannot be rated")
    for one in service.http.get("/api/cases?agent=rated").json()["items"]:
        service.http.patch(f"/api/cases/{one['id']}", json={"status": "rejected"})
    page.get_by_label("Feedback").fill("https://example.com/" + "x" * 400)
    box = page.get_by_label("Feedback").bounding_box()
    assert box["x"] + box["width"] <= PHONE["viewport"]["width"]
    page.get_by_label("Feedback").fill("Plainly wrong")
    page.get_by_label("Feedback").blur()
    page.keyboard.type("11")
    with page.expect_navigation():
        page.get_by_role("button", name="Submit").dblclick()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator("aside")).to_contain_text("a case, which is pending")
    for one in service.http.get("/api/cases?agent=rated").json()["items"]:
        service.http.patch(f"/api/cases/{one['id']}", json={"status": "rejected"})
    page.reload()
    expect(page.locator("aside")).to_contain_text("a case that was rejected")
    click(page, "Next task")
    expect(page.get_by_role("status")).to_contain_text("No task is left for you")

    other = visit("/calibration")
    expect(other.locator(".note").first).to_contain_text("Left out of this page: 1 rating")
    other.goto("/ratings")
    with other.expect_download() as started:
        other.get_by_role("link", name="Export CSV").click()
    assert b"Plainly wrong" not in started.value.path().read_bytes()
    tasks = f"/api/batches/{batch['id']}/tasks"
    assert "Plainly wrong" in service.http.get(tasks).text
    assert "Plainly wrong" not in other.goto(tasks).text()
    assert "Plainly wrong" in page.request.get("/api/ratings.csv").text()
    assert "Plainly wrong" in service.http.get("/api/ratings.csv").text
    assert (
        service.http.get("/api/ratings.jsonl").json()["scales"]["accuracy"]["labels"][0] == "Wrong"
    )

    page.get_by_text("Delete this batch").click()
    click(page, "Delete the batch and its 1 rating")
    expect(page.get_by_text("No batches yet")).to_be_visible()
    assert stored(service, case)["id"] == case


def test_long_texts_fold_and_right_to_left_text_keeps_its_direction(service, visit):
    question, long = "איפה ההזמנה שלי, order 7?", "a line\n" * 2000
    call = {"name": "read", "result": long + "The end."}
    history = [{"role": "user", "content": long}, {"role": "assistant", "content": long}]
    failures(service, "long", input=question, history=history, tool_calls=[call], output="")
    page = visit("/interactions?agent=long")
    expect(page.locator(".lead")).to_have_css("direction", "rtl")
    expect(page.locator(".tag.bad")).to_have_text("failed: answered")
    click(page, question, "link")
    expect(page.locator("h1")).to_have_css("unicode-bidi", "plaintext")
    assert page.locator(".conversation").bounding_box()["height"] < 1500
    page.locator(".calls .fold summary").click()
    assert page.locator("pre.result").bounding_box()["height"] > 20_000


def test_a_long_answer_that_holds_evidence_folds_too(service, visit):
    [case] = failures(service, "marked", output="a line\n" * 2000 + INVENTED["output"])
    page = visit(f"/cases/{case}")
    assert page.locator(".answer mark").count()
    assert page.locator(".answer").bounding_box()["height"] < 1500
    page.locator(".answer summary").click()
    assert page.locator(".answer").bounding_box()["height"] > 20_000


def test_past_alerts_are_listed_and_a_shared_id_gives_a_choice(service, visit):
    failures(service, "one", session_id="another0")
    failures(service, "another")
    service.http.post(f"/api/alerts/{raise_drop(service, 'one', 'pii')}/accept")
    page = visit("/")
    click(page, "Alerts", "link")
    expect(page.locator("tbody tr")).to_have_text(re.compile(r"pii in one.*accepted", re.S))
    page.goto(f"/alerts/{raise_drop(service, 'one', 'tool_success')}")
    expect(page.locator("h1 + p")).to_contain_text("What it checks: ")
    page.goto("/find?id=another0")
    choices = ["The interaction of another", "The session of one"]
    expect(page.locator("[data-row]")).to_have_text(choices)
    click(page, choices[1], "link")
    expect(page.locator("h1")).to_have_text("another0")
