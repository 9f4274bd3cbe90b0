"""The shipped configs in the real Collector that scripts/services-collector builds."""

import json
import os
import re
import subprocess
from contextlib import contextmanager

import httpx
import pytest
import yaml

from tests.ingest.recorded import (
    QUICK,
    WANTED,
    assert_as_recorded,
    assert_served_as_recorded,
    requests,
)
from tests.support.interactions import agent_span, hex_id, spans
from tests.support.kafka import shared_broker
from tests.support.needs import ROOT, TOOLS, missing
from tests.support.postgres import fresh_database
from tests.support.service import cli, free_port, json_lines, wait_for

pytestmark = pytest.mark.slow

COLLECTOR = TOOLS / "collector/otelcol"


@contextmanager
def collector(name, changes=None, **variables):
    """Runs deploy/`name` with `changes` merged over it, and sends it every recording."""
    if not COLLECTOR.exists():
        missing("the Collector is not built: run scripts/services-collector")
    port = free_port()
    variables |= {"OTLP_HTTP_PORT": str(port), "OTLP_GRPC_PORT": str(free_port())}
    configs = [f"--config={ROOT / 'deploy' / name}", f"--config=yaml:{json.dumps(changes or {})}"]
    process = subprocess.Popen([COLLECTOR, *configs], env=os.environ | variables)

    def send(body, signal="traces", media_type="application/x-protobuf"):
        assert process.poll() is None
        try:
            reply = http.post(f"/v1/{signal}", content=body, headers={"Content-Type": media_type})
        except httpx.ConnectError:
            return False
        return reply.raise_for_status()

    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http:
            wait_for(lambda: send(b""))
            for request in requests():
                send(*request)
            yield send
    finally:
        process.terminate()
        process.wait(60)


def exporting_to(exporters):
    pipeline = {"exporters": list(exporters)}
    return {
        "exporters": exporters,
        "service": {"pipelines": {"traces": pipeline, "logs": pipeline}},
    }


def test_in_front_of_otlp_over_http(serve):
    service = serve({"assembly": QUICK, "auth": {"ingest_token": "send", "read_token": "read"}})
    service.http.headers["Authorization"] = "Bearer read"
    with collector("collector-otlp.yaml", MONITOR_URL=service.url, MONITOR_TOKEN="send"):
        assert_served_as_recorded(service)


def test_in_front_of_otlp_over_grpc(serve):
    service = serve({"assembly": QUICK}, grpc=True)
    exporter = {"endpoint": f"127.0.0.1:{service.grpc_port}", "tls": {"insecure": True}}
    changes = exporting_to({"otlp_grpc": exporter})
    with collector("collector-otlp.yaml", changes, MONITOR_URL=service.url):
        assert_served_as_recorded(service)


@pytest.mark.parametrize("encoding", ["otlp_proto", "otlp_json"])
def test_in_front_of_kafka_and_two_replicas(serve, encoding):
    broker = shared_broker()
    topics = [broker.fresh_topic(name, 4) for name in ("spans", "logs")]
    kafka = broker.config(*topics)
    config = {"assembly": QUICK, "kafka": kafka, "store": {"url": fresh_database()}}
    replicas = [serve(config), serve(config)]
    wait_for(lambda: all(r.http.get("/metrics").text.count("lag_records{") == 4 for r in replicas))
    changes = {
        "exporters": {"kafka": {"traces": {"encoding": encoding}, "logs": {"encoding": encoding}}}
    }
    variables = {"KAFKA_SPANS_TOPIC": topics[0], "KAFKA_LOGS_TOPIC": topics[1]}
    with collector("collector.yaml", changes, KAFKA_BROKERS=broker.address(), **variables) as send:
        send(spans((1, 1, None, agent_span("Open? " * 200_000, "Yes."))))
        assert_as_recorded(replicas[0].result)
        assert replicas[0].result(hex_id(1))["passed"]
    wait_for(
        lambda: sum(r.metric("interactions_scored_total") for r in replicas) == len(WANTED) + 1
    )
    assert all(replica.metric("interactions_scored_total") for replica in replicas)
    assert not any("partition_traces_by_id" in replica.log for replica in replicas)


def test_the_manuals_load_balancer_keeps_each_trace_on_one_replica(serve):
    auth = {"ingest_token": "send", "read_token": "read"}
    config = {"assembly": QUICK, "auth": auth, "store": {"url": fresh_database()}}
    replicas = [serve(config, grpc=True), serve(config, grpc=True)]
    replicas[0].http.headers["Authorization"] = "Bearer read"
    manual = (ROOT / "docs/deployment.md").read_text()
    example = yaml.safe_load(re.search(r"^processors:\n[^`]+", manual, re.MULTILINE)[0])
    addresses = [f"127.0.0.1:{replica.grpc_port}" for replica in replicas]
    example["exporters"]["load_balancing"]["resolver"] = {"static": {"hostnames": addresses}}
    variables = {"MONITOR_URL": replicas[0].url, "MONITOR_TOKEN": "send"}
    with collector("collector-otlp.yaml", example, **variables):
        assert_as_recorded(replicas[0].result)
    wait_for(lambda: sum(r.metric("interactions_scored_total") for r in replicas) == len(WANTED))
    assert all(replica.metric("interactions_scored_total") for replica in replicas)


def test_the_file_exporter_in_each_of_its_forms(tmp_path):
    exporters = {
        f"file/{form}-{packing}": {"path": str(tmp_path / f"{form}-{packing}"), "format": form}
        | ({"compression": packing} if packing else {})
        for form in ("json", "proto")
        for packing in ("", "zstd")
    }
    with collector("collector.yaml", exporting_to(exporters)):
        pass
    for exporter in exporters.values():
        done = cli("score", exporter["path"], "--format", "jsonl")
        results = {result["interaction"]["trace_id"]: result for result in json_lines(done.stdout)}
        assert (done.returncode, len(results)) == (0, len(WANTED)), done.stderr
        assert_as_recorded(results.get)
