"""kill -9, torn files, a full disk and overload, against the real process."""

import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.faults.ledger import assert_stored_once, shuffled_requests, stored_count
from tests.support.interactions import good
from tests.support.needs import missing
from tests.support.service import wait_for

KILLS = [pytest.param(5, id="quick"), pytest.param(50, id="fifty", marks=pytest.mark.slow)]
TRACES_PER_KILL = 340
EVERY_CASE = {"cases": {"max_pending": 100_000}}  # a dropped case would take its count with it


def deliver(service, body):
    """As an exporter would: again and again until it is acknowledged."""

    def attempt():
        try:
            return service.send_otlp(body).status_code == 200
        except httpx.TransportError:
            return False

    wait_for(attempt, 120)


@pytest.mark.timeout(900)
@pytest.mark.parametrize("kills", KILLS)
def test_kills_under_load_lose_and_repeat_nothing(serve, kills):
    rng = random.Random(kills)
    bodies, expected = shuffled_requests(kills * TRACES_PER_KILL, seed=kills)
    service = serve(EVERY_CASE | {"assembly": {"grace_seconds": 2}})
    share = -(-len(bodies) // kills)
    with ThreadPoolExecutor(1) as sender:
        for start in range(0, len(bodies), share):
            sending = []
            for body in bodies[start : start + share]:
                sending.append(sender.submit(deliver, service, body))
                sender.submit(time.sleep, 0.05)
            time.sleep(rng.uniform(0, 1.2))
            service.kill()
            service.start()
            for sent in sending:
                sent.result()
    wait_for(lambda: stored_count(service) >= len(expected), 120)
    assert service.stop() == 0
    assert_stored_once(service, expected)


def test_a_torn_request_harms_no_other(serve):
    service = serve({"assembly": {"grace_seconds": 3600}})
    bodies, expected = shuffled_requests(85, seed=1)
    for body in bodies:
        deliver(service, body)
    service.kill()
    last = max((service.data / "inbox").glob("*.requests"))
    last.write_bytes(last.read_bytes() + last.read_bytes()[:500])
    service.configure({})
    service.start().wait_scored(85)
    assert "torn request" in service.log
    assert_stored_once(service, expected)


POISON = """
import os, scorers.answered as module
real = module.Answered.__call__
module.Answered.__call__ = lambda self, i: os.abort() if i.id == "poison" else real(self, i)
"""


def test_an_interaction_that_always_crashes_scoring_is_set_aside(serve, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(POISON)
    service = serve(env={"PYTHONPATH": str(tmp_path)})
    service.send(good("before"), good("poison"), good("after"))
    for _ in range(2):
        assert service.process.wait(60) != 0
        service.launch()
    assert service.process.wait(60) != 0
    service.start()
    assert service.result("poison")["scores"]["pii"]["outcome"] == "error"
    assert service.result("before")["overall"] == service.result("after")["overall"] == 1
    assert service.metric("set_aside_total") == 1


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk]
    if os.geteuid() != 0 or subprocess.run(mount, check=False).returncode:
        missing("mounting a small tmpfs needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_refused_explained_and_recovered_from(small_disk, serve):
    service = serve({"assembly": {"grace_seconds": 2}}, data=small_disk / "data")
    bodies, expected = shuffled_requests(340, seed=2)
    half = len(bodies) // 2
    for body in bodies[:half]:
        deliver(service, body)
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(41 * 2**20))
    refused = service.send_otlp(bodies[half])
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    wait_for(lambda: "store" in service.http.get("/readyz").json().get("problems", {}))
    assert "full" in service.http.get("/readyz").text
    assert service.http.get("/healthz").status_code == 200

    (small_disk / "filler").unlink()
    wait_for(lambda: service.http.get("/readyz").status_code == 200)
    for body in bodies[half:]:
        deliver(service, body)
    service.wait_scored(340)
    assert_stored_once(service, expected)


def test_overload_is_refused_with_retry_after_and_loses_nothing(serve):
    service = serve({"inbox": {"max_mb": 1}, "assembly": {"grace_seconds": 2}})
    bodies, expected = shuffled_requests(1700, seed=3, spread=1)
    refusals = []

    def send(body):
        while (reply := service.send_otlp(body)).status_code != 200:
            refusals.append((reply.status_code, reply.headers["Retry-After"]))
            time.sleep(0.05)

    with ThreadPoolExecutor(8) as senders:
        list(senders.map(send, bodies))
    service.wait_scored(1700)
    assert set(refusals) == {(503, "1")}
    assert_stored_once(service, expected)
