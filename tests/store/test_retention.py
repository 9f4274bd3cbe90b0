"""Retention, `forget`, `backup` and odd values, through the running service on both databases."""

import json
import time
from datetime import datetime

from benchmarks import workload
from monitor.config.sections import RetentionConfig
from monitor.store import retention, series
from tests.faults.ledger import dump, opened, stored_count
from tests.support.interactions import agent_span, good, hex_id, leaking, spans, unanswered
from tests.support.service import wait_for

INSTANT = 1e-9


def sweep(service, **limits):
    with opened(service) as store:
        list(retention.apply(store, RetentionConfig(**limits)))


def status_of(service, key):
    return service.http.get(f"/api/interactions/{key}").status_code


def test_text_goes_first_then_scores_and_never_an_accepted_case(serve, store_config):
    service = serve(store_config)
    service.send(leaking("leak", timestamp="2019-05-01T00:00:00Z"), unanswered("empty"))
    service.wait_scored(2)
    service.cli("cases", "accept", service.cases()[0]["id"])
    sweep(service)
    assert service.result("leak")["scores"]["pii"]["evidence"]
    assert len(service.cases()) == 2

    sweep(service, text_days=INSTANT)
    bare = service.result("leak")
    assert (bare["interaction"]["output"], bare["scores"]["pii"]["evidence"]) == (None, [])
    assert bare["failed_dimensions"] == ["pii"]

    sweep(service, score_days=INSTANT, pending_case_days=INSTANT, max_mb=INSTANT)
    assert status_of(service, "leak") == 404
    [kept] = service.cases()
    assert (kept["status"], kept["interaction"]["input"]) == ("accepted", "Are you open?")


def test_the_largest_agents_results_go_when_the_store_is_too_large(serve, store_config):
    service = serve(store_config)
    service.result(service.send(good("oldest", timestamp=time.time() - 30 * 86_400))[0])
    for body in workload.requests(1700, 1, "genai"):
        service.send_otlp(body)
    service.wait_scored(1701)
    service.result(service.send(good("newest"))[0])
    sweep(service, max_mb=2)
    assert 100 < stored_count(service) < 1500
    assert (status_of(service, "oldest"), status_of(service, "newest")) == (200, 200)
    with opened(service) as store, store.read() as conn:
        by_minute, by_hour = (
            sum(row.scored for row in conn.execute(table.select()) if row.dimension == "overall")
            for table in (series.by_minute, series.by_hour)
        )
    assert (by_minute, by_hour) == (1701, 1702)


def test_the_service_applies_retention_by_itself(serve):
    service = serve({"retention": {"text_days": INSTANT}})
    service.send(leaking("leak"))
    wait_for(lambda: not service.result("leak")["text_kept"])


def test_passing_text_is_kept_up_to_a_rate_and_failing_text_always(serve):
    service = serve({"privacy": {"passing_texts_per_minute": 2}})
    ids = service.send(*map(good, "abcd"), good("e", agent="other"), unanswered("f"))
    assert [service.result(key)["text_kept"] for key in ids] == [1, 1, 0, 0, 1, 1]


def test_forget_erases_a_session_or_a_trace_everywhere(serve, store_config):
    service = serve(store_config)
    session = "ann@example.org"
    service.send(
        good("a", session_id=session, input="Wombats?"),
        unanswered("b", "Quokkas?", session_id=session),
        unanswered("c", "Kept?", session_id="bob@example.org"),
    )
    service.send_otlp(spans((0xAB, 1, None, agent_span("Numbats?", "I can't help with that."))))
    service.wait_scored(4)
    service.http.post(
        "/v1/feedback", json={"trace_id": hex_id(0xAB), "score": 0, "comment": "Dingo"}
    )
    assert service.http.post("/api/batches", json={"strategy": "uniform", "size": 4}).is_success
    service.cli("cases", "accept", "--all")
    assert "2 interactions and 1 cases" in service.cli("forget", "--session", session).stdout
    assert "1 interactions" in service.cli("forget", hex_id(0xAB).upper()).stdout
    wait_for(lambda: service.cli("forget", session).returncode == 2, 30, "the inbox to drop it")
    assert [status_of(service, key) for key in ("a", "b", hex_id(0xAB), "c")] == [404] * 3 + [200]
    service.stop()
    everything = dump(service)
    assert b"Kept?" in everything
    assert not [word for word in (b"Wombat", b"Quokka", b"Numbat", b"Dingo") if word in everything]


def test_a_backup_of_a_running_store_restores_whole(serve, tmp_path):
    service = serve()
    service.send(leaking("leak", session_id="ann@example.org"))
    before = service.result("leak"), service.cases()
    for body in workload.requests(1700, 1, "genai", failure_rate=0):
        service.send_otlp(body)
    assert service.cli("backup", "--out", tmp_path / "copy").returncode == 0
    assert service.cli("backup", "--out", tmp_path / "copy").returncode == 2
    restored = serve(data=tmp_path / "copy")
    assert (restored.result("leak"), restored.cases()) == before
    with opened(restored) as store, store.read() as conn:
        rows = conn.execute(series.by_minute.select()).all()
    assert sum(row.scored for row in rows if row.dimension == "overall") == stored_count(restored)
    assert restored.cli("forget", "ann@example.org").returncode == 0


def test_odd_values_are_stored_and_read_back(serve, store_config):
    service = serve(store_config)
    nul = {name: f"{name}\0x" for name in ("agent", "version", "model", "session_id")}
    long_id = "".join(f"{n * 7919:x}" for n in range(100))
    lines = [
        unanswered("nul\0", "What\0now?", **nul, metadata={"\0": 2**80}),
        good("emoji", output="Booked \ud83d"),
        good("zero", timestamp=0),
        good("future", timestamp="2999-01-01T00:00:00Z"),
        good(long_id + "a"),
        good(long_id + "b"),
    ]
    reply = service.http.post("/v1/interactions", content="\n".join(map(json.dumps, lines)))
    assert reply.status_code == 200, reply.text
    service.wait_scored(6)
    assert service.result("nul%00")["interaction"]["input"] == "What\0now?"
    assert service.result("emoji")["interaction"]["output"] == "Booked \ufffd"
    assert service.result(long_id + "a")["id"] != service.result(long_id + "b")["id"]
    for key in ("zero", "future"):
        stamp = datetime.fromisoformat(service.result(key)["interaction"]["timestamp"])
        assert abs(stamp.timestamp() - time.time()) < 600
    assert service.cli("cases", "show", service.cases()[0]["id"]).returncode == 0


def test_a_name_in_an_early_comment_leaves_the_log_too(serve):
    service = serve()
    service.http.post("/v1/feedback", json={"id": "a", "score": 0, "comment": "Moyo is cross"})
    service.send(good("a") | {"input": "My name is Tendai Moyo."})
    assert "Moyo" not in service.result("a")["scores"]["feedback"]["evidence"][0]
    files = list(service.data.glob("store.db*"))
    wait_for(lambda: not any(b"Moyo" in file.read_bytes() for file in files), 90)
