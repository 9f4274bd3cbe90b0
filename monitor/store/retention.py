"""Holds the store to its age and size limits. Accepted cases and ratings stay."""

import time
from collections.abc import Iterator
from itertools import takewhile

from sqlalchemy import Connection, Select, Table, bindparam, select, update

from monitor.config.sections import RetentionConfig
from monitor.store import (
    alerts,
    cases,
    causes,
    deferred,
    judge_ledger,
    outcome_names,
    queued_runs,
    ratings,
    rejected_cases,
    series,
    session_turns,
    sessions,
    unscored,
)
from monitor.store.database import Store
from monitor.store.results import (
    read_scores,
    remove,
    remove_texts,
    results,
    scores_json,
    texts,
    unexplained,
)
from monitor.store.size_limit import DAY, STEP, Dropped, shrink
from monitor.store.sql import lock

CLOCK_SKEW_SECONDS = 120


def apply(store: Store, config: RetentionConfig) -> Iterator[Dropped | None]:
    """Yields after each short transaction, so that the caller can stop in between."""
    now = time.time()
    with store.write() as conn:
        lock(conn, "harvest")
        cases.expire(conn, now - config.pending_case_days * DAY)
        rejected_cases.expire_text(conn, now - config.text_days * DAY)
        causes.expire(conn, now - config.pending_case_days * DAY, now - config.text_days * DAY)
    with store.write() as conn:
        alerts.lock_alerts(conn)
        alerts.expire_errors(conn, now - config.text_days * DAY)
    with store.write() as conn:
        series.expire(conn, now - config.score_days * DAY)
        alerts.expire(conn, now - config.score_days * DAY)
        ratings.expire(conn, now - config.text_days * DAY)
        unscored.expire(conn, now - DAY)
        queued_runs.expire(conn, now - config.text_days * DAY)
        outcome_names.expire(conn, now - config.score_days * DAY)
        session_turns.expire(conn, now - min(config.text_days, 2) * DAY)
    while _expire_sessions(store, config, now):
        yield None
    with store.write() as conn:
        deferred.expire(conn, now, comments_before=now - config.text_days * DAY)
    with store.write() as conn:
        judge_ledger.expire(conn, now)
    while _expire_results(store, now - config.score_days * DAY):
        yield None
    while _expire_texts(store, now - config.text_days * DAY):
        yield None
    while _expire_explanations(store, now - config.text_days * DAY):
        yield None
    yield from shrink(store, config.max_mb * 2**20)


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
        sessions.lock_sessions(conn)
        remove(conn, expired)
    return bool(expired)


def _expire_texts(store: Store, before: float) -> bool:
    dated = select(texts.c.seq, results.c.stored_at).join(results, results.c.seq == texts.c.seq)
    with store.write() as conn:
        expired = _stored_before(conn, dated, texts, before)
        sessions.lock_sessions(conn)
        remove_texts(conn, expired)
    return bool(expired)


def _expire_explanations(store: Store, before: float) -> bool:
    """Whether or not the text was kept, and also where a comment came after it had gone."""
    old = select(results.c.seq, results.c.scores).where(results.c.explained_at < before)
    with store.write() as conn:
        bare = [
            {"key": seq, "scores": scores_json(unexplained(read_scores(scores)))}
            for seq, scores in conn.execute(old.limit(STEP).with_for_update(skip_locked=True))
        ]
        if bare:
            chosen = update(results).where(results.c.seq == bindparam("key"))
            conn.execute(chosen.values(explained_at=None), bare)
    return bool(bare)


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
