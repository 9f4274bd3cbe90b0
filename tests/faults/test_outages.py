"""Kafka and PostgreSQL under kills and restarts."""

import random
import time

import pytest

from tests.faults.ledger import assert_stored_once, shuffled_requests, stored_count
from tests.faults.test_crashes import EVERY_CASE, KILLS, TRACES_PER_KILL, deliver
from tests.support.kafka import shared_broker
from tests.support.postgres import private_postgres
from tests.support.service import wait_for


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("kills", KILLS)
def test_kills_while_consuming_lose_and_repeat_nothing(serve, kills):
    rng, broker = random.Random(kills), shared_broker()
    topic = broker.fresh_topic("otlp_spans")
    bodies, expected = shuffled_requests(kills * TRACES_PER_KILL, seed=kills)
    service = serve(EVERY_CASE | {"kafka": broker.config(topic), "assembly": {"grace_seconds": 1}})
    share = -(-len(bodies) // kills)
    for start in range(0, len(bodies), share):
        broker.produce(topic, bodies[start : start + share])
        service.wait_metric("kafka_records_total", 1)
        time.sleep(rng.uniform(0, 1.2))
        service.kill()
        service.start()
    wait_for(lambda: stored_count(service) >= len(expected), 120)
    assert service.stop() == 0
    assert_stored_once(service, expected)


@pytest.mark.parametrize("away_seconds", [1, pytest.param(60, marks=pytest.mark.slow)])
def test_postgresql_away_and_back(serve, away_seconds):
    bodies, expected = shuffled_requests(510, seed=4)
    third = len(bodies) // 3
    with private_postgres() as server:
        config = {"store": {"url": server.fresh_database()}, "assembly": {"grace_seconds": 1}}
        service = serve(config)
        for body in bodies[:third]:
            deliver(service, body)
        service.wait_scored(1)
        server.stop()
        for body in bodies[third : 2 * third]:
            assert service.send_otlp(body).status_code == 200
        wait_for(lambda: "store is unavailable" in service.http.get("/readyz").text)
        assert service.http.get("/api/interactions/any").status_code == 503
        time.sleep(away_seconds)
        server.start()
        for body in bodies[2 * third :]:
            deliver(service, body)
        wait_for(lambda: stored_count(service) >= len(expected))
        wait_for(lambda: service.http.get("/readyz").status_code == 200)
        assert_stored_once(service, expected)
        assert server.url().split(":")[2].partition("@")[0] not in service.log

        server.stop()
        service.send({"id": "late", "input": "Still there?", "output": "Yes."})
        assert service.stop() == 0
        server.start()
        assert service.start().result("late")["passed"]
