"""Filters, words and causes, through the API and in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from monitor.config import load_config
from monitor.errors import InputError
from tests.support.browser import click, press
from tests.support.interactions import good
from tests.support.site import ODD, REFUSED, TRACE, fill, raise_drop, running

QUESTIONS = ("Send my invoice.", "What do I owe?", "Is the bill paid?")


def broken(key, question, agent="billing", **fields):
    call = {"name": "get_invoice", "args": {}, "error": "502 Bad Gateway"}
    return good(key, agent=agent, input=question, tool_calls=[call], **fields)


def send(service, *interactions):
    service.http.headers["Authorization"] = "Bearer ingest"
    fill(service, *interactions)
    service.http.headers["Authorization"] = "Bearer read"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    config = {
        "auth": {"ingest_token": "ingest", "read_token": "read"},
        "server": {"trace_url": "https://traces.example.com/t/{trace_id}?v=1"},
        "privacy": {"passing_texts_per_minute": 0},
        "labels": ["user.email"],
    }
    labels = {"tenant": "globex", "plan": "a:b", "user.email": "ann@example.org"}
    with running(tmp_path_factory.mktemp("finding"), config) as started:
        send(
            started,
            *(broken(f"b{n}", asked, labels=labels) for n, asked in enumerate(QUESTIONS)),
            broken("other", "Mail it to bob@example.org", model="m", trace_id=TRACE),
            good("unkept", tool_calls=[{"name": "get_hours", "result": "We are open."}], model="m"),
            REFUSED,
            ODD,
        )
        yield started


def ids(service, **filters):
    found = service.http.get("/api/interactions", params=filters).raise_for_status()
    return [one["id"] for one in found.json()["items"]]


def causes(service, agent, **filters):
    return service.http.get("/api/causes", params={"agent": agent, **filters}).json()["items"]


def test_filters_by_label_model_tool_and_words(service):
    globex = ["b2", "b1", "b0"]
    shown = service.result("b0")["interaction"]["labels"]["user.email"]
    for label in ("tenant:globex", "user.email:ann@example.org", f"user.email:{shown}"):
        assert ids(service, label=[label, "plan:a:b", ""]) == globex
    assert ids(service, label=["tenant:globex", "plan:a"]) == []
    assert ids(service, model="m") == ["unkept", "other"]
    assert ids(service, tool="get_hours") == ["unkept"]
    assert ids(service, q="GATEWAY owe") == ["b1"]
    assert ids(service, q="bob@example.org") == ids(service, q="hours") == []
    for text in ("owe OR paid", "ow*", "ow%", "owe' OR '1'='1", 'NEAR("owe"', "owe\0x"):
        assert ids(service, q=text) == ids(service, tool=text) == ids(service, cause=text) == []
    for query in ("q=%25", "label=tenant", "label=:a", "labels=a:b"):
        for path in ("/api/interactions", "/interactions"):
            assert service.http.get(f"{path}?{query}").status_code == 400


def test_a_trace_url_needs_a_place_for_the_id():
    for url in ("https://traces.example.com/", "javascript:{trace_id}"):
        with pytest.raises(InputError, match="trace_url"):
            load_config(None, {"server": {"trace_url": url}})


def test_a_cause_leads_to_its_failures_and_is_decided_once(service):
    send(service, broken("once", QUESTIONS[0], "api"))
    [cause] = causes(service, "api")
    assert ids(service, cause=cause["id"]) == ["once"]
    address, seen = f"/api/causes/{cause['id']}", {"revision": cause["revision"]}
    done = service.http.patch(address, json=seen | {"status": "accepted", "comment": "Ours."})
    assert done.json()["changed"] == [cause["examples"][0]["case_id"]]
    assert done.json()["cause"]["decisions"][0]["comment"] == "Ours."
    assert service.http.patch(address, json=seen | {"status": "ignored"}).status_code == 409
    assert service.http.get("/api/causes/none").status_code == 404
    for comment in ("Wrong.", "Still wrong."):
        rating = {"id": "once", "score": 0, "comment": comment}
        service.http.post("/v1/feedback", json=rating, headers={"Authorization": "Bearer ingest"})
    assert [one["count"] for one in causes(service, "api", dimension="feedback")] == [1]


def test_links_keep_their_scope(service, visit):
    page = visit(f"/alerts/{raise_drop(service, 'billing', 'tool_success')}")
    click(page, "Review its cases", "link")
    expect(page.locator("[data-row]")).to_have_text(["get_invoice: 502 Bad Gateway"])
    press(page, "j", "Enter")
    press(page, "j", "Enter")
    press(page, "n")
    assert "agent=billing&cause=" in page.url
    click(page, "Cases of this cause", "link")
    click(page, "seen 4 times", "link")
    press(page, "j", "Enter")
    trace = page.get_by_role("link", name="Open the trace")
    expect(trace).to_have_attribute("href", f"https://traces.example.com/t/{TRACE}?v=1")

    page.goto("/interactions?agent=billing&limit=1&label=tenant:globex&label=plan:a:b")
    click(page, "Older", "link")
    assert page.url.count("label=") == 2
    page.keyboard.type("spaid")
    press(page, "Enter")
    expect(page.locator("[data-row]")).to_have_text([QUESTIONS[2]])
    assert page.url.count("label=") == 3
    click(page, "Cases", "link")
    assert page.url.endswith("/cases?agent=billing")


def test_causes_are_decided_by_keyboard_and_a_stale_list_overturns_nothing(service, visit):
    send(service, broken("k0", QUESTIONS[0], "keys"), broken("k1", QUESTIONS[1], "keys"))
    send(service, REFUSED | {"agent": "keys"})
    page, stale = visit("/cases?agent=keys"), visit("/causes?agent=keys&limit=1")
    press(page, "j", "x", "f")
    press(stale, "j", "x", "i")
    expect(stale.get_by_role("status")).to_contain_text("1 cause left alone")
    assert "limit=1" in stale.url
    press(page, "j", "x", "a")
    expect(page.get_by_role("status")).to_contain_text("1 cause not accepted")
    send(service, broken("k2", QUESTIONS[2], "keys", timestamp=time.time()))
    page.goto("/causes")
    expect(page.get_by_role("row").filter(has_text="keys").first).to_contain_text("reopened")
    assert page.evaluate("window.ran") is None
