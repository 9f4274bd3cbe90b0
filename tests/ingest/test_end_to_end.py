"""Every recorded emitter gives its expected.json by every way in."""

import json

import pytest

from scorers.registry import DEFAULT_DIMENSIONS
from tests.ingest.recorded import (
    FILES,
    QUICK,
    WANTED,
    WITHOUT_CONTENT,
    assert_as_recorded,
    assert_served_as_recorded,
    requests,
)
from tests.support.kafka import shared_broker
from tests.support.prometheus import Prometheus
from tests.support.service import cli, json_lines


def assert_in_prometheus_and_exported(service):
    failed_runs = sum(run["error"] for run in WANTED)
    with Prometheus(service.folder / "prometheus", [f"127.0.0.1:{service.port}"]) as prometheus:
        means = prometheus.wait(
            "sum by (dimension) (agent_monitor_score_sum)"
            " / sum by (dimension) (agent_monitor_score_count)"
        )
    means = {labels["dimension"]: mean for labels, mean in means}
    assert means.keys() == {"overall", *DEFAULT_DIMENSIONS}
    assert means["answered"] == pytest.approx(1 - failed_runs / len(WANTED))
    out = service.folder / "failures.test.json"
    assert service.cli("cases", "export", "--status", "pending", "--out", out).returncode == 0
    assert ["harvested", "answered"] in [
        c["tags"] for c in json.loads(out.read_bytes())["eval_cases"]
    ]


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
    assert_in_prometheus_and_exported(service)


def test_through_the_broker(serve):
    broker = shared_broker()
    topics = {signal: broker.fresh_topic(signal, 3) for signal in ("traces", "logs")}
    for signal, topic in topics.items():
        broker.produce(topic, [body for body, its, _ in requests() if its == signal])
    service = serve({"assembly": QUICK, "kafka": broker.config(*topics.values())})
    assert_served_as_recorded(service)
    assert_in_prometheus_and_exported(service)
