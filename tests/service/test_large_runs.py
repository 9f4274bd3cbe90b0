"""A large run is redacted beside the others, which do not wait for it."""

import json
import os
import shutil

import pytest

from tests.support.interactions import CARD, good
from tests.support.kafka import shared_broker
from tests.support.service import wait_for

GATED = """
import os, sys, time
if "serve" in sys.orig_argv:
    from monitor.results.privacy import Privacy
    redact = Privacy.redact

    def gated(self, raw):
        while raw.id == "large" and not os.path.exists(os.path.dirname(__file__) + "/go"):
            time.sleep(0.05)
        return redact(self, raw)

    Privacy.redact = gated
"""


REPORT = {"name": "get_report", "args": {}, "result": "line\n" * 80_000 + CARD}


@pytest.fixture
def gated(tmp_path):
    """An environment in which the run named `large` is not redacted until the file `go` exists."""
    (tmp_path / "sitecustomize.py").write_text(GATED)
    return {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", ".")])}


def test_others_are_stored_meanwhile_and_a_kill_loses_nothing(serve, gated, tmp_path):
    service = serve(env=gated)
    service.send(good("large", tool_calls=[REPORT]), good("first"))
    service.result("first", 15)
    service.result(service.send(good("second"))[0], 15)
    assert service.metric("interactions_scored_total") == 2
    service.kill()

    (tmp_path / "go").touch()
    stored = service.start().result("large")["interaction"]["tool_calls"][0]["result"]
    assert stored.startswith("line\n" * 80_000 + "<CARD_")
    wait_for(lambda: not list(service.data.glob("agent-queues/*/*")))


def test_a_short_turn_of_a_large_session_holds_up_no_other(serve, gated, tmp_path):
    service, result = serve(env=gated), "line\n" * 220_000 + "for Kowalczyk"
    service.send(good("first", session_id="s", tool_calls=[REPORT | {"result": result}]))
    service.result("first", 30)
    customer = REPORT | {"result": {"customer_name": "Zofia Kowalczyk"}}
    service.send(good("large", session_id="s", tool_calls=[customer]))
    service.result(service.send(good("other"))[0], 15)

    (tmp_path / "go").touch()
    service.result("large", 30)
    stored = service.result("first")["interaction"]["tool_calls"][0]["result"]
    assert stored.startswith("line\n" * 220_000 + "for <NAME_")


def test_kafka_keeps_it_until_it_is_stored_though_the_queue_is_lost(serve, gated, tmp_path):
    broker = shared_broker()
    topic = broker.fresh_topic()
    kafka = broker.config(topic)
    service = serve({"kafka": kafka}, env=gated)
    broker.produce(topic, [json.dumps(good("before")).encode()])
    service.result("before", 30)
    for one in (good("large", tool_calls=[REPORT]), good("after")):
        broker.produce(topic, [json.dumps(one).encode()])
    service.result("after", 15)
    wait_for(lambda: service.metric("kafka_records_total") == 3)
    assert service.metric("kafka_uncommitted_records") == 2
    assert service.metric("large_run_lag_seconds") > 0
    assert "a backlog has yet to be scored" in service.http.get("/api/interactions/large").text
    wait_for(lambda: broker.committed(kafka["group"]) == {(topic, 0): 1})
    service.kill()

    shutil.rmtree(service.data / "agent-queues")
    (tmp_path / "go").touch()
    service.start().result("large", 30)
    wait_for(lambda: broker.committed(kafka["group"]) == {(topic, 0): 3})
    assert service.metric("large_run_lag_seconds") == 0
