"""What the pages say about a running service, alone and as two replicas on PostgreSQL."""

import re
import sqlite3
import time
from contextlib import closing

from monitor.cases.harvest import FailedInteraction, make_case
from monitor.cases.review import corrected, decide
from monitor.config import load_config
from monitor.store import cases, size_limit
from monitor.store.decisions import Signature
from scorers import Score
from tests.support.site import TRACE, fill
from tests.support.stored import entry


def test_a_corrected_case_is_neither_evicted_nor_expired(store):
    config = load_config()

    def queue(question, **fields):
        run = entry({}, id=question, input=question, **fields).result.interaction
        with store.write() as conn:
            return cases.get(conn, make_case(conn, FailedInteraction(run, {"a": Score(0)}), 1))

    worked_on = corrected(queue("Where is it?"), config.redactor, "Here.", None)
    decide(store, config, [worked_on], "pending", Signature("reviewer"), bulk=False)
    queue("How much does that cost?", expected_output="It came with the interaction.")
    newest = queue("Cancel my order")
    with store.read() as conn:
        assert {case.id for case in cases.listing(conn)} == {worked_on.id, newest.id}
    list(size_limit.shrink(store, 1))
    with store.read() as conn:
        assert [case.id for case in cases.listing(conn)] == [worked_on.id]
    queue("Do you ship abroad?")
    with store.write() as conn:
        cases.expire(conn, time.time() + 60)
        assert [case.id for case in cases.listing(conn)] == [worked_on.id]


def test_an_id_that_waits_in_the_inbox_is_not_called_not_found(serve):
    service = serve({})
    with closing(sqlite3.connect(service.data / "store.db", timeout=30)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        service.send({"id": "waits", "input": "Hi", "output": "Hello"})
        span = {"traceId": TRACE, "spanId": "00f067aa0ba902b7", "name": "work"}
        request = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
        service.http.post("/v1/traces", json=request).raise_for_status()
        for key in ("waits", TRACE, TRACE.upper()):
            assert service.http.get(f"/api/interactions/{key}").json()["reason"] == "pending"
        assert "<h1>No result yet</h1>" in service.http.get("/interactions/waits").text
        for key in ("made-up", TRACE[::-1]):
            page = service.http.get(f"/interactions/{key}").text
            assert "<h1>Not found</h1>" in page and "No such interaction." in page
    service.result("waits")


def test_of_a_backlog_from_before_a_restart_the_look_up_knows_only_that_it_exists(serve):
    service = serve({})
    span = {"traceId": TRACE, "spanId": "1" * 16, "parentSpanId": "2" * 16, "name": "work"}
    request = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    service.http.post("/v1/traces", json=request).raise_for_status()
    service.kill()
    page = service.start().http.get("/interactions/made-up").text
    assert "<h1>Not found</h1>" in page and "so far, but a backlog" in page


def test_the_look_up_says_only_what_is_known_and_still_knows_it_after_a_restart(serve):
    service = serve({"sampling": {"rate": 0.000001}})
    service.send({"id": "sent", "input": "Hi", "output": "Hello"})
    service.wait_metric("not_scored_total", 1, reason="sampled_out")
    service.kill()
    service.start()
    assert service.http.get("/api/interactions/sent").json()["reason"] == "sampled_out"
    assert service.http.get("/api/interactions/made-up").json().get("reason") is None


def test_refused_senders_long_sessions_and_old_versions_are_told_truly(serve):
    service = serve({"auth": {"ingest_token": "ingest", "read_token": "read"}})
    assert service.http.post("/v1/traces").status_code == 401
    assert service.metric("ingest_requests_total", outcome="unauthorized") == 1
    assert "the ingest token is needed" in service.log

    history, turns = [], []
    for n in range(55):
        said = {"input": f"Question {n}", "output": f"Answer {n}"}
        turns.append({"id": f"t{n}", "session_id": "long", "history": history, **said})
        history = [*history, {"role": "user", "content": said["input"]}]
        history.append({"role": "assistant", "content": said["output"]})
    service.http.headers["Authorization"] = "Bearer ingest"
    fill(service, *turns[:2], *turns[3:], turns[2])
    ages = (("old", 3 * 86400), ("usual", 3000), ("old", 600), ("new", 600))
    run = {"agent": "versions", "input": "Hi", "output": "Hello"}
    fill(service, *(run | {"version": name, "timestamp": time.time() - age} for name, age in ages))

    service.http.headers["Authorization"] = "Bearer read"
    pages = [service.http.get(f"/api/sessions/long?cursor={at}").json() for at in (0, 50)]
    assert [turn["id"] for page in pages for turn in page["items"]] == [t["id"] for t in turns]
    names = re.findall(r"data-row>(.*?)<", service.http.get("/sessions/long?cursor=50").text)
    assert names == [f"Scored turn {n}" for n in range(51, 56)]
    overview = service.http.get("/?agent=versions&range=1h").text
    assert "<code>unauthorized</code>" in overview
    assert overview.count('class="release"') == overview.count('class="area"') > 0
