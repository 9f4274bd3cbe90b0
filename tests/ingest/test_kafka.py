"""`serve` on a real broker: what it reads, and how it connects."""

import asyncio
import itertools
import json
import time

import pytest
from aiokafka import AIOKafkaProducer

from monitor.config import load_config
from monitor.errors import InputError
from monitor.ingest.kafka import Client
from tests.support.interactions import agent_span, good, hex_id, spans, tool_span
from tests.support.kafka import PASSWORD, USER, shared_broker
from tests.support.service import wait_for
from tests.traces.replay import RECORDINGS, expected


@pytest.fixture
def broker():
    return shared_broker()


def record(value):
    return json.dumps(value).encode()


def test_records_from_a_schema_registrys_serializers(broker, serve):
    topic, header = broker.fresh_topic("registry"), b"\0\0\0\0\7"
    broker.produce(
        topic,
        [header + b'{"id": "framed", "input": "Open?", "output": "Yes."}', header + b"\nOpen?"],
    )
    service = serve({"kafka": broker.config(topic)})
    service.wait_scored(1)
    assert service.result("framed")["interaction"]["output"] == "Yes."
    wait_for(lambda: "Avro" in service.log)


def test_every_codec_is_read_and_bad_records_are_passed_over(broker, serve):
    plain, pinned = broker.fresh_topic("plain"), broker.fresh_topic("pinned")
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        broker.produce(plain, [record(good(codec, output="Yes. " * 99))], compression_type=codec)
    same = record({"request": {"question": "Open?"}, "output": "Yes."})
    large = record(good("large", output="We are open. " * 80_000))
    broker.produce(plain, [same, b"not json, SECRET", {"value": None, "key": b"k"}, same, large])
    broker.produce(pinned, [spans((1, 1, None, agent_span("Open?", "Yes."))), record(good("no"))])
    kafka = broker.config(plain, {"name": pinned, "signal": "logs"}, "not-yet-created")
    service = serve({"kafka": kafka, "records": {"fields": {"input": "request.question"}}})

    wait_for(lambda: broker.committed(kafka["group"]) == {(plain, 0): 9, (pinned, 0): 2})
    assert service.metric("interactions_scored_total") == 7
    assert service.metric("not_scored_total") == 4
    assert service.metric("not_scored_total", reason="malformed") == 4
    assert service.metric("kafka_records_total", topic=plain) == 9
    assert service.metric("kafka_lag_records") == 0
    assert [service.result(codec)["id"] for codec in codecs] == codecs
    assert f"{plain}, partition 0, offset 5" in service.log
    assert "SECRET" not in service.log

    wait_for(lambda: "waiting for not-yet-created" in service.log)
    assert service.http.get("/readyz").status_code == 200


def test_an_open_trace_holds_its_offset_and_is_finished_after_a_restart(broker, serve):
    topic = broker.fresh_topic()
    whole = [spans((trace, 1, None, agent_span("Open?", "Yes."))) for trace in (1, 3)]
    tool, anonymous = spans((2, 2, 1, tool_span("hours", "9 to 5"))), record(good(None))
    broker.produce(topic, [whole[0], tool, whole[1], anonymous])
    kafka = broker.config(topic)
    service = serve({"kafka": kafka})
    service.wait_scored(3)
    assert service.stop() == 0
    assert broker.committed(kafka["group"]) == {(topic, 0): 1}
    assert "Traceback" not in service.log

    broker.produce(topic, [spans((2, 1, None, agent_span("Hours?", "9 to 5.")))])
    service.start()
    assert [c["name"] for c in service.result(hex_id(2))["interaction"]["tool_calls"]] == ["hours"]
    wait_for(lambda: broker.committed(kafka["group"]) == {(topic, 0): 5})
    assert service.metric("interactions_scored_total") == 1


def test_an_ordinary_trace_that_never_ends_does_not_hold_its_first_offset(broker, serve):
    topic = broker.fresh_topic()
    kafka = broker.config(topic)
    service = serve({"kafka": kafka, "assembly": {"grace_seconds": 0.3, "root_wait_seconds": 3}})
    numbers, uncommitted = itertools.count(2), []

    def has_moved_on():
        broker.produce(topic, [spans((1, next(numbers), 1, {"db.system": "postgresql"}))])
        uncommitted.append(service.metric("kafka_uncommitted_records"))
        return broker.committed(kafka["group"]).get((topic, 0))

    wait_for(has_moved_on)
    assert max(uncommitted) > 1


def test_records_that_expired_unread_are_reported(broker, serve):
    topic = broker.fresh_topic()
    kafka = broker.config(topic)
    broker.produce(topic, [record(good("read"))])
    service = serve({"kafka": kafka})
    wait_for(lambda: broker.committed(kafka["group"]) == {(topic, 0): 1})
    service.stop()
    broker.produce(topic, [record(good(key)) for key in "abc"])
    broker.expire(topic, 3)
    service.start().result("c")
    assert "deleted 2 records before they were read" in service.log


def test_spans_wait_for_a_log_topic_that_is_far_behind(broker, serve):
    scenario = "otel-openai-v2-logs/tools"
    span_topic, log_topic = broker.fresh_topic("spans", 2), broker.fresh_topic("logs", 2)
    start = int(time.time() - 3600) * 1000

    def stamped(bodies, first_ms, step_ms=0):
        return [
            {"value": body, "partition": 0, "timestamp_ms": first_ms + index * step_ms}
            for index, body in enumerate(bodies)
        ]

    def recorded(signal):
        return [path.read_bytes() for path in sorted((RECORDINGS / scenario).glob(f"*.{signal}.*"))]

    later = [spans((trace, 1, None, agent_span("Open?", "Yes."))) for trace in range(1, 101)]
    broker.produce(span_topic, stamped(recorded("traces"), start) + stamped(later, start, 1000))
    earlier = [record(good(f"early-{n}", ignored="x" * 400_000)) for n in range(30)]
    broker.produce(log_topic, stamped(earlier, start - 9000) + stamped(recorded("logs"), start))
    service = serve({"kafka": broker.config(span_topic, log_topic)})

    service.wait_scored(131)
    (want,) = expected(scenario)
    assert service.result(want["trace_id"])["interaction"]["output"] == want["output"]
    assert service.metric("not_scored_total") == 0


def test_a_late_topic_is_picked_up_and_aborted_records_are_not_read(broker, serve):
    kafka = broker.config()
    topic = kafka["topics"] = f"{kafka['group']}.late"
    service = serve({"kafka": kafka}, probe="/healthz")
    wait_for(lambda: f"waiting for {topic}" in service.http.get("/readyz").text)
    broker.create_topic(topic)

    async def transact():
        address = broker.address()
        async with AIOKafkaProducer(bootstrap_servers=address, transactional_id=topic) as producer:
            for key, end in [
                ("no", producer.abort_transaction),
                ("yes", producer.commit_transaction),
            ]:
                await producer.begin_transaction()
                await producer.send_and_wait(topic, record(good(key)))
                await end()

    asyncio.run(transact())
    wait_for(lambda: broker.committed(kafka["group"]) == {(topic, 0): 4})
    assert service.metric("interactions_scored_total") == 1
    assert service.result("yes")
    wait_for(lambda: service.http.get("/readyz").status_code == 200)


def secured(broker, listener, **settings):
    section = {"brokers": broker.address(listener), "security_protocol": listener}
    if listener.startswith("SASL"):
        section |= {"username": USER, "password": PASSWORD}
    if listener.endswith("SSL"):
        section["ca_file"] = str(broker.certificate)
    if listener == "SSL":
        section |= {"cert_file": str(broker.certificate), "key_file": str(broker.key)}
    return section | settings


def test_serve_reads_over_sasl_and_tls(broker, serve):
    topic = broker.fresh_topic()
    broker.produce(topic, [record(good("a"))])
    section = secured(broker, "SASL_SSL", security_protocol=None, sasl_mechanism="scram-sha-512")
    assert serve({"kafka": broker.config(topic, **section)}).result("a")["passed"]


def connect(section):
    """The topics that a consumer with these settings sees, or why it cannot connect."""
    client = Client(load_config(overrides={"kafka": section}))

    async def ask():
        consumer = client.consumer()
        try:
            await consumer.start()
            return await consumer.topics()
        except Exception as error:
            return client.explain(error)
        finally:
            await consumer.stop()

    return asyncio.run(ask())


@pytest.mark.parametrize(
    ("listener", "mechanism"),
    [("SSL", "PLAIN"), ("SASL_PLAINTEXT", "PLAIN"), ("SASL_PLAINTEXT", "SCRAM-SHA-256")],
)
def test_other_ways_to_connect(broker, listener, mechanism):
    topic = broker.fresh_topic()
    wait_for(lambda: topic in connect(secured(broker, listener, sasl_mechanism=mechanism)))


def test_a_refused_connection_says_why(broker):
    cause = connect(secured(broker, "SASL_SSL", password="not-this-one"))
    assert "Authentication failed" in cause
    assert "not-this-one" not in cause
    assert "certificate verify failed" in connect(secured(broker, "SASL_SSL", ca_file=None))


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"brokers": "kafka://a:9092"}, "host:port"),
        ({"brokers": "a:b"}, "host:port"),
        ({"topics": ["a", "a"]}, "twice"),
        ({"topics": ["a b"]}, "topics"),
        ({"username": "u"}, "needs username and password"),
        ({"username": "u", "password": "p", "security_protocol": "SSL"}, "go together"),
        ({"ca_file": "ca.pem", "security_protocol": "PLAINTEXT"}, "need security_protocol"),
        ({"ca_file": "absent.pem"}, "kafka.ca_file: No such file"),
        ({"cert_file": __file__}, "kafka.cert_file or key_file: not a usable"),
    ],
)
def test_a_bad_config_names_its_fault(section, cause):
    with pytest.raises(InputError, match=cause):
        Client(load_config(overrides={"kafka": section}))
