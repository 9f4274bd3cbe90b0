"""Holds the store to `retention.max_mb`: text before scores, from the agents that use most."""

import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select

from monitor.store import cases, ratings, search_index, series
from monitor.store.database import Store
from monitor.store.passages import passages, uses
from monitor.store.results import of_agent, remove, remove_texts, results, texts
from monitor.store.sessions import lock_sessions, sessions
from monitor.store.sql import chunks, lock, stored_bytes

DAY = 86_400
MINUTE_DAYS_WHEN_FULL = 7
"""Sums per minute that a full store keeps, for the drop detector. Those per hour all stay."""
FILL = 0.9
"""The share of the limit that is left in use. Measuring reads every row, so it should be rare."""
RECENT_TEXT_SHARE = 0.7
"""Of an agent's room, what its last day's text and its pending cases keep against older scores.
Scores alone would fill the store in time, and no complaint would find its conversation."""
STEP = 2000
"""Rows to a transaction, so that the pipeline never waits long to write."""
MEASURING_STEP = 50_000
RESULT_ROW_BYTES = 400
"""What a result takes beyond its scores: the other columns, its header and its index entries."""
TEXT_ROW_BYTES = 100

Kind = Literal["texts", "cases", "results"]


class Dropped(NamedTuple):
    """What went before its time, to make room."""

    agent: str
    kind: Kind
    rows: int


@dataclass
class _Usage:
    """One agent's bytes, and its numbers of texts and results."""

    results: int = 0
    texts: int = 0
    passages: int = 0
    cases: int = 0
    text_count: int = 0
    result_count: int = 0
    sessions: int = 0
    """The part of `results` that is its sessions' rows."""

    @property
    def total(self) -> int:
        return self.results + self.texts + self.passages + self.cases


def shrink(store: Store, limit: float) -> Iterator[Dropped | None]:
    """Yields after each short transaction. What is kept for good does not count."""
    with store.read() as conn:
        on_disk = _bytes_on_disk(conn)
        if on_disk <= limit or (on_disk := on_disk - _bytes_kept_for_good(conn)) <= limit:
            return
        index_bytes = 0 if store.is_sqlite else search_index.size(conn)
    usage = yield from _measure(store)
    # PostgreSQL's files do not shrink when rows go, so there the live rows count.
    used = on_disk if store.is_sqlite else index_bytes + sum(one.total for one in usage.values())
    if used <= limit:
        return
    with store.write() as conn:  # months of them would leave no room for results
        too_old = series.by_minute.c.minute < int(time.time()) - MINUTE_DAYS_WHEN_FULL * DAY
        before = _bytes_on_disk(conn)
        conn.execute(delete(series.by_minute).where(too_old))
        used -= before - _bytes_on_disk(conn)
    totals = [one.total for one in usage.values()]
    # As a share, since rows take more room on disk than they measure.
    room = _room_of_each(totals, sum(totals) * (1 - FILL * limit / used))
    for agent, one in usage.items():
        if one.total > room:
            yield from _fit(store, agent, one, room)


def _room_of_each(totals: Sequence[float], excess: float) -> float:
    """The level such that cutting every total above it down to it frees `excess`."""
    largest = [*sorted(totals, reverse=True), 0]
    taken = 0.0
    for count, total in enumerate(largest[:-1], 1):
        taken += total
        if (level := (taken - excess) / count) >= largest[count]:
            return level
    return 0


def _fit(store: Store, agent: str, usage: _Usage, room: float) -> Iterator[Dropped]:
    now = time.time()
    for kind, before, spared in (
        ("texts", now - DAY, 0),
        ("texts", now, RECENT_TEXT_SHARE * room),
        ("cases", now, RECENT_TEXT_SHARE * room),
        ("results", now - DAY, 0),
        ("texts", now, 0),
        ("cases", now, 0),
        ("results", now, 0),
    ):
        wanted = usage.total - room
        if spared:
            wanted = min(wanted, usage.total - usage.results - spared)
        if wanted > 0:
            yield from _DROP[kind](store, agent, usage, wanted, before)


def _drop_texts(
    store: Store, agent: str, usage: _Usage, wanted: float, before: float
) -> Iterator[Dropped]:
    share = usage.passages // max(usage.text_count, 1)
    for seqs, size in _oldest(store, agent, "texts", share, wanted, before):
        with store.write() as conn:
            lock_sessions(conn)
            remove_texts(conn, seqs)
        usage.texts -= size - share * len(seqs)
        usage.passages -= share * len(seqs)
        usage.text_count -= len(seqs)
        yield Dropped(agent, "texts", len(seqs))


def _drop_results(
    store: Store, agent: str, usage: _Usage, wanted: float, before: float
) -> Iterator[Dropped]:
    share = usage.sessions // max(usage.result_count, 1)
    for seqs, size in _oldest(store, agent, "results", share, wanted, before):
        with store.write() as conn:
            lock_sessions(conn)
            theirs = select(results.c.session_id).where(results.c.seq.in_(seqs)).distinct()
            touched = conn.scalars(theirs).all()
            remove(conn, seqs)
            c = sessions.c
            has_turns = select(results.c.seq).where(
                results.c.session_id == c.session_id, *of_agent(agent)
            )
            emptied = (c.session_id.in_(touched), c.agent + "" == agent, ~has_turns.exists())
            conn.execute(delete(sessions).where(*emptied))
        usage.results -= size
        yield Dropped(agent, "results", len(seqs))


def _drop_cases(
    store: Store, agent: str, usage: _Usage, wanted: float, before: float
) -> Iterator[Dropped]:
    c = cases.cases.c
    with store.write() as conn:
        lock(conn, "harvest")
        pending = select(c.id, _case_bytes(conn)).where(cases.is_disposable, c.agent == agent)
        stalest = conn.execute(pending.where(c.updated_at < before).order_by(c.updated_at))
        ids, size = _first_to_free(stalest.all(), wanted)
        for some in chunks(ids):
            cases.remove(conn, c.id.in_(some))
    usage.cases -= size
    if ids:
        yield Dropped(agent, "cases", len(ids))


_DROP = {"texts": _drop_texts, "results": _drop_results, "cases": _drop_cases}


def _oldest(
    store: Store, agent: str, kind: Kind, extra_bytes: int, wanted: float, before: float
) -> Iterator[tuple[list[int], int]]:
    """Pieces of an agent's first rows that together free `wanted` bytes: their `seq` and size."""
    last = 0
    while wanted > 0:
        with store.read() as conn:
            if kind == "texts":
                seq, size = texts.c.seq, _text_bytes(conn) + extra_bytes
                query = select(seq, size, results.c.stored_at).join(results, results.c.seq == seq)
            else:
                seq = results.c.seq
                query = select(seq, _result_bytes(conn) + extra_bytes, results.c.stored_at)
            rows = conn.execute(query.where(seq > last, *of_agent(agent)).order_by(seq).limit(STEP))
            old = [(key, size) for key, size, stored_at in rows if stored_at < before]
        seqs, freed = _first_to_free(old, wanted)
        if not seqs:
            return
        yield seqs, freed
        last, wanted = seqs[-1], wanted - freed


def _first_to_free(sized: Sequence[Any], wanted: float) -> tuple[list[Any], int]:
    keys, freed = [], 0
    for key, size in sized:
        if freed >= wanted:
            break
        keys.append(key)
        freed += size
    return keys, freed


def _measure(store: Store) -> Generator[None, None, dict[str, _Usage]]:
    usage: defaultdict[str, _Usage] = defaultdict(_Usage)
    with store.read() as conn:
        first = conn.scalar(select(func.min(results.c.seq))) or 0
        last = conn.scalar(select(func.max(results.c.seq))) or 0
        c = cases.cases.c
        pending = select(c.agent, func.sum(_case_bytes(conn))).where(cases.is_disposable)
        for agent, size in conn.execute(pending.group_by(c.agent)):
            usage[agent].cases = int(size)
        passage_bytes = func.sum(stored_bytes(conn, passages.c.body) + TEXT_ROW_BYTES)
        shared = select(passages.c.agent, passage_bytes).group_by(passages.c.agent)
        for agent, size in conn.execute(shared):
            usage[agent].passages = int(size)
        c = sessions.c
        scores = stored_bytes(conn, c.scores) + stored_bytes(conn, c.turn_scores)
        of_sessions = select(c.agent, func.sum(scores + RESULT_ROW_BYTES)).group_by(c.agent)
        for agent, size in conn.execute(of_sessions):
            usage[agent].sessions = usage[agent].results = int(size)
    for start in range(first, last + 1, MEASURING_STEP):
        with store.read() as conn:
            agent_of = (results.c.agent + "").label("name")  # not by its index, which is unordered
            rows = (
                select(agent_of, _result_bytes(conn).label("result"), texts.c.seq)
                .add_columns(_text_bytes(conn).label("text"))
                .outerjoin(texts, texts.c.seq == results.c.seq)
                .where(results.c.seq.between(start, start + MEASURING_STEP - 1))
                .subquery()
            )
            text_bytes = func.sum(rows.c.text).filter(rows.c.seq.is_not(None))
            sums = select(rows.c.name, func.sum(rows.c.result), text_bytes, func.count(rows.c.seq))
            counted = sums.add_columns(func.count()).group_by(rows.c.name)
            for agent, result_size, text_size, count, result_count in conn.execute(counted):
                usage[agent].result_count += result_count
                usage[agent].results += int(result_size)
                usage[agent].texts += int(text_size or 0)
                usage[agent].text_count += count
        yield None
    return usage


def _result_bytes(conn: Connection) -> ColumnElement[int]:
    return stored_bytes(conn, results.c.scores) + RESULT_ROW_BYTES


def _text_bytes(conn: Connection) -> ColumnElement[int]:
    return stored_bytes(conn, texts.c.interaction) + TEXT_ROW_BYTES


def _case_bytes(conn: Connection) -> ColumnElement[int]:
    c = cases.cases.c
    return stored_bytes(conn, c.interaction) + stored_bytes(conn, c.failures) + RESULT_ROW_BYTES


def _bytes_kept_for_good(conn: Connection) -> int:
    reviewed = select(func.sum(_case_bytes(conn))).where(~cases.is_disposable)
    rated = select(func.sum(stored_bytes(conn, ratings.items.c.interaction)))
    return int(conn.scalar(reviewed) or 0) + int(conn.scalar(rated) or 0)


def _bytes_on_disk(conn: Connection) -> float:
    if conn.dialect.name != "sqlite":
        tables = [results, texts, passages, uses, sessions, cases.cases, ratings.items]
        tables.append(search_index.postings)
        return sum(
            conn.execute(select(*(func.pg_total_relation_size(t.name) for t in tables))).one()
        )
    pages, free, size = (
        int(conn.exec_driver_sql(f"PRAGMA {name}").scalar_one())
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
