"""What was sent, and the check that exactly that was stored and counted."""

import random
import tempfile
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from sqlalchemy import MetaData, func, select

from benchmarks import workload
from monitor.config import load_config
from monitor.store import Store, cases, results, series
from monitor.usage import USAGE_SERIES
from tests.support.service import cli, json_lines

SPANS_PER_REQUEST = 130


def shuffled_requests(traces, seed, spread=40):
    """Requests whose traces straddle them, and each trace's result when nothing goes wrong.

    A trace's root follows its children, as an SDK sends them, `spread` traces being open at once.
    """
    rng = random.Random(seed)
    whole = list(workload.requests(traces, seed, "genai", failure_rate=0.2))
    parsed = [ExportTraceServiceRequest.FromString(body) for body in whole]
    spans = [span for one in parsed for span in one.resource_spans[0].scope_spans[0].spans]
    order = [n // 6 + (spread - 1) * at for n, at in enumerate(_rising(rng, len(spans)))]
    spans = [span for _, span in sorted(zip(order, spans, strict=True), key=lambda pair: pair[0])]
    size = SPANS_PER_REQUEST if spread > 1 else 6 * workload.TRACES_PER_REQUEST
    bodies = []
    for start in range(0, len(spans), size):
        request = ExportTraceServiceRequest()
        resource = request.resource_spans.add(resource=parsed[0].resource_spans[0].resource)
        resource.scope_spans.add().spans.extend(spans[start : start + size])
        bodies.append(request.SerializeToString())
    with tempfile.TemporaryDirectory() as folder:
        for number, body in enumerate(whole):
            (Path(folder) / f"{number:04}.traces.pb").write_bytes(body)
        scored = json_lines(cli("score", folder, "--format", "jsonl").stdout)
    assert len(scored) == traces
    return bodies, {result["id"]: result for result in scored}


def _rising(rng, count):
    return [at for _ in range(count // 6) for at in sorted(rng.random() for _ in range(6))]


@contextmanager
def opened(service):
    store = Store.open(load_config(service.config_path), service.data)
    yield store
    store.close()


def dump(service):
    """Every file of the data folder, and every row of every table."""
    with opened(service) as store, store.read() as conn:
        tables = MetaData()
        tables.reflect(conn)
        rows = [
            tuple(row) for table in tables.sorted_tables for row in conn.execute(table.select())
        ]
    return repr(rows).encode() + files_of(service)


def files_of(service):
    content = b""
    for path in service.data.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            content += path.read_bytes()
    return content


def stored_count(service):
    with opened(service) as store, store.read() as conn:
        return conn.scalar(select(func.count()).select_from(results.results))


def assert_stored_once(service, expected):
    with opened(service) as store, store.read() as conn:
        stored = [results.stored(row).result for row in conn.execute(results.with_text)]
        assert {r.id: r.overall for r in stored} == {k: r["overall"] for k, r in expected.items()}
        failed = Counter(name for r in expected.values() for name in r["failed_dimensions"])
        for table in (series.by_minute, series.by_hour):
            counted = table.c.scored + table.c.skipped
            sums = select(table.c.dimension, func.sum(counted), func.sum(table.c.failed))
            of_scores = sums.where(table.c.dimension.not_in(USAGE_SERIES))
            for dimension, count, failures in conn.execute(of_scores.group_by(table.c.dimension)):
                assert count == len(expected)
                assert dimension == "overall" or failures == failed[dimension]
        failing = sum(not result["passed"] for result in expected.values())
        assert sum(case.count for case in cases.listing(conn)) == failing > 0
