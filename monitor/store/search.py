"""Finds results by agent, version, dimension, outcome and time, however rare the matches are."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, func, select

from monitor.store.blocks import BLOCK_ROWS, blocks
from monitor.store.results import Stored, of_agent, results, stored, with_text

OutcomeFilter = Literal["passed", "failed", "skipped", "error"]

Position = tuple[float, int]
"""A result's time and `seq`: its place in a list."""

NEWEST_ROWS = 2000
"""These are searched first, which fills the page for any common filter."""


class Filter(NamedTuple):
    """Values are as the store holds them. Without a dimension, `outcome` is the whole result's."""

    agent: str | None = None
    version: str | None = None
    dimension: str | None = None
    outcome: OutcomeFilter | None = None
    since: float | None = None
    until: float | None = None


def newest(
    conn: Connection, wanted: Filter, limit: int, before: Position | None = None
) -> tuple[list[Stored], Position | None]:
    """A page of matches, newest first, and where the next begins if there is one."""
    if wanted.until is not None:
        before = min(before or (wanted.until, 0), (wanted.until, 0))
    found = _among_newest(conn, wanted, limit + 1, before)
    if len(found) <= limit:
        found = _by_block(conn, wanted, limit + 1, before)
    following = found[limit - 1] if len(found) > limit else None
    return load(conn, [seq for _, seq in found[:limit]]), following


def of_session(
    conn: Connection, agent: str, session_id: str, limit: int, offset: int = 0
) -> list[Stored]:
    """A page of a session's turns, earliest first."""
    query = select(results.c.seq).where(results.c.session_id == session_id, *of_agent(agent))
    in_order = query.order_by(results.c.time + 0, results.c.seq)  # `+ 0` keeps its index unused
    return load(conn, conn.scalars(in_order.limit(limit).offset(offset)).all())


def load(conn: Connection, seqs: Sequence[int]) -> list[Stored]:
    rows = {row.seq: row for row in conn.execute(with_text.where(results.c.seq.in_(seqs)))}
    return [stored(rows[seq]) for seq in seqs if seq in rows]


def _among_newest(
    conn: Connection, wanted: Filter, limit: int, before: Position | None
) -> list[Position]:
    order = (results.c.time.desc(), results.c.seq.desc())
    rows = select(results.c.time, results.c.seq, is_match(conn, results, wanted))
    query = rows.where(*_within(results.c.time, wanted, before)).order_by(*order)
    recent = query.limit(NEWEST_ROWS).subquery()
    matches = select(recent.c.time, recent.c.seq).where(recent.c.matches)
    return sorted(((time, seq) for time, seq in conn.execute(matches)), reverse=True)[:limit]


def _by_block(
    conn: Connection, wanted: Filter, limit: int, before: Position | None
) -> list[Position]:
    latest = func.max(blocks.c.latest)
    holding = select(latest, blocks.c.block).where(is_match(conn, blocks, wanted))
    if wanted.since is not None:
        holding = holding.where(blocks.c.latest >= wanted.since)
    if before is not None:
        holding = holding.where(blocks.c.earliest <= before[0])
    # Arithmetic on the time, and no agent apart from the match, keep other indexes out of the plan.
    inside = select(results.c.time, results.c.seq).where(
        func.coalesce(is_match(conn, results, wanted), False),
        *_within(results.c.time + 0, wanted, before),
    )
    found: list[Position] = []
    for time, block in sorted(conn.execute(holding.group_by(blocks.c.block)), reverse=True):
        first, last = block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS - 1
        if len(found) == limit and found[-1] > (time, last):
            break
        rows = conn.execute(inside.where(results.c.seq.between(first, last)))
        found = sorted([*found, *((at, seq) for at, seq in rows)], reverse=True)[:limit]
    return found


def _within(
    time: ColumnElement[Any], wanted: Filter, before: Position | None
) -> list[ColumnElement[bool]]:
    limits = [] if wanted.since is None else [time >= wanted.since]
    if before is not None:
        limits += [time <= before[0], (time < before[0]) | (results.c.seq < before[1])]
    return limits


def is_match(conn: Connection, table: Table, wanted: Filter) -> ColumnElement[bool]:
    find = func.instr if conn.dialect.name == "sqlite" else func.strpos  # LIKE would ignore case

    def has(mark: str) -> ColumnElement[bool]:
        return find(table.c.outcomes, mark) > 0

    match: ColumnElement[bool] = table.c.outcomes.is_not(None)
    for name in ("agent", "version"):
        if (value := getattr(wanted, name)) is not None:
            match &= table.c[name] == value
    if wanted.dimension not in (None, "overall"):
        match &= has(f"|{wanted.dimension}={(wanted.outcome or '')[:1]}")
    elif wanted.outcome is not None:
        match &= {
            "passed": has("=p|") & ~has("=f|"),
            "failed": has("=f|"),
            "skipped": ~has("=p|") & ~has("=f|"),
            "error": has("=e|"),
        }[wanted.outcome]
    return match.label("matches")
