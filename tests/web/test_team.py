"""People, their roles, and the record of what they decide."""

import re
import time
from contextlib import ExitStack

import httpx
import pytest
from starlette.requests import HTTPConnection

from monitor.cases.harvest import FailedInteraction, make_case
from monitor.cases.review import decide
from monitor.config import load_config
from monitor.errors import InputError
from monitor.store import cases, decisions, erasure
from monitor.store.decisions import Signature
from monitor.web import api, pages, sign_in_limit
from monitor.web.sign_in_limit import LimitedTokens, TooManyTriesError
from scorers import Score
from tests.support.service import wait_for
from tests.support.site import GREETED, HOSTILE, INVENTED, fill, raise_drop, running
from tests.support.stored import entry

PROXY = "127.0.0.2"
AUTH = {
    "ingest_token": "ingest",
    "read_token": "read",
    "tokens": {
        "first": {"token": "1st", "role": "reviewer"},
        "second": {"token": "2nd", "role": "reviewer"},
        "dashboard": {"token": "looks"},
    },
    "proxy": {
        "header": "X-Forwarded-Email",
        "addresses": [PROXY, "10.0.0.0/24"],
        "reviewers": ["Lead@example.com"],
        "groups_header": "X-Forwarded-Groups",
        "reviewer_groups": ["on-call"],
    },
}
GOOD = {"helpfulness": 5, "accuracy": 5}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("team"), {"auth": AUTH}) as started:
        started.http.headers["Authorization"] = "Bearer ingest"
        yield started


@pytest.fixture
def client(service):
    with ExitStack() as stack:

        def connect(token=None, address="127.0.0.1", headers=()):
            transport = httpx.HTTPTransport(verify=False, local_address=address)
            http = httpx.Client(base_url=service.url, transport=transport, trust_env=False)
            http.headers, http.timeout = headers, 60
            if token:
                http.headers["Authorization"] = f"Bearer {token}"
            return stack.enter_context(http)

        yield connect


def new_case(service, http, agent):
    fill(service, INVENTED | {"agent": agent, "id": agent, "session_id": f"of-{agent}"})
    return http.get(f"/api/cases?agent={agent}").json()["items"][0]


def said(subject):
    return [(made["action"], made["by"], made["comment"]) for made in subject["decisions"]]


def shown_as(http):
    """The name and role in the pages' header, or the status that comes instead."""
    page = http.get("/decisions")
    found = re.search(r'class="person small" title="(.*?)"', page.text)
    return found[1] if found else page.status_code


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ingest_token": None, "read_token": None}, "set both"),
        ({"tokens": {"a": {"token": "read"}}}, "read_token and tokens.a must differ"),
        ({"tokens": {"a": {"token": "x", "role": "admin"}}}, "tokens.a.role"),
        ({"proxy": {"header": "X-User"}}, "proxy.addresses"),
        ({"proxy": {"addresses": [PROXY]}}, "proxy.header"),
        ({"proxy": {"header": "X-User", "addresses": ["proxy"]}}, "IPv4 or IPv6"),
        ({"proxy": {"header": "X-User", "addresses": ["0.0.0.0/0"]}}, "anybody name themselves"),
        ({"proxy": AUTH["proxy"] | {"groups_header": None}}, "needs groups_header"),
    ],
)
def test_a_config_that_would_guard_less_than_it_seems_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        load_config(None, {"auth": AUTH | change})


def test_a_team_needs_no_read_token_and_can_keep_its_tokens_in_the_environment(monkeypatch):
    monkeypatch.setenv("AGENT_MONITOR_AUTH__TOKENS__FIRST__TOKEN", "secret\n")
    auth = {"ingest_token": "ingest", "tokens": {"first": {"role": "reviewer"}}}
    [(token, person)] = load_config(None, {"auth": auth}).auth.token_holders
    assert (token, person.name, person.role) == (b"secret", "first", "reviewer")


def test_the_header_counts_only_from_the_proxys_own_address(client):
    def named(name, *more, address=PROXY, token=None):
        return shown_as(client(token, address, [("X-Forwarded-Email", name), *more]))

    assert named("lead@example.com") == "lead@example.com, reviewer"
    assert named("zoë@example.com".encode()) == "zoë@example.com, viewer"
    assert named("a", ("X-Forwarded-Groups", "staff,on-call")) == "a, reviewer"
    assert named("a", ("X-Forwarded-Groups", "not-on-call")) == "a, viewer"
    assert named("a", token="an-id-token-that-the-proxy-passes-on") == "a, viewer"
    assert named("a", token="1st") == "first, reviewer"
    assert named("") == named("a" * 101) == named("a", ("X-Forwarded-Email", "b")) == 303
    forwarded = [("X-Forwarded-For", PROXY), ("X-Real-IP", PROXY), ("Forwarded", f"for={PROXY}")]
    assert named("lead@example.com", *forwarded, address="127.0.0.1") == 303
    assert shown_as(client(None, PROXY, {"X-Forwarded-User": "lead@example.com"})) == 303
    sender = client(None, PROXY, {"X-Forwarded-Email": "lead@example.com"})
    assert sender.post("/v1/interactions", json=[]).status_code == 401


def test_a_viewer_reads_everything_and_changes_nothing(client):
    viewer = client()
    assert viewer.post("/sign-in", data={"token": "looks"}).status_code == 303
    assert shown_as(viewer) == "dashboard, viewer"
    assert viewer.get("/api/cases").status_code == viewer.get("/ratings").status_code == 200
    changes = [
        (method, re.sub("{.*?}", "1", route.path))
        for router in (*api.ROUTERS, *pages.ROUTERS)
        for route in router.routes
        for method in route.methods - {"GET"}
        if not route.path.startswith("/sign-")
    ]
    assert len(changes) > 20
    for method, path in changes:
        refusal = viewer.request(method, path, json={})
        assert refusal.status_code == 403 and "dashboard is a viewer" in refusal.text, path
    assert viewer.post("/sign-out").status_code == shown_as(viewer) == 303


def test_decisions_on_cases_say_who_and_why(service, client):
    first, shared = client("1st"), client("read")
    case = new_case(service, first, "cases")
    page, address = f"/cases/{case['id']}", f"/api/cases/{case['id']}"
    assert first.post("/api/cases", json={"interaction_id": "cases"}).json()["decisions"] == []
    fill(service, GREETED)
    reported = first.post("/api/cases", json={"interaction_id": GREETED["id"]}).json()
    assert said(reported) == [("reported", "first", "")]
    for _ in range(2):
        first.post(page, data={"status": "accepted", "comment": HOSTILE})
    bulk = {"ids": [case["id"]], "status": "rejected", "comment": "Ask jo@example.com."}
    shared.patch("/api/cases", json=bulk)
    first.post("/cases/chosen", data={"id": case["id"], "action": "pending", "comment": "No."})
    assert first.patch(address, json={"comment": "x" * 2001}).status_code == 400
    assert service.cli("cases", "reject", case["id"], "--comment", "Old.").returncode == 0

    made = said(client("looks").get(address).json())
    assert made[0] == ("accepted", "first", HOSTILE.replace("\0", "\ufffd"))
    assert made[1][:2] == ("rejected", "read token") and "<EMAIL_" in made[1][2]
    assert made[2] == ("pending", "first", "No.")
    assert made[3][1].endswith("command line)") and made[3][2] == "Old." and len(made) == 4
    for path in (page, "/decisions?kind=case"):
        text = first.get(path).text
        assert "rejected by <bdi>read token</bdi>" in text and "&lt;script&gt;window.ran" in text
        assert "<script>window.ran" not in text


def test_the_api_overwrites_nothing_since_the_revision_that_it_is_given(service, client):
    first, second = client("1st"), client("2nd")
    case = new_case(service, first, "revised")
    key, address, seen = case["id"], f"/api/cases/{case['id']}", case["revision"]
    saved = first.patch(address, json={"expected_output": "Five days.", "revision": seen}).json()
    assert second.patch(address, json={"status": "rejected", "revision": seen}).status_code == 409
    bulk = {"ids": [key], "status": "rejected"}
    stale = second.patch("/api/cases", json=bulk | {"revisions": {key: seen}})
    assert stale.json() == {"changed": [], "held": [key], "conflicts": [key]}
    assert second.patch("/api/cases", json=bulk | {"revisions": {"typo": seen}}).status_code == 400
    assert second.get(address).json() == saved
    fresh = second.patch("/api/cases", json=bulk | {"revisions": {key: saved["revision"]}})
    assert fresh.json()["changed"] == [key]


def test_an_accepted_alert_says_who_and_why(service, client):
    first = client("1st")
    new_case(service, first, "one"), new_case(service, first, "other")
    one, other = (raise_drop(service, agent, "factual_consistency") for agent in ("one", "other"))
    first.post(f"/api/alerts/{one}/accept", json={"comment": "Intended."})
    assert client("2nd").post(f"/api/alerts/{one}/accept").status_code == 409
    client("read").post(f"/api/alerts/{other}/accept")
    assert {alert["id"]: said(alert) for alert in first.get("/api/alerts").json()["items"]} == {
        one: [("accepted", "first", "Intended.")],
        other: [("accepted", "read token", "")],
    }
    assert "accepted by <bdi>first</bdi>" in first.get(f"/alerts/{one}").text


def test_a_person_rates_under_their_own_name_and_a_deleted_batch_leaves_a_record(service, client):
    first, shared = client("1st"), client("read")
    new_case(service, first, "rated")
    plan = {"agent": "rated", "ratings_each": 2, "comment": "Before the release."}
    batch = first.post("/api/batches", json=plan).json()
    address = f"/api/batches/{batch['id']}"
    assert said(batch) == [("made", "first", "Before the release.")]
    assert "Before the release." in first.get(f"/ratings/{batch['id']}").text
    assert first.post(f"{address}/claim", json={"rater": "second"}).status_code == 403
    assert shared.post(f"{address}/claim", json={}).status_code == 400
    for http, name in ((first, {}), (shared, {"rater": "guest"})):
        task = http.post(f"{address}/claim", json=name).json()["task"]["id"]
        assert client("2nd").post(f"/api/tasks/{task}/release", json={}).status_code == 409
        http.post(f"/api/tasks/{task}/submit", json={"scores": GOOD, "feedback": "Fine.", **name})
    ratings = first.get("/api/ratings?agent=rated").json()["items"]
    assert [(one["rater"], one["by"], one["feedback"]) for one in ratings] == [
        ("first", "first", "Fine."),
        ("guest", "read token", "Fine."),
    ]
    client("2nd").request("DELETE", address, json={"comment": "A trial."})
    [last] = first.get("/api/decisions?kind=batch&limit=1").json()["items"]
    assert (last["action"], last["by"], last["comment"]) == ("deleted", "second", "A trial.")


def test_no_page_shows_a_rater_the_scores_of_what_they_have_yet_to_rate(service, client):
    rater = client("1st")
    case = new_case(service, rater, "blind")
    batch = rater.post("/api/batches", json={"agent": "blind"}).json()["id"]
    task = rater.post(f"/api/batches/{batch}/claim", json={}).json()["task"]["id"]
    details = ["/interactions/blind", f"/cases/{case['id']}", "/sessions/of-blind"]
    paths = [*details, "/interactions?agent=blind", "/cases?agent=blind&status=pending"]
    paths.append("/sessions?agent=blind")

    def with_scores(http, paths):
        mark = re.compile("failed: factual_consistency|>factual_consistency</b>")
        return [path for path in paths if mark.search(http.get(path).raise_for_status().text)]

    assert with_scores(rater, paths) == []
    assert with_scores(client("2nd"), paths) == with_scores(client("looks"), paths) == paths
    assert INVENTED["input"] not in rater.get("/causes?agent=blind").text
    assert INVENTED["input"] in client("looks").get("/causes?agent=blind").text
    anyway = [re.search('href="([^"]*)">Show it anyway', rater.get(p).text)[1] for p in details]
    assert with_scores(rater, anyway) == anyway
    rater.post(f"/api/tasks/{task}/submit", json={"scores": GOOD})
    assert with_scores(rater, paths) == paths


def test_low_ratings_are_one_cause_that_is_not_named_by_a_raters_words(service, client):
    rater = client("1st")
    fill(service, *(GREETED | {"agent": "curt", "id": key, "session_id": key} for key in "ab"))
    batch = rater.post("/api/batches", json={"agent": "curt", "strategy": "uniform"}).json()["id"]
    for words in ("Too curt.", "It forgot my name."):
        task = rater.post(f"/api/batches/{batch}/claim", json={}).json()["task"]["id"]
        low = {"scores": GOOD | {"accuracy": 1}, "feedback": words}
        rater.post(f"/api/tasks/{task}/submit", json=low).raise_for_status()
    [cause] = rater.get("/api/causes?agent=curt").json()["items"]
    assert (cause["dimension"], cause["summary"]) == ("human", "")


def test_a_comment_keeps_its_case_and_is_erased_with_it(store):
    run = entry({}, id="x", input="Where is it?").result.interaction
    with store.write() as conn:
        case = cases.get(conn, make_case(conn, FailedInteraction(run, {"a": Score(0)}), 1))
    decide(store, load_config(), [case], "pending", Signature("first", "Mine."), bulk=False)
    with store.write() as conn:
        cases.expire(conn, time.time() + 60)
        assert [made.comment for made in cases.get(conn, case.id).decisions] == ["Mine."]
    erasure.forget(store, None, "x")
    with store.read() as conn:
        assert decisions.latest(conn, None, 10, 0) == []


def test_wrong_tokens_stop_only_their_client_and_only_that_way_in(service, client):
    signed_in, typist = client(address="127.0.0.3"), client(address="127.0.0.3")
    signed_in.post("/sign-in", data={"token": "1st"})
    tries = [typist.post("/sign-in", data={"token": f"t{n}"}).status_code for n in range(10)]
    refusal = typist.post("/sign-in", data={"token": "read"})
    assert (tries, refusal.status_code) == ([401] * 10, 429) and not typist.cookies
    assert 0 < int(refusal.headers["retry-after"]) <= 300 and "Too many wrong" in refusal.text
    assert "127.0.0.3 has tried too many" in service.log
    assert client().post("/sign-in", data={"token": "read"}).status_code == 303

    def status(token):
        return typist.get("/api/cases", headers={"Authorization": f"Bearer {token}"}).status_code

    assert [status("an old one") for _ in range(12)] + [status("read")] == [401] * 12 + [200]
    assert [status(n) for n in range(9)] + [status("read")] == [401] * 9 + [429]
    assert shown_as(signed_in) == "first, reviewer"
    assert client("ingest", "127.0.0.3").post("/v1/traces", json={}).status_code == 200


def is_limited(tokens, peer, forwarded, token=b"read"):
    headers = [(b"x-forwarded-for", forwarded.encode("latin-1"))]
    try:
        tokens.holder_of(
            token, HTTPConnection({"type": "http", "client": (peer, 1), "headers": headers})
        )
    except TooManyTriesError:
        return True
    return False


@pytest.mark.parametrize(
    ("peer", "forwarded", "tries", "stops_others"),
    [
        ("192.0.2.1", "198.51.100.1", 10, False),  # behind a proxy that the config does not name
        ("192.0.2.1", "203.0.113.{n}, 198.51.100.1:{n}", 10, False),
        ("192.0.2.1", "203.0.113.{n}", 100, True),
        ("192.0.2.1", "\xff[{n}", 10, False),
        (PROXY, "203.0.113.{n}, 198.51.100.1, 10.0.0.7", 10, False),
        (PROXY, "[2001:db8::{n}]:443", 10, False),
        (PROXY, "203.0.113.{n}", 150, False),
    ],
)
def test_how_clients_behind_one_address_are_told_apart(peer, forwarded, tries, stops_others):
    tokens = LimitedTokens(load_config(None, {"auth": AUTH}).auth)
    limited = [is_limited(tokens, peer, forwarded.format(n=n), b"%d" % n) for n in range(150)]
    assert limited.count(False) == tries
    assert is_limited(tokens, peer, "198.51.100.2") == stops_others
    assert not is_limited(tokens, "192.0.2.2", "198.51.100.1")


def test_the_limit_ends_even_for_a_client_that_keeps_trying(monkeypatch):
    monkeypatch.setattr(sign_in_limit, "WINDOW_SECONDS", 0.3)
    monkeypatch.setattr(sign_in_limit, "TRIES_PER_CLIENT", 1)
    tokens = LimitedTokens(load_config(None, {"auth": AUTH}).auth)
    is_limited(tokens, "192.0.2.1", "", b"wrong")
    assert is_limited(tokens, "192.0.2.1", "")
    wait_for(lambda: not is_limited(tokens, "192.0.2.1", ""), 10)
