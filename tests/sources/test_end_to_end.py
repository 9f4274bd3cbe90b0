"""Every recorded emitter gives its expected.json by every way in."""

from tests.sources.recorded import (
    FILES,
    QUICK,
    WANTED,
    WITHOUT_CONTENT,
    assert_as_recorded,
    assert_served_as_recorded,
    requests,
)
from tests.support.kafka import shared_broker
from tests.support.service import cli, json_lines


def test_through_score():
    done = cli("score", *reversed(FILES), "--format", "jsonl")
    results = json_lines(done.stdout)
    assert (done.returncode, len(results)) == (0, len(WANTED))
    assert_as_recorded({result["interaction"]["trace_id"]: result for result in results}.get)
    assert f"not scored: {WITHOUT_CONTENT} no_content" in done.stderr


def test_through_otlp(serve):
    service = serve({"assembly": QUICK})
    for request in requests():
        assert service.send_otlp(*request).status_code == 200
    assert_served_as_recorded(service)


def test_through_the_broker(serve):
    broker = shared_broker()
    topics = {signal: broker.fresh_topic(signal, 3) for signal in ("traces", "logs")}
    for signal, topic in topics.items():
        broker.produce(topic, [body for body, its, _ in requests() if its == signal])
    assert_served_as_recorded(serve({"assembly": QUICK, "kafka": broker.config(*topics.values())}))
