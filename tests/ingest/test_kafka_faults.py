"""Replicas that come and go, and a broker or a store that does."""

import json

import psycopg
import pytest

from benchmarks import workload
from tests.support.interactions import agent_span, good, hex_id, spans, tool_span
from tests.support.kafka import private_broker, shared_broker
from tests.support.postgres import fresh_database, private_postgres
from tests.support.service import wait_for


def half(trace, is_root):
    if is_root:
        return spans((trace, 1, None, agent_span("Hours?", "9 to 5.")))
    return spans((trace, 2, 1, tool_span("hours", "9 to 5")))


def halves(traces, is_root):
    return [{"key": hex_id(trace).encode(), "value": half(trace, is_root)} for trace in traces]


def records(*keys, **fields):
    return [json.dumps(good(key, **fields)).encode() for key in keys]


def partitions_held(service):
    return service.http.get("/metrics").text.count("\nagent_monitor_kafka_lag_records{")


def ready(service):
    return service.http.get("/readyz").status_code == 200


def test_replicas_that_join_and_are_killed_store_every_run_exactly_once(serve):
    broker, url = shared_broker(), fresh_database()
    topic = broker.fresh_topic("spans", 4)
    config = {"kafka": broker.config(topic, session_timeout_seconds=4), "store": {"url": url}}
    waves = [range(first, first + 200) for first in range(1, 801, 200)]

    def send(roots, tools):
        """Each wave's tool calls lie before records that are stored while it is still open."""
        broker.produce(topic, halves(tools, False) + halves(roots, True))

    send([], waves[0])
    send(waves[0], waves[1])
    first = serve(config)
    first.wait_scored(200)
    second = serve(config)
    wait_for(lambda: partitions_held(first) == partitions_held(second) == 2)
    send(waves[1], waves[2])
    wait_for(lambda: sum(s.metric("interactions_scored_total") for s in (first, second)) >= 400)
    assert sum(s.metric("interactions_scored_total") for s in (first, second)) == 400
    before = first.metric("kafka_records_total")
    send(waves[2], waves[3])
    first.wait_metric("kafka_records_total", before + 1)
    first.kill()
    send(waves[3], [])

    wait_for(lambda: sum(broker.committed(config["kafka"]["group"]).values()) == 1600)
    with psycopg.connect(url) as database:
        stored = database.execute("SELECT count(*), count(DISTINCT left(id, 32)) FROM results")
        assert stored.fetchone() == (800, 800)
        summed = database.execute(
            "SELECT sum(scored) FROM rollups WHERE dimension = 'tool_success'"
        )
        assert summed.fetchone() == (800,)  # so each has its tool call, and was counted once
    assert second.metric("not_scored_total") == second.metric(
        "not_scored_total", reason="duplicate"
    )


def test_unkeyed_traces_are_scored_if_whole_and_else_counted_with_the_remedy(serve):
    broker = shared_broker()
    topic = broker.fresh_topic("spans", 2)
    assembly = {"grace_seconds": 0.3, "missing_wait_seconds": 1, "root_wait_seconds": 1}
    kafka = broker.config(topic, broker.fresh_topic("logs", 4), session_timeout_seconds=4)
    config = {"kafka": kafka, "assembly": assembly}
    replicas = [serve(config), serve(config)]
    wait_for(lambda: [partitions_held(replica) for replica in replicas] == [3, 3])
    broker.produce(topic, [{"value": half(1, bool(part)), "partition": part} for part in (0, 1)])
    for replica in replicas:
        replica.wait_metric("not_scored_total", 1, reason="incomplete")
        assert replica.metric("interactions_scored_total") == 0
        assert "partition_traces_by_id" in replica.log
        assert "as many partitions each" in replica.log
        replica.wait_metric("split_traces_total", 1)

    bodies = list(workload.requests(60, 1, workload.DIALECTS[0]))
    broker.produce(
        topic, [{"value": body, "partition": part} for body in bodies for part in (0, 1)]
    )
    for replica in replicas:
        replica.wait_scored(60)
        assert replica.metric("split_traces_total") == 1


@pytest.mark.slow
def test_a_broker_that_is_down_at_the_start_and_then_restarts(serve, tmp_path):
    with private_broker(tmp_path / "broker") as broker:
        service = serve({"kafka": broker.config("logs")}, probe="/healthz")
        wait_for(lambda: broker.address() in service.http.get("/readyz").text)
        service.result(*service.send(good("over-http")))
        broker.start().create_topic("logs")
        tool, root = half(1, False), half(1, True)
        broker.produce("logs", [tool, *records("before")])
        service.result("before")
        wait_for(lambda: ready(service))

        broker.stop()
        wait_for(lambda: not ready(service))
        broker.start().produce("logs", [root, *records("after")])
        assert len(service.result(hex_id(1))["interaction"]["tool_calls"]) == 1
        service.wait_scored(4)
        wait_for(lambda: ready(service))
        assert service.metric("interactions_scored_total") == 4

        broker.stop()
        assert service.stop() == 0
        assert "Traceback" not in service.log


def test_while_the_store_is_away_nothing_is_committed_and_the_lag_shows(serve):
    broker = shared_broker()
    topic = broker.fresh_topic()
    kafka = broker.config(topic, session_timeout_seconds=4)
    with private_postgres() as database:
        service = serve({"kafka": kafka, "store": {"url": database.fresh_database()}})
        broker.produce(topic, records("first"))
        wait_for(lambda: broker.committed(kafka["group"]) == {(topic, 0): 1})
        database.stop()
        broker.produce(topic, records("second"))
        wait_for(lambda: not ready(service))
        broker.produce(topic, records(*range(100), ignored="x" * 200_000))
        service.wait_metric("kafka_lag_records", 100)
        assert broker.committed(kafka["group"]) == {(topic, 0): 1}
        database.start()
        service.wait_scored(102)
        assert service.log.count("kafka: reading") == 1
