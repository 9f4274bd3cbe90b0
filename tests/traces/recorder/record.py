"""Records what real instrumentations emit, against a scripted model on loopback.

Install one emitter in an environment of its own, with `opentelemetry-sdk` and
`opentelemetry-exporter-otlp-proto-http`, and run `python tests/traces/recorder/record.py EMITTER`,
followed by scenarios if not all are wanted:

    mlflow-{openai,genai,langgraph}         mlflow-skinny openai langchain langchain-openai
    openlit-openai, openlit-langgraph       openlit openai langchain langchain-openai
    langsmith-openai, langsmith-langgraph   langsmith[otel] openai langchain langchain-openai
    llamaindex-openinference                llama-index-core llama-index-llms-openai
                                            openinference-instrumentation-llama-index
    llamaindex-otel                         the same, with llama-index-observability-otel
"""

import contextlib
import json
import os
import re
import shutil
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import emitters
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from scenarios import SCENARIOS, completion, expectation, response

received = []


class Endpoint(BaseHTTPRequestHandler):
    """The model and the OTLP receiver."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status, kind, reply = 200, "application/x-protobuf", b""
        if self.path.endswith("/chat/completions"):
            status, kind, reply = completion(json.loads(body))
        elif self.path.endswith("/responses"):
            status, kind, reply = response(json.loads(body))
        elif self.path == "/v1/traces":
            received.append(body)
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


def without_paths(request):
    """Drop stack traces and the host's details, which name paths of the recording machine."""
    for resource in request.resource_spans:
        spans = [span for scope in resource.scope_spans for span in scope.spans]
        for holder in (resource.resource, *spans, *(e for span in spans for e in span.events)):
            for pair in holder.attributes:
                if pair.value.HasField("string_value"):
                    hidden = re.search("stack_?trace|^host|^process", pair.key)
                    pair.value.string_value = "" if hidden else relative(pair.value.string_value)
        for span in spans:
            span.status.message = relative(span.status.message)
    return request


def relative(text):
    for prefix in (sys.prefix, sys.base_prefix, str(Path(__file__).parent)):
        text = text.replace(prefix, "/app")
    return text


def main(emitter, *only):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    os.environ.update(OPENAI_API_KEY="none", OTEL_SERVICE_NAME="library-desk", DO_NOT_TRACK="1")
    os.environ.update(OPENAI_BASE_URL=f"{url}/v1", OPENAI_API_BASE=f"{url}/v1")
    agent = getattr(emitters, emitter.replace("-", "_"))(url)
    # Turn content off through the environment, and name this scenario, to record it.
    hidden = {"no-content": SCENARIOS["tools"]} if "no-content" in only else {}
    for name, turns in (SCENARIOS | hidden).items():
        if name == "responses-api" and not emitter.endswith(("openai", "genai")):
            continue
        if name in agent.skips or (only and name not in only):
            continue
        received.clear()
        history = []
        for turn in turns:
            with (
                contextlib.suppress(Exception) if turn.answer is None else contextlib.nullcontext()
            ):
                agent.ask(turn, history, name)
            history += [("user", turn.question), ("assistant", turn.answer)]
            time.sleep(0.3)
            agent.flush()
        folder = Path(__file__).parents[1] / "recordings" / emitter / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        merged = without_paths(ExportTraceServiceRequest.FromString(b"".join(received)))
        (folder / "001.traces.pb").write_bytes(merged.SerializeToString())
        spans = [s for r in merged.resource_spans for scope in r.scope_spans for s in scope.spans]
        spans.sort(key=lambda span: span.start_time_unix_nano)
        trace_ids = list(dict.fromkeys(span.trace_id.hex() for span in spans))
        if len(trace_ids) != len(turns):
            print(f"{emitter}/{name}: {len(trace_ids)} traces for {len(turns)} turns")
        wanted = [expectation(*pair, agent) for pair in zip(turns, trace_ids, strict=False)]
        document = {"emitter": agent.versions, "interactions": wanted}
        (folder / "expected.json").write_text(json.dumps(document, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
