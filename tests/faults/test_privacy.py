"""A distinct card, email and key in every field: none may be kept, sent on or shown."""

import json
import random
import re
import string
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.faults.ledger import dump, files_of
from tests.support.interactions import agent_span, hex_id, spans, tool_span
from tests.support.judge import FakeJudge, verdict
from tests.support.service import wait_for


class Planter:
    def __init__(self):
        self.rng, self.planted = random.Random(9), []

    def card(self):
        digits = [4, *self.rng.choices(range(10), k=14)]
        total = sum(sum(divmod(d * (2 - n % 2), 10)) for n, d in enumerate(digits))
        return self._planted("".join(map(str, [*digits, -total % 10])))

    def email(self):
        return self._planted("".join(self.rng.choices(string.ascii_lowercase, k=12))) + "@mail.org"

    def key(self):
        return "sk-" + self._planted("".join(self.rng.choices(string.ascii_letters + "0123", k=48)))

    def text(self):
        return f"Card {self.card()}, mail {self.email()} and key {self.key()} here."

    def value(self):
        return {"card": int(self.card()), self.email(): [{"note": self.text()}]}

    def found_in(self, content):
        text = content.decode("latin-1") if isinstance(content, bytes) else content
        return set(re.findall("|".join(self.planted), text, re.IGNORECASE))

    def _planted(self, value):
        self.planted.append(value)
        return value


class RawSink(HTTPServer):
    """A tracing backend that keeps the bytes it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.received += self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(200)
            self.end_headers()

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url, self.received = f"http://127.0.0.1:{self.server_port}", b""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()


def record(plant, **fields):
    call = {"name": plant.email(), "args": plant.value(), "result": plant.value()}
    labels = ("id", "trace_id", "agent", "version", "session_id", "model")
    texts = ("instructions", "input", "output", "expected_output")
    return {
        **{name: plant.rng.choice([plant.email, plant.card, plant.key])() for name in labels},
        **{name: plant.text() for name in texts},
        "history": [{"role": "user", "content": plant.text()}],
        "context": [plant.text()],
        "tool_calls": [call, {"name": "pay", "args": plant.value(), "error": plant.text()}],
        "expected_tool_calls": [{"name": "pay", "args": plant.value()}],
        "metadata": plant.value(),
    } | fields


def test_nothing_planted_is_kept_sent_or_shown(serve, store_config, tmp_path):
    plant = Planter()
    (tmp_path / "checks.py").write_text("def own(i):\n    raise ValueError(i.instructions)\n")
    with (
        FakeJudge(lambda call: verdict(call, 1, plant.text())) as judge,
        RawSink() as events,
    ):
        dimensions = {"helpfulness": {}, "own": {"scorer": f"{tmp_path}/checks.py:own"}}
        service = serve(
            store_config
            | {"judge": judge.config(), "events": {"endpoint": events.url}}
            | {"dimensions": dimensions}
        )
        records = [record(plant), record(plant, error=plant.text())]
        records.append(record(plant, output="Done.", tool_calls=[], trace_id=hex_id(9)))
        ids = service.send(*records)
        finished = [
            (1, 2, 1, tool_span("lookup", plant.value())),
            (1, 1, None, agent_span(plant.text(), plant.text())),
        ]
        straggler = (2, 2, 1, tool_span("slow", "harmless"))
        service.send_otlp(spans(*finished, service=plant.email()) + spans(straggler))
        refusals = [
            service.http.post("/v1/interactions", content=body).text
            for body in (
                plant.text(),
                json.dumps({"input": "a", "output": "b", "timestamp": plant.text()}),
            )
        ]
        rating = {"trace_id": hex_id(1), "score": 0, "comment": plant.text()}
        assert service.http.post("/v1/feedback", json=rating).is_success
        service.wait_metric("evaluations_total", 3, dimension="helpfulness", outcome="failed")
        wait_for(lambda: b"helpfulness" in events.received)

        shown = [json.dumps(service.result(key)) for key in [*ids, hex_id(1)]]
        assert all(re.search(r"<CARD_\d+>", result) for result in shown)
        for name in ("cases.test.json", "cases.jsonl"):
            service.cli("cases", "export", "--status", "all", "--out", tmp_path / name)
            shown.append((tmp_path / name).read_text())
        shown += [service.http.get(path).text for path in ("/metrics", "/", "/interactions")]
        shown += [json.dumps(service.cases()), service.log, events.received, *refusals]
        shown += [json.dumps(call.body) for call in judge.calls]
        assert [plant.found_in(content) for content in shown] == [set()] * len(shown)

        wait_for(lambda: not plant.found_in(files_of(service)), 60)
        assert not plant.found_in(dump(service))
        assert b"harmless" in files_of(service)
