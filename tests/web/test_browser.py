"""The pages in real Chromium."""

import json
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, press
from tests.support.service import cli
from tests.support.site import (
    GREETED,
    HOSTILE,
    INVENTED,
    ODD,
    REFUSED,
    TRACE,
    fill,
    raise_drop,
    running,
)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    config = {"auth": {"ingest_token": "ingest", "read_token": "read"}}
    with running(tmp_path_factory.mktemp("browser"), config) as started:
        started.http.headers["Authorization"] = "Bearer ingest"
        fill(started, GREETED, INVENTED, REFUSED, ODD)
        started.http.headers["Authorization"] = "Bearer read"
        yield started


def test_from_an_alert_to_a_corrected_case_and_its_download(service, visit, tmp_path):
    page = visit(f"/alerts/{raise_drop(service, 'shop', 'factual_consistency')}")
    expect(page.locator("h1")).to_contain_text("factual_consistency dropped in shop")
    click(page, INVENTED["input"], "link")
    expect(page.locator(".answer mark")).to_contain_text("30 days")
    expect(page.locator(".answer mark")).not_to_contain_text("Thanks")
    expect(page.locator(".calls li > b")).to_have_text(["find_order", "read_policy"])
    expect(page.get_by_text("Refunds take 5 days.")).to_be_visible()

    click(page, "Open as a case")
    page.get_by_label("Expected answer").fill("Refunds take 5 days.\nAnything else?")
    page.get_by_label("Expected tool calls").fill("[{oops")
    click(page, "Accept")
    expect(page.get_by_role("alert")).to_contain_text("tool calls must be JSON")
    page.get_by_role("button", name="Start from the recorded calls").click()
    press(page, "Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved as accepted")

    with page.expect_download() as started:
        page.get_by_role("link", name="Download .test.json").click()
    saved = tmp_path / started.value.suggested_filename
    started.value.save_as(saved)
    assert saved.name.endswith(".test.json")
    [turn] = json.loads(saved.read_bytes())["eval_cases"][0]["conversation"]
    assert turn["final_response"]["parts"] == [{"text": "Refunds take 5 days.\nAnything else?"}]
    listed = json.loads(cli("test", saved, "--list", "--format", "jsonl").stdout)
    assert (listed["turns"], listed["tool_calls"]) == (1, 2)


def test_a_whole_batch_is_rated_by_two_people_with_the_keyboard(service, visit):
    first = visit("/ratings")
    first.get_by_label("Strategy").select_option("uniform")
    first.get_by_label("Agent").select_option("shop")
    first.get_by_label("Ratings of each").fill("2")
    click(first, "Make the batch")
    second = visit(first.url)

    for page, name in ((first, "first"), (second, "second")):
        page.get_by_label("Your name").fill(name)
        press(page, "Enter")
        skipped = page.locator(".user").inner_text()
        click(page, "Skip")
        assert page.locator(".user").inner_text() != skipped
        for _ in range(3):
            expect(page.get_by_label("Fully helpful")).to_be_visible()
            assert "factual_consistency" not in page.content()
            is_wrong = "30 days" in page.locator(".answer").inner_text()
            if is_wrong:
                page.get_by_label("Feedback").fill("It is 5 days.")
                page.get_by_label("Feedback").blur()
            press(page, "4", "1" if is_wrong else "5", "Enter")
            expect(page.locator(".scores")).to_contain_text("factual_consistency")
            expect(page.get_by_role("link", name="a case")).to_have_count(int(is_wrong))
            if name == "first":
                assert "factual_consistency" not in second.request.get(page.url).text()
            expect(page.get_by_role("button", name=re.compile("Next task|Finish"))).to_be_focused()
            press(page, "Enter")
    expect(second.get_by_role("status")).to_have_text("This batch is complete.")

    click(second, "See calibration", "link")
    expect(second.locator(".note").first).to_contain_text("Too few ratings")
    expect(second.get_by_role("heading", name="Between raters")).to_be_visible()
    done = service.http.get("/api/ratings?agent=shop").json()["items"]
    low = [(one["rater"], one["scores"], one["feedback"]) for one in done if one["low"]]
    points = {"helpfulness": 4, "accuracy": 1}
    assert sorted(low) == [("first", points, "It is 5 days."), ("second", points, "It is 5 days.")]


def test_filters_look_up_and_bulk_actions_by_keyboard(visit):
    page = visit("/interactions")
    page.get_by_label("Agent").select_option("shop")
    page.get_by_label("Outcome").select_option("failed")
    page.get_by_label("From (UTC)").fill("2020-01-01T00:00")
    click(page, "Filter")
    expect(page.locator(".lead")).to_have_text([REFUSED["input"], INVENTED["input"]])
    press(page, "j", "j", "k", "Enter")
    expect(page.locator("h1")).to_have_text(REFUSED["input"])
    for typed, address in ((f" {TRACE}", f"/interactions/{TRACE}"), ("talk", "/sessions/talk")):
        page.keyboard.press("/")
        page.keyboard.insert_text(typed)
        press(page, "Enter")
        assert page.url.endswith(address)
    expect(page.locator(".user .text")).to_have_text([GREETED["input"], INVENTED["input"]])

    page.goto("/cases?agent=shop&status=pending")
    expect(page.get_by_role("button", name="Reject")).to_be_disabled()
    page.get_by_label("Select all").check()
    click(page, "Accept")
    expect(page.locator(".note")).to_contain_text("1 case held back")
    page.keyboard.type("jx")
    click(page, "Reject")
    expect(page.locator(".note")).to_have_text(re.compile("1 case now rejected"))


def test_hostile_text_stays_text_and_every_page_fits_a_phone_in_the_dark(service, visit):
    http, rater = service.http, {"rater": HOSTILE}
    odd = http.get(f"/api/interactions/{quote(HOSTILE, safe='')}").json()
    key, agent = quote(odd["id"], safe=""), odd["interaction"]["agent"]
    case = http.post("/api/cases", json={"interaction_id": odd["id"]}).json()["id"]
    http.patch(f"/api/cases/{case}", json={"expected_output": HOSTILE})
    batch = http.post("/api/batches", json={"agent": HOSTILE, "name": HOSTILE}).json()["id"]
    task = http.post(f"/api/batches/{batch}/claim", json=rater).json()["task"]["id"]
    rating = {"scores": {"helpfulness": 5, "accuracy": 5}, "feedback": HOSTILE}
    http.post(f"/api/tasks/{task}/submit", json=rating | rater).raise_for_status()
    alert = raise_drop(service, agent, "factual_consistency")

    # Without the policy, so that it is the escaping that is tested.
    page = visit("/", viewport={"width": 360, "height": 700}, color_scheme="dark", bypass_csp=True)
    paths = [
        "/",
        "/alerts",
        f"/alerts/{alert}",
        f"/interactions?dimension={key}",
        f"/interactions/{key}",
    ]
    paths += [f"/sessions/{key}", "/cases", f"/cases/{case}", "/ratings", f"/ratings/{batch}"]
    for path in (*paths, "/interactions", f"/tasks/{task}", "/calibration"):
        assert page.goto(path).status == 200
        assert "<script>window.ran=1</script>" in page.locator("main").text_content(), path
        assert page.evaluate("[window.ran, document.scripts.length]") == [None, 2], path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(19, 20, 22)"
