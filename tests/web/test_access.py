"""Who may ask what, with and without tokens."""

import subprocess
import sys

import httpx
import pytest

from monitor.web import people
from tests.support.site import GREETED, running

INGEST, READ = "ingest-token", "read-token"


@pytest.fixture(scope="module")
def open_service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("open")) as service:
        yield service


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    config = {"auth": {"ingest_token": INGEST, "read_token": READ}}
    with running(tmp_path_factory.mktemp("guarded"), config) as service:
        yield service


@pytest.fixture
def http(guarded):
    with httpx.Client(base_url=guarded.url, trust_env=False, verify=False, timeout=60) as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_without_tokens_the_host_must_be_loopback(open_service):
    def status(host, path="/api/cases"):
        return open_service.http.get(path, headers={"Host": host}).status_code

    allowed = ["localhost", "LOCALHOST:80", "127.0.0.1:4318", "[::1]:4318"]
    refused = ["site.example", "localhost.site.example", "site.example@localhost", "localhost/x"]
    refused += ["", "[", "[::1", "[x]", "::1", "localhost:port", b"\xff", "1" * 5000]
    assert [status(host) for host in allowed] == [200] * len(allowed)
    assert [status(host) for host in refused] == [403] * len(refused)
    assert status("site.example", "/metrics") == 200


@pytest.mark.parametrize("path", ["/v1/interactions", "/api/batches", "/ratings", "/sign-out"])
def test_changes_from_other_sites_are_refused(open_service, path):
    def status(**headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return open_service.http.post(path, content=b"{", headers=headers).status_code

    for origin in ("http://site.example", "http://127.0.0.1:1", "null"):
        assert status(origin=origin) == 403
    assert status(sec_fetch_site="cross-site") == status(sec_fetch_site="same-site") == 403
    assert 403 not in (
        status(),
        status(origin=open_service.url),
        status(sec_fetch_site="same-origin"),
    )


def test_a_link_from_another_site_opens_under_a_strict_policy(open_service):
    for path in ("/", "/nowhere", "/api/cases", "/static/keys.js"):
        response = open_service.http.get(path, headers={"Sec-Fetch-Site": "cross-site"})
        policy = response.headers["content-security-policy"]
        assert response.status_code == (404 if path == "/nowhere" else 200)
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_with_no_traffic_the_overview_shows_how_to_connect(open_service, http):
    page = open_service.http.get("/").text
    assert f"OTEL_EXPORTER_OTLP_ENDPOINT={open_service.url}" in page
    assert "Authorization" not in page
    page = http.get("/", headers=bearer(READ)).text
    assert "Authorization" in page and INGEST not in page


def test_each_token_does_only_its_own_job(http):
    def status(token, method, path):
        return http.request(method, path, headers=bearer(token), json=[]).status_code

    for path in ("/", "/cases", "/api/cases", "/api/interactions/x", "/api/ratings.csv"):
        assert status(INGEST, "GET", path) == status("wrong", "GET", path) == 401
        assert status(READ, "GET", path) in (200, 404)
    assert http.post("/v1/interactions", json=GREETED, headers=bearer(READ)).status_code == 401
    assert http.post("/v1/interactions", json=GREETED, headers=bearer(INGEST)).status_code == 200
    assert http.get("/api/cases", headers={"Authorization": b"Bearer \xff"}).status_code == 401
    assert http.get("/api/cases").headers["www-authenticate"] == "Bearer"
    for sideways in ("/v1/%2e%2e/api/cases", "/static/%2e%2e/templates/base.html"):
        assert status(INGEST, "GET", sideways) == 404


def test_no_header_names_a_person_unless_the_config_says_so(http):
    named = dict.fromkeys(("X-Forwarded-Email", "X-Forwarded-User", "Remote-User"), "somebody")
    assert http.get("/api/cases", headers=named).status_code == 401


def test_signing_in_and_out(http):
    sent_to = http.get("/cases?agent=a%20b&status=all").headers["location"]
    wanted = httpx.URL(sent_to).params["next"]
    assert (httpx.URL(sent_to).path, wanted) == ("/sign-in", "/cases?agent=a%20b&status=all")
    assert http.post("/sign-in", data={"token": INGEST}).status_code == 401
    assert http.post("/sign-in", data={"token": "x" * 20_000}).status_code == 413
    assert not http.cookies

    response = http.post("/sign-in", data={"token": READ, "next": wanted})
    assert response.headers["location"] == wanted
    assert (
        "HttpOnly" in response.headers["set-cookie"] and READ not in response.headers["set-cookie"]
    )
    assert http.get("/cases").status_code == http.get("/api/cases").status_code == 200
    assert http.post("/v1/interactions", json=GREETED).status_code == 401
    assert http.post("/ratings", headers={"Origin": "http://site.example"}).status_code == 403
    http.post("/sign-out")
    assert http.get("/cases").status_code == 303


@pytest.mark.parametrize(
    "wanted", ["//site.example", "/\\site.example", "/\t/x", "https://x.example"]
)
def test_signing_in_leads_only_to_this_site(http, wanted):
    assert http.post("/sign-in", data={"token": READ, "next": wanted}).headers["location"] == "/"


def test_a_session_is_good_only_while_fresh_unaltered_and_of_this_token(http, monkeypatch):
    def status(session):
        cookie = {"Cookie": f"{people.SESSION_COOKIE}={session}"}
        return http.get("/api/cases", headers=cookie).status_code

    good = people.new_session(READ.encode())
    assert status(good) == 200
    assert status(f"9{good}") == status("1.x") == status(people.new_session(INGEST.encode())) == 401
    monkeypatch.setattr(people, "SESSION_SECONDS", -5)
    assert status(people.new_session(READ.encode())) == 401


def test_the_guard_loads_neither_fastapi_nor_jinja():
    code = (
        "import sys, monitor.web.access; sys.exit(bool({'fastapi', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
