"""Chromium, through nginx with TLS, to two replicas on PostgreSQL."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect

from tests.support import nginx
from tests.support.browser import click, press
from tests.support.postgres import fresh_database
from tests.support.site import INVENTED, fill, raise_drop, running

REVIEWER, SECOND, VIEWER = "Élodie@example.com", "second@example.com", "viewer@example.com"


@pytest.fixture(scope="module")
def replicas(tmp_path_factory):
    proxy = {
        "header": "X-Forwarded-Email",
        "addresses": [nginx.ADDRESS],
        "reviewers": [REVIEWER.lower(), SECOND],
    }
    auth = {"ingest_token": "ingest", "read_token": "read", "proxy": proxy}
    config = {"store": {"url": fresh_database()}, "auth": auth}
    with ExitStack() as stack:
        both = [stack.enter_context(running(tmp_path_factory.mktemp(n), config)) for n in "ab"]
        both[0].http.headers["Authorization"] = "Bearer ingest"
        fill(both[0], *(INVENTED | {"id": f"r{n}", "trace_id": None} for n in range(4)))
        both[0].http.headers["Authorization"] = "Bearer read"
        yield both


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, replicas):
    folder = tmp_path_factory.mktemp("nginx")
    with nginx.tls_proxy(folder, replicas, [REVIEWER, SECOND, VIEWER]) as started:
        yield started


@pytest.fixture
def open_as(browser, proxy):
    """A page of the person whom nginx signs in, or without one, of somebody behind plain TLS."""
    with ExitStack() as stack:

        def start(name=None):
            context = browser.new_context(
                base_url=proxy.signing_in if name else proxy.plain,
                http_credentials=name and {"username": name, "password": nginx.PASSWORD},
                ignore_https_errors=True,
            )
            context.set_default_timeout(60_000)
            return stack.enter_context(context).new_page()

        yield start


def client(url, address="127.0.0.1", **options):
    transport = httpx.HTTPTransport(verify=False, local_address=address)
    return httpx.Client(base_url=url, transport=transport, trust_env=False, timeout=60, **options)


def at_once(people, path, *forms):
    with ThreadPoolExecutor(len(forms)) as pool:
        return list(pool.map(lambda http, form: http.post(path, data=form), people, forms))


def test_a_sign_in_stays_on_https_and_holds_on_both_replicas(proxy, open_as):
    page, answered = open_as(), set()
    page.on("response", lambda reply: reply.ok and answered.add(reply.headers["x-replica"]))
    page.goto("/ratings?limit=7")
    assert page.url.startswith(f"{proxy.plain}/sign-in?next=")
    page.get_by_label("Read token").fill("read")
    press(page, "Enter")
    assert page.url == f"{proxy.plain}/ratings?limit=7"
    answered.clear()
    page.get_by_label("Strategy").select_option("uniform")
    page.get_by_label("Interactions").fill("1")
    click(page, "Make the batch")
    page.get_by_label("Your name").fill("Zoë 李")
    press(page, "Enter")
    press(page, "5", "5", "Enter")
    expect(page.locator("h1")).to_have_text("Rated by Zoë 李")
    expect(page.locator("aside")).to_contain_text("Signed in as read token")
    assert page.url.startswith(f"{proxy.plain}/tasks/") and len(answered) == 2
    flags = [(c["secure"], c["httpOnly"], c["sameSite"]) for c in page.context.cookies()]
    assert flags == [(True, True, "Lax")] * 2
    click(page, "Sign out")
    assert page.request.get("/api/cases").status == 401


def test_the_proxys_person_decides_by_name_and_no_other_site_can_for_them(replicas, proxy, open_as):
    alert = raise_drop(replicas[0], "shop", "factual_consistency")
    page, viewer = open_as(REVIEWER), open_as(VIEWER)
    page.goto(f"/alerts/{alert}")
    expect(page.locator(".person")).to_have_text(f"{REVIEWER} · reviewer")
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)

    page.goto(f"{proxy.plain}/other-site")
    target = f"{proxy.signing_in}/alerts/{alert}/accept"
    page.evaluate("target => { document.forms[0].action = target }", target)
    click(page, "Send")
    expect(page.locator("body")).to_contain_text("requests from other sites are refused")
    viewer.goto(f"/alerts/{alert}")
    expect(viewer.locator("h1")).to_contain_text("firing")
    expect(viewer.get_by_role("button", name="Accept as")).to_be_hidden()

    page.goto(f"/alerts/{alert}")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Comment").fill("The new prompt is meant to.")
    click(page, "Accept as the new normal")
    viewer.reload()
    said = re.compile(rf"accepted by {REVIEWER}\s*The new prompt is meant to\.")
    expect(viewer.locator("#decisions")).to_contain_text(said)


def test_only_the_proxy_can_name_a_person(replicas, proxy):
    claimed = {"X-Forwarded-Email": SECOND, "X-Forwarded-For": nginx.ADDRESS}
    for url in (replicas[0].url, proxy.plain):
        with client(url, headers=claimed) as http:
            assert http.get("/api/cases").status_code == 401
    with client(proxy.signing_in, headers=claimed, auth=(VIEWER, nginx.PASSWORD)) as http:
        assert http.get("/api/cases").status_code == 200
        assert http.post("/api/batches", json={}).status_code == 403


def test_one_clients_wrong_tokens_lock_out_nobody_else_behind_the_proxy(proxy):
    with client(proxy.plain, "127.0.0.3") as typist, client(proxy.plain) as other:
        tries = [typist.post("/sign-in", data={"token": f"t{n}"}).status_code for n in range(22)]
        assert tries == [401] * 20 + [429] * 2  # ten on each replica
        assert [other.post("/sign-in", data={"token": "read"}).status_code for _ in "ab"] == [
            303
        ] * 2


def test_what_is_sent_to_both_replicas_at_once_happens_once(proxy):
    with ExitStack() as stack:
        own = {"Origin": proxy.signing_in}
        first, again, second = (
            stack.enter_context(client(proxy.signing_in, auth=(name, nginx.PASSWORD), headers=own))
            for name in (REVIEWER, REVIEWER, SECOND)
        )
        plan = {"strategy": "uniform", "name": "Twice", "ratings_each": 2, "shown_at": time.time()}
        made = at_once([first, again], "/ratings", plan, plan)
        assert len({reply.headers["x-replica"] for reply in made}) == 2
        [batch] = {reply.headers["location"] for reply in made}

        claims = at_once([first, again, second], f"{batch}/claim", {}, {}, {})
        read = {"Authorization": "Bearer read"}
        shared = [stack.enter_context(client(proxy.plain, headers=read)) for _ in "ab"]
        claims += at_once(shared, f"{batch}/claim", {"rater": "Élodie"}, {"rater": "élodie"})
        tasks = [claim.headers["location"] for claim in claims]
        assert tasks[0] == tasks[1] and tasks[3] == tasks[4] and len(set(tasks)) == 3

        [case] = first.get("/api/cases").json()["items"]
        drafts = [{"status": "pending", "revision": case["revision"], "answer": a} for a in "AB"]
        saves = at_once([first, second], f"/cases/{case['id']}", *drafts)
        assert sorted(saved.status_code for saved in saves) == [303, 409]
        [decision] = first.get(f"/api/cases/{case['id']}").json()["decisions"]
        assert decision["by"] == (REVIEWER if saves[0].status_code == 303 else SECOND)
