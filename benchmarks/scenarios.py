"""Traces per CPU-second through each interface and on each kind of input.

    python -m benchmarks.scenarios [--traces N] [NAME ...]

CPU is that of the service's whole process tree, from the first request until every result is
stored. Senders, the broker and PostgreSQL are not counted.
"""

import argparse
import gzip
import resource
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
import yaml

from benchmarks import real_traffic, shapes, workload
from benchmarks.processes import Tree
from tests.support.kafka import shared_broker
from tests.support.postgres import fresh_database
from tests.support.service import COMMAND, Service


@contextmanager
def running(config=None):
    """A service on default settings but for `config`, and its process tree."""
    with TemporaryDirectory() as folder:
        service = Service(Path(folder), grpc=True)
        service.config_path.write_text(yaml.safe_dump(config or {}))
        service.start()
        try:
            yield service, Tree(service.process.pid)
        finally:
            service.kill()


def finished(service):
    """Traces that have reached their end, scored or not."""
    ends = ("agent_monitor_interactions_scored_total", "agent_monitor_not_scored_total")
    lines = service.http.get("/metrics").text.split("\n")
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(ends))


def post(service, body, signal="traces", **options):
    while (reply := service.send_otlp(body, signal, **options)).status_code == 503:
        time.sleep(int(reply.headers["Retry-After"]))
    assert reply.status_code == 200, reply.text


def timed(service, tree, traces, send, pause=0.5):
    """The figures for sending `traces` more and waiting for them."""
    goal = finished(service) + traces
    cpu, began = tree.cpu(), time.monotonic()
    send()
    while finished(service) < goal:
        assert time.monotonic() - began < 1800, service.log
        time.sleep(pause)
    cpu = tree.cpu() - cpu
    assert not service.metric("not_scored_total", reason="malformed"), service.log
    return {"per_cpu_s": traces / cpu, "peak_mb": tree.peak_mb}


def over_http(bodies, traces, config=None, before=(), pause=0.5, **options):
    bodies = list(bodies)
    with running(config) as (service, tree):
        for body in before:
            post(service, body)
        settled = None
        while before and settled != (settled := finished(service)):
            time.sleep(3)
        return timed(
            service, tree, traces, lambda: [post(service, b, **options) for b in bodies], pause
        )


def plain(traces, seed=1, dialect="openinference", failure_rate=0.05):
    return workload.requests(traces, seed, dialect, failure_rate)


def replayed(runs):
    return over_http(real_traffic.requests(runs), len(runs), pause=2)


def with_sessions_closed(runs):
    """Closing a session is work too, which by default comes long after its turns."""
    bodies, sessions = real_traffic.requests(runs), {r.get("session_id") or r["id"] for r in runs}
    with running({"sessions": {"idle_seconds": 8}}) as (service, tree):
        cpu = tree.cpu()
        for body in bodies:
            post(service, body)
        while service.metric("evaluations_total", dimension="progress") < len(sessions):
            time.sleep(4)
        return {"per_cpu_s": len(runs) / (tree.cpu() - cpu), "peak_mb": tree.peak_mb}


def over_grpc(traces):
    bodies = list(plain(traces))
    with running() as (service, tree), grpc.insecure_channel(f"127.0.0.1:{service.grpc_port}") as c:
        export = c.unary_unary("/opentelemetry.proto.collector.trace.v1.TraceService/Export")

        def send():
            for body in bodies:
                while (refusal := export.future(body).exception()) is not None:
                    assert refusal.code() == grpc.StatusCode.UNAVAILABLE
                    time.sleep(1)

        return timed(service, tree, traces, send)


def from_kafka(traces):
    broker, bodies = shared_broker(), list(plain(traces))
    topic = broker.fresh_topic("otlp_spans", 4)
    with running({"kafka": broker.config(topic)}) as (service, tree):
        time.sleep(3)
        return timed(service, tree, traces, lambda: broker.produce(topic, bodies))


def through_score(traces):
    """The whole command, its start included."""
    with TemporaryDirectory() as folder:
        for number, body in enumerate(plain(traces)):
            Path(folder, f"{number:05}.traces.pb").write_bytes(body)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [*COMMAND, "score", folder, "--format", "jsonl"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            tree = Tree(run.pid)
            assert sum(1 for _ in run.stdout) == traces
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return {"per_cpu_s": traces / cpu, "peak_mb": tree.peak_mb}


def recorded_dialects(traces):
    with running() as (service, tree):
        for signal, body in shapes.recordings(1, seed=0):
            post(service, body, signal)
        time.sleep(35)  # past the wait for content that some recordings lack on purpose
        each = int(finished(service))
        copies = max(traces // each, 1)
        pairs = list(shapes.recordings(copies, seed=1))
        return timed(
            service, tree, copies * each, lambda: [post(service, b, s) for s, b in pairs], 2
        )


SCENARIOS = {
    "real-runs": lambda _: replayed(real_traffic.public_runs()),
    "real-sessions-closed": lambda _: with_sessions_closed(real_traffic.public_runs()),
    "real-mix": lambda _: replayed(real_traffic.mixed_runs()),
    "coding-runs": lambda n: replayed(real_traffic.coding_runs(n // 20)),
    "http": lambda n: over_http(plain(n), n),
    "http-genai": lambda n: over_http(plain(n, dialect="genai"), n),
    "http-gzip": lambda n: over_http(map(gzip.compress, plain(n)), n, content_encoding="gzip"),
    "grpc": over_grpc,
    "kafka": from_kafka,
    "score": through_score,
    "sampled": lambda n: over_http(plain(n * 2), n * 2, {"sampling": {"rate": 0.1}}),
    "postgresql": lambda n: over_http(plain(n), n, {"store": {"url": fresh_database()}}),
    "json": lambda n: over_http(shapes.as_json(plain(n)), n, media_type="application/json"),
    "one-span-requests": lambda n: over_http(shapes.regrouped(plain(n // 10), 1), n // 10),
    "200-kb-traces": lambda n: over_http(shapes.enlarged(plain(n // 10)), n // 10),
    "recorded-dialects": recorded_dialects,
    "reworded-answers": lambda n: over_http(shapes.reworded(plain(n)), n),
    "outage": lambda n: over_http(plain(n, failure_rate=1), n),
    "outage-all-different": lambda n: over_http(
        shapes.all_different(plain(n, failure_rate=1), 1), n
    ),
    "stored-x1": lambda n: over_http(plain(n), n, before=plain(n, seed=2)),
    "stored-x10": lambda n: over_http(plain(n), n, before=plain(10 * n, seed=2)),
    "open-1000": lambda n: over_http(plain(n), n, before=shapes.without_roots(plain(1000, 2))),
    "open-10000": lambda n: over_http(plain(n), n, before=shapes.without_roots(plain(10_000, 2))),
    "agents-10": lambda n: over_http(shapes.from_agents(plain(n), 10), n, pause=3),
    "agents-100": lambda n: over_http(shapes.from_agents(plain(n), 100), n, pause=3),
    "cases-200": lambda n: _with_cases(n, 200),
    "cases-2000": lambda n: _with_cases(n, 2000),
}


def _with_cases(traces, cases):
    queued = shapes.all_different(plain(cases, 2, failure_rate=1), 2)
    return over_http(plain(traces), traces, {"cases": {"max_pending": cases}}, queued)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCENARIOS))
    parser.add_argument("--traces", type=int, default=20_000)
    options = parser.parse_args()
    print("| scenario | traces per CPU-second | against `http` | peak MB |\n|---|--:|--:|--:|")
    base = None
    for name in dict.fromkeys(["http", *(options.names or SCENARIOS)]):
        figures = SCENARIOS[name](options.traces)
        rate, base = figures["per_cpu_s"], base or figures["per_cpu_s"]
        print(
            f"| {name} | {rate:,.0f} | {rate / base:.2f} | {figures['peak_mb']:.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
