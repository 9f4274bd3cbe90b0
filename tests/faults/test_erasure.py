"""What `forget` has erased does not come back, however it is sent or read again."""

import json
import os
import signal
import time

from monitor.store import erasure, tombstones
from scorers import Message
from tests.faults.ledger import dump, stored_count
from tests.support.interactions import agent_span, good, hex_id, spans, tool_span, unanswered
from tests.support.kafka import shared_broker
from tests.support.service import wait_for
from tests.support.stored import entry, put


def test_a_retry_or_a_late_turn_is_not_stored(serve, store_config):
    service = serve(store_config)
    records = [
        unanswered("a", "Wombats?", session_id="s"),
        {"input": "Quokkas?", "output": "", "session_id": "s"},
    ]
    trace = spans((0xAB, 1, None, agent_span("Numbats?", "")))
    service.send(*records)
    service.send_otlp(trace)
    service.wait_scored(3)
    assert [service.cli("forget", key).returncode for key in ("s", hex_id(0xAB))] == [0, 0]

    service.kill()
    service.start().send(*records, good("late", input="Dingos?", session_id="s"), good("other"))
    service.send_otlp(trace)
    service.result("other")
    service.http.post("/v1/feedback", json={"id": "a", "score": 0, "comment": "Bilbies!"})
    service.http.post("/v1/feedback", json={"session_id": "s", "score": 0, "comment": "Bilbies!"})
    service.wait_metric("not_scored_total", 4, reason="erased")
    assert service.http.get("/api/interactions/late").json()["reason"] == "erased"
    assert (stored_count(service), service.cases()) == (1, [])
    service.stop()
    everything = dump(service)
    assert not [w for w in (b"Wombat", b"Quokka", b"Numbat", b"Dingo", b"Bilbi") if w in everything]


def test_a_trace_that_is_not_scored_yet_is_erased(serve):
    service = serve()
    service.send_otlp(spans((1, 2, 1, tool_span("find", {"found": "Wombats"}))))
    assert service.cli("forget", "--trace", hex_id(1)).returncode == 0
    service.send_otlp(spans((1, 1, None, agent_span("What?", "Wombats."))))
    service.wait_metric("not_scored_total", 1, reason="erased")
    service.stop()
    assert b"Wombat" not in dump(service)


SEARCH_MEMORY = """
import gc, os, signal, sys

def search(*_):
    found, seen, left = set(), set(), [sys.modules, *gc.get_objects()]
    while left:
        if id(one := left.pop()) not in seen:
            seen.add(id(one))
            left += gc.get_referents(one) + (list(one) if type(one) is dict else [])
            if isinstance(one, str | bytes):
                text = (one.decode("latin-1") if isinstance(one, bytes) else one).lower()
                found |= {word for word in ("tabmow", "akkouq", "tabmun") if word[::-1] in text}
    with open(os.environ["FOUND"], "a") as file:
        print(sorted(word[::-1] for word in found), file=file)

if "serve" in sys.orig_argv:
    gc.freeze = lambda: None
    signal.signal(signal.SIGUSR1, search)
"""


def test_a_running_service_keeps_no_erased_text_in_memory(serve, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SEARCH_MEMORY)
    found = tmp_path / "found"
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", ".")])
    waits = {"grace_seconds": 0.1, "root_wait_seconds": 3}
    service = serve({"assembly": waits}, env={"PYTHONPATH": path, "FOUND": str(found)})

    def in_memory():
        found.write_text("")
        service.process.send_signal(signal.SIGUSR1)
        return wait_for(found.read_text).strip()

    def turn(name):
        call = {"name": "get_customer", "args": {"name": name}, "result": {"surname": name}}
        said = {"input": f"My name is Ana {name}.", "output": f"I found you, Ana {name}."}
        return good(name[0], session_id=f"s-{name[0]}", tool_calls=[call], **said)

    service.send(turn("Wombat"), turn("Quokka"))
    service.send_otlp(spans((1, 2, 1, tool_span("find", {"found": "Numbat"}))))
    service.wait_metric("not_scored_total", 1, reason="incomplete")
    service.result(service.send(good("later"))[0])
    assert "wombat" in in_memory()
    for key in ("s-W", hex_id(1)):
        service.cli("forget", key)
    # The other session's names are still needed to redact its next turn.
    wait_for(lambda: in_memory() == "['quokka']", 20, in_memory)


def test_a_topic_that_is_read_again_restores_nothing(serve):
    broker = shared_broker()
    topic = broker.fresh_topic("interactions")
    records = [good("a", session_id="s"), {"input": "Hi", "output": "Hello.", "session_id": "s"}]
    broker.produce(topic, [json.dumps(one).encode() for one in (*records, good("kept"))])
    service = serve({"kafka": broker.config(topic)})
    service.wait_scored(3)
    service.cli("forget", "--session", "s")
    service.stop()
    service.configure({"kafka": broker.config(topic) | {"group": f"{topic}-again"}})
    service.start().wait_metric("not_scored_total", 2, reason="erased")
    assert stored_count(service) == 1


def test_only_what_was_erased_is_turned_away(store):
    def arriving(**fields):
        return entry({}, **{"agent": "bot", "time": time.time()} | fields).result.interaction

    put(store, [entry({}, id="1", agent="bot", session_id="s")])
    erasure.forget(store, "s", None, "bot")
    tomorrow = time.time() + 86_400
    cases = [
        (arriving(id="1", time=tomorrow), True),
        (arriving(id="2", session_id="s"), True),
        (arriving(id="3", session_id="s", time=tomorrow, history=[Message("user", "Hi")]), True),
        (arriving(id="4", session_id="s", time=tomorrow), False),
        (arriving(id="1", session_id="s", agent="another"), False),
        (arriving(id="s"), False),
    ]
    with store.write() as conn:
        found = tombstones.turn_away(conn, [one for one, _ in cases], str)
        assert [at in found for at in range(len(cases))] == [erased for _, erased in cases]
        assert tombstones.turn_away(conn, [arriving(id="2", session_id="s", time=tomorrow)], str)
