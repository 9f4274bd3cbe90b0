"""Steady load for a long time, overload, and the delay from a root span to its metric.

    python -m benchmarks.soak --load 0.5 --minutes 30 --max-mb 200    # soak
    python -m benchmarks.soak --load 10 --minutes 5                   # overload

`--load` is a multiple of the sustainable rate, which is measured first.
"""

import argparse
import bisect
import http.client
import os
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks import scenarios, shapes, workload
from benchmarks.processes import folder_mb

BATCH = workload.TRACES_PER_REQUEST


class Sender:
    """Offers requests at a fixed rate whatever the answers, as many agents together would."""

    def __init__(self, service, traces_per_second, connections):
        self.statuses, self.accepted_at = Counter(), []
        self._service, self._connections = service, connections
        self._gap = BATCH * connections / traces_per_second
        self._templates, self._lock = list(scenarios.plain(40 * BATCH)), threading.Lock()

    def run(self, seconds):
        with ThreadPoolExecutor(self._connections) as pool:
            began = time.monotonic()
            starts = [began + n * self._gap / self._connections for n in range(self._connections)]
            list(pool.map(lambda start: self._send(start, began + seconds), starts))

    def _send(self, due, end):
        connection, body = http.client.HTTPConnection("127.0.0.1", self._service.port), None
        while due < end and time.monotonic() < end:
            body = body or self._fresh_body()
            time.sleep(max(due - time.monotonic(), 0))
            sent, due = time.monotonic(), due + self._gap
            connection.request(
                "POST", "/v1/traces", body, {"Content-Type": "application/x-protobuf"}
            )
            reply = connection.getresponse()
            reply.read()
            with self._lock:
                self.statuses[reply.status, reply.getheader("Retry-After")] += 1
                if reply.status == 200:
                    self.accepted_at.append(sent)
                    body = None

    def _fresh_body(self):
        template = self._templates[len(self.accepted_at) % len(self._templates)]
        request = ExportTraceServiceRequest.FromString(template)
        spans, ids = shapes.spans_of(request), {}
        shift = time.time_ns() - spans[-1].end_time_unix_nano
        for span in spans:
            span.trace_id = ids.setdefault(span.trace_id, os.urandom(16))
            span.start_time_unix_nano += shift
            span.end_time_unix_nano += shift
        return request.SerializeToString()


def sustainable_rate(traces=20_000):
    """Traces a second by the clock, with the inbox never empty."""
    bodies = list(scenarios.plain(traces))
    with scenarios.running({"assembly": {"grace_seconds": 0}}) as (service, tree):
        began = time.monotonic()
        scenarios.timed(service, tree, traces, lambda: [scenarios.post(service, b) for b in bodies])
        return traces / (time.monotonic() - began)


def watch(service, tree, sending, seconds):
    """Returns when each count was seen, and how long the slowest probe took."""
    seen, slowest, began, reports = [], 0, time.monotonic(), 1
    print("| minute | scored | memory, MB | data folder, MB |\n|--:|--:|--:|--:|")
    while not sending.done():
        for probe in (lambda: service.http.get("/readyz"), lambda: scenarios.finished(service)):
            asked = time.monotonic()
            count = probe()
            slowest = max(slowest, time.monotonic() - asked)
        seen.append((count, time.monotonic()))
        if time.monotonic() - began >= reports * seconds / 10 - 1:
            minute, reports = (time.monotonic() - began) / 60, reports + 1
            disk = folder_mb(service.data)
            print(f"| {minute:.1f} | {count:,.0f} | {tree.rss_mb():.0f} | {disk:.0f} |", flush=True)
        time.sleep(0.1)
    sending.result()
    return seen, slowest


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--load", type=float, default=0.5)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--max-mb", type=float, default=10_000, help="retention.max_mb")
    options = parser.parse_args()
    seconds, rate = options.minutes * 60, sustainable_rate()
    print(f"sustainable: {rate:,.0f} traces a second\n")
    with (
        scenarios.running({"retention": {"max_mb": options.max_mb}}) as (service, tree),
        ThreadPoolExecutor(1) as background,
    ):
        sender = Sender(service, rate * options.load, 16 if options.load > 1 else 2)
        seen, slowest = watch(service, tree, background.submit(sender.run, seconds), seconds)
        accepted = len(sender.accepted_at) * BATCH
        service.wait_scored(accepted, 600)
        scored = service.metric("interactions_scored_total")
    # Traces leave in the order they came, so the nth request is done when the count reaches it.
    reached = [bisect.bisect(seen, ((n + 1) * BATCH, 0)) for n in range(len(sender.accepted_at))]
    pairs = zip(reached, sorted(sender.accepted_at), strict=True)
    delays = [seen[at][1] - sent for at, sent in pairs if at < len(seen)]
    offered = sender.statuses.total() * BATCH / seconds
    print(f"\noffered {offered:,.0f} a second, {offered / rate:.1f} times the sustainable rate")
    print(f"answers (status, Retry-After): {dict(sender.statuses)}")
    print(f"acknowledged {accepted:,}, scored {scored:,.0f}; peak memory {tree.peak_mb:.0f} MB")
    print(f"slowest probe or scrape {slowest:.2f} s")
    print(f"request to metric, p99: {statistics.quantiles(delays, n=100)[98]:.2f} s, grace 2 s")


if __name__ == "__main__":
    main()
