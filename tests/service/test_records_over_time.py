"""Records without an id, and requests of very many records."""

import json
import time
from pathlib import Path

import pytest

from monitor.config.sections import RecordsConfig
from monitor.formats.records import RETRY_SECONDS
from monitor.ingest.inbox.reader import decode_entry
from monitor.ingest.inbox.segments import BodyKind, InboxEntry, Segment
from tests.support.interactions import good


def test_identical_records_are_a_retry_for_ten_minutes_and_then_a_new_one(serve, tmp_path):
    inbox = tmp_path / "data" / "inbox"
    inbox.mkdir(parents=True)
    start = (time.time() // RETRY_SECONDS - 10) * RETRY_SECONDS + 500
    body = json.dumps(good(None)).encode()
    after = (0, 50, 599, 601, 1100, 3000)
    Segment(inbox, 1).append([InboxEntry(BodyKind.INTERACTIONS, start + s, body) for s in after])
    service = serve(data=tmp_path / "data")
    service.wait_metric("not_scored_total", 3, reason="duplicate")
    assert service.metric("interactions_scored_total") == 3

    (first,), (retry,) = service.send(good(None)), service.send(good(None))
    assert first == retry == service.result(first)["id"]
    service.wait_metric("not_scored_total", 4, reason="duplicate")
    assert service.metric("interactions_scored_total") == 4


def test_the_id_that_another_replica_gave_a_retry_finds_its_first_try(serve, tmp_path):
    inbox = tmp_path / "data" / "inbox"
    inbox.mkdir(parents=True)
    boundary, body = time.time() // RETRY_SECONDS * RETRY_SECONDS, json.dumps(good(None)).encode()
    tries = [InboxEntry(BodyKind.INTERACTIONS, boundary + s, body) for s in (-1, 0)]
    Segment(inbox, 1).append(tries)
    first, retry = (next(decode_entry(one, RecordsConfig())).interaction.id for one in tries)
    service = serve(data=tmp_path / "data")
    service.wait_metric("not_scored_total", 1, reason="duplicate")
    assert service.result(retry, 5)["id"] == first != retry
    assert service.http.post("/v1/feedback", json={"id": retry, "score": 0}).json()["id"] == first
    assert "erased 1 interactions and 1 cases" in service.cli("forget", retry).stdout


@pytest.mark.slow
def test_a_request_of_100_000_records_is_scored_in_bounded_memory(serve):
    service = serve()
    lines = (json.dumps(good(f"r{number}")) for number in range(100_000))
    reply = service.http.post("/v1/interactions", content="\n".join(lines))
    assert reply.json()["accepted"] == 100_000
    service.wait_scored(100_000, seconds=300)
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    peak_mb = int(status.partition("VmHWM:")[2].split()[0]) // 1024
    print(f"peak: {peak_mb} MB")
    assert peak_mb < 250
