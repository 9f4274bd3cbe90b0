"""Holds the store to its age and size limits. Accepted and rejected cases and ratings stay."""

import math
import time
from collections.abc import Iterator
from itertools import takewhile

from sqlalchemy import Connection, Select, Table, bindparam, delete, func, select, update

from monitor.config.sections import RetentionConfig
from monitor.store import (
    alerts,
    blocks,
    cases,
    deferred,
    judge_ledger,
    outcome_names,
    ratings,
    series,
    session_turns,
    sessions,
    unscored,
)
from monitor.store.database import Store
from monitor.store.results import failures, results, texts, without_evidence
from monitor.store.sql import lock

DAY = 86_400
MINUTE_DAYS_WHEN_FULL = 7
"""Sums per minute that a full store keeps, for the drop detector. Those per hour all stay."""
CLOCK_SKEW_SECONDS = 120
STEP = 2000
"""Rows to a transaction, so that the pipeline never waits long to write."""
POSTGRES_ROW_BYTES = 400
"""What a row takes beyond its JSON: the other columns, its header and its index entries."""


def apply(store: Store, config: RetentionConfig) -> Iterator[bool]:
    """Yields after each short transaction, so that the caller can stop in between."""
    now = time.time()
    with store.write() as conn:
        lock(conn, "harvest")
        cases.expire(conn, now - config.pending_case_days * DAY)
    with store.write() as conn:
        series.expire(conn, now - config.score_days * DAY)
        alerts.expire(conn, now - config.score_days * DAY)
        ratings.expire(conn, now - config.text_days * DAY)
        unscored.expire(conn, now - DAY)
        outcome_names.expire(conn, now - config.score_days * DAY)
        session_turns.expire(conn, now - min(config.text_days, 2) * DAY)
    while _expire_sessions(store, config, now):
        yield True
    for expire in (deferred.expire, judge_ledger.expire):
        with store.write() as conn:
            expire(conn, now)
    while _expire_results(store, now - config.score_days * DAY):
        yield True
    while _expire_texts(store, now - config.text_days * DAY):
        yield True
    yield from _shrink(store, config.max_mb * 2**20)


def _expire_sessions(store: Store, config: RetentionConfig, now: float) -> bool:
    """A session goes with its turns, also when the size limit has taken them early."""
    with store.write() as conn:
        oldest = conn.scalar(select(results.c.stored_at).order_by(results.c.seq).limit(1))
        kept_since = max(now - config.score_days * DAY, (oldest or 0) - CLOCK_SKEW_SECONDS)
        return sessions.expire(conn, kept_since, STEP) or sessions.expire_evidence(
            conn, now - config.text_days * DAY, STEP
        )


def _expire_results(store: Store, before: float) -> bool:
    with store.write() as conn:
        expired = _stored_before(conn, select(results.c.seq, results.c.stored_at), results, before)
        if expired:
            _remove_up_to(conn, expired[-1])
    return bool(expired)


def _expire_texts(store: Store, before: float) -> bool:
    dated = select(texts.c.seq, results.c.stored_at).join(results, results.c.seq == texts.c.seq)
    with store.write() as conn:
        expired = _stored_before(conn, dated, texts, before)
        if expired:
            conn.execute(delete(texts).where(texts.c.seq <= expired[-1]))
            held = select(results.c.seq, results.c.scores).where(results.c.seq.in_(expired))
            bare = [
                {"key": seq, "scores": stripped}
                for seq, scores in conn.execute(held.with_for_update())
                if (stripped := without_evidence(scores)) != scores
            ]
            if bare:
                conn.execute(update(results).where(results.c.seq == bindparam("key")), bare)
    return bool(expired)


def _stored_before(
    conn: Connection, dated: Select[int, float], table: Table, before: float
) -> list[int]:
    """`seq` follows the time of storing, so the expired rows are the first ones."""
    oldest = dated.order_by(table.c.seq)
    first = conn.execute(oldest.limit(1)).first()
    if first is None or first.stored_at >= before:
        return []
    rows = conn.execute(oldest.limit(STEP)).all()
    return [row.seq for row in takewhile(lambda row: row.stored_at < before, rows)]


def _shrink(store: Store, limit: float) -> Iterator[bool]:
    with store.read() as conn:
        used = _sqlite_bytes(conn) if store.is_sqlite else _postgres_bytes(conn, limit)
        if used <= limit:
            return
        oldest = conn.scalar(select(func.min(results.c.seq))) or 0
        newest = conn.scalar(select(func.max(results.c.seq))) or 0
    with store.write() as conn:  # months of them would leave no room for results
        too_old = series.by_minute.c.minute < int(time.time()) - MINUTE_DAYS_WHEN_FULL * DAY
        conn.execute(delete(series.by_minute).where(too_old))
    last_to_go = oldest + math.floor((newest - oldest) * (1 - limit / used))
    for seq in range(oldest, last_to_go + 1, STEP):
        with store.write() as conn:
            _remove_up_to(conn, min(seq + STEP - 1, last_to_go))
        yield True


def _remove_up_to(conn: Connection, seq: int) -> None:
    for table in (results, texts, failures):
        conn.execute(delete(table).where(table.c.seq <= seq))
    blocks.drop_below(conn, seq + 1)


def _sqlite_bytes(conn: Connection) -> float:
    pages, free, size = (
        int(conn.exec_driver_sql(f"PRAGMA {name}").scalar_one())
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _postgres_bytes(conn: Connection, limit: float) -> float:
    """Its files do not shrink when rows go, so past the limit the live rows are estimated."""
    columns = (results.c.scores, texts.c.interaction)
    on_disk = sum(conn.scalar(select(func.pg_total_relation_size(c.table.name))) for c in columns)
    if on_disk <= limit:
        return float(on_disk)
    live = 0.0
    for column in columns:
        sample = select(func.pg_column_size(column).label("size")).limit(STEP).subquery()
        mean = float(conn.scalar(select(func.avg(sample.c.size))) or 0)
        rows = conn.scalar(select(func.count()).select_from(column.table)) or 0
        live += rows * (mean + POSTGRES_ROW_BYTES)
    return live
