"""Finds results by their attributes, outcomes, words and time, however rare the matches are."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, func, null, select

from monitor.errors import UnavailableError
from monitor.store import search_index, search_merging, terms, text_sizes
from monitor.store.bulk import NUMBERS, is_among, rows_with
from monitor.store.database import Store
from monitor.store.results import (
    Stored,
    of_agent,
    outcome_marks,
    results,
    stored,
    time_of,
    with_text,
)
from monitor.store.search_index import Entry
from monitor.store.search_lookup import Lookup
from monitor.store.sql import chunks

OutcomeFilter = Literal["passed", "failed", "skipped", "error"]

Position = tuple[float, int]
"""A result's time and `seq`: its place in a list."""

NEWEST_ROWS = 2000
"""These are searched first, which fills the page for any common filter."""
BLOCKS_AT_ONCE = 32

_NEWEST_FIRST = (results.c.time.desc(), results.c.seq.desc())
_with_seqs = with_text.where(is_among(results.c.seq, NUMBERS))
_textless_with_seqs = select(results, null().label("interaction"), null().label("passages")).where(
    is_among(results.c.seq, NUMBERS)
)


class Filter(NamedTuple):
    """Values are as the store holds them. Without a dimension, `outcome` is the whole result's."""

    agent: str | None = None
    version: str | None = None
    dimension: str | None = None
    outcome: OutcomeFilter | None = None
    since: float | None = None
    until: float | None = None
    model: str | None = None
    labels: Sequence[str] = ()
    """Each is NAME:VALUE. This and the following are for results only, and not for sessions."""
    tool: str | None = None
    cause: str | None = None
    words: Sequence[str] = ()
    """Folded."""


def newest(
    conn: Connection, wanted: Filter, limit: int, before: Position | None = None
) -> tuple[list[Stored], Position | None]:
    """A page of matches, newest first, and where the next begins if there is one.

    A page of very long texts ends before `limit`.
    """
    if wanted.until is not None:
        before = min(before or (wanted.until, 0), (wanted.until, 0))
    found = _positions(conn, wanted, limit + 1, before)
    page = text_sizes.first_piece(conn, [seq for _, seq in found[:limit]])
    return load(conn, page), found[len(page) - 1] if len(found) > len(page) else None


def index_some(store: Store) -> bool:
    """Merge one block into the index. Returns False if none was due, or it must be tried later."""
    with store.read() as conn:
        if not search_index.is_merge_due(conn):
            return False
        has_older = search_index.lacks_older_results(conn)
    if has_older:
        with store.write() as conn:
            search_merging.merge(conn, partial(index_entries, conn))
        return True
    with store.read() as conn:
        if (plan := search_merging.plan_merge(conn)) is None:
            return False
    with store.write() as conn:
        return search_merging.apply_merge(conn, plan)


def seqs_of_session(
    conn: Connection, agent: str, session_id: str, limit: int, offset: int = 0
) -> Sequence[int]:
    """Of some of its turns, earliest first."""
    query = select(results.c.seq).where(results.c.session_id == session_id, *of_agent(agent))
    in_order = query.order_by(results.c.time + 0, results.c.seq)  # `+ 0` keeps its index unused
    return conn.scalars(in_order.limit(limit).offset(offset)).all()


def load(conn: Connection, seqs: Sequence[int], *, with_texts: bool = True) -> list[Stored]:
    rows = rows_with(conn, _with_seqs if with_texts else _textless_with_seqs, seqs)
    found = {entry.seq: entry for entry in map(stored, rows)}
    return [found[seq] for seq in seqs if seq in found]


def load_in_pieces(
    conn: Connection, seqs: Sequence[int], most: int = 200
) -> Iterator[list[Stored]]:
    """Up to `most` at a time, and fewer where their texts are long."""
    for some in chunks(seqs, most):
        for piece in text_sizes.in_pieces(conn, some):
            yield load(conn, piece)


def index_entries(conn: Connection, seqs: Sequence[int]) -> Iterator[Entry]:
    for some in load_in_pieces(conn, seqs):
        for result, _, seq in some:
            at, outcomes = time_of(result.interaction), outcome_marks(result.scores)
            yield search_index.entry_of(seq, at, result, outcomes)


def _positions(
    conn: Connection, wanted: Filter, limit: int, before: Position | None
) -> list[Position]:
    in_columns, only_indexed = _terms_of(wanted)
    if not (in_columns or only_indexed) or search_index.lacks_older_results(conn):
        if only_indexed:
            raise UnavailableError(
                "the results of the earlier release are still being indexed, so this search "
                "would miss some: try again shortly"
            )
        matching = select(results.c.time, results.c.seq).where(
            is_match(conn, results, wanted), *_within(results.c.time, wanted, before)
        )
        rows = conn.execute(matching.order_by(*_NEWEST_FIRST).limit(limit))
        return [(time, seq) for time, seq in rows]
    found = _among_newest(conn, wanted, before)
    if len(found) >= limit and not only_indexed:
        return found[:limit]
    lookup = Lookup(conn, {*in_columns, *only_indexed})
    if len(found) >= limit:
        by_block = lookup.matches({lookup.extents.around(seq).start for _, seq in found})
        seqs = set[int]().union(*by_block.values())
        found = [position for position in found if position[1] in seqs]
    return found[:limit] if len(found) >= limit else _by_block(conn, lookup, wanted, limit, before)


def _terms_of(wanted: Filter) -> tuple[list[str], list[str]]:
    """The terms that `is_match` also checks, and those that only the index knows."""

    def attributes(*kinds: str) -> list[str]:
        values = ((kind, getattr(wanted, kind)) for kind in kinds)
        return [terms.attribute(kind, value) for kind, value in values if value is not None]

    in_columns = attributes("agent", "version", "model")
    dimension = None if wanted.dimension == "overall" else wanted.dimension
    if dimension or wanted.outcome:
        in_columns.append(terms.outcome(dimension, wanted.outcome))
    labels = [terms.attribute("label", label) for label in wanted.labels]
    return in_columns, [*attributes("tool", "cause"), *labels, *wanted.words]


def _among_newest(conn: Connection, wanted: Filter, before: Position | None) -> list[Position]:
    rows = select(results.c.time, results.c.seq, is_match(conn, results, wanted))
    query = rows.where(*_within(results.c.time, wanted, before)).order_by(*_NEWEST_FIRST)
    recent = query.limit(NEWEST_ROWS).subquery()
    matches = select(recent.c.time, recent.c.seq).where(recent.c.matches)
    return sorted(((time, seq) for time, seq in conn.execute(matches).all()), reverse=True)


def _by_block(
    conn: Connection, lookup: Lookup, wanted: Filter, limit: int, before: Position | None
) -> list[Position]:
    """Reads the blocks from the latest back, until none that is left can reach the page."""
    in_range = [
        (latest, block)
        for block, (earliest, latest) in lookup.spans.items()
        if (wanted.since is None or latest >= wanted.since)
        and (before is None or earliest <= before[0])
    ]
    # Arithmetic on the time, and no agent apart from the match, keep other indexes out of the plan.
    checked = select(results.c.time, results.c.seq).where(
        func.coalesce(is_match(conn, results, wanted), False),
        *_within(results.c.time + 0, wanted, before),
    )
    found: list[Position] = []
    candidates: list[int] = []

    def check_candidates() -> None:
        for some in chunks(candidates):
            rows = conn.execute(checked.where(results.c.seq.in_(some))).all()
            found.extend((time, seq) for time, seq in rows)
        found[:] = sorted(found, reverse=True)[:limit]
        candidates.clear()

    for group in chunks(sorted(in_range, reverse=True), BLOCKS_AT_ONCE):
        matches = lookup.matches([block for _, block in group])
        for latest, block in group:
            if len(found) == limit and found[-1] >= (latest, block + search_index.BLOCK_ROWS):
                check_candidates()
                return found
            candidates += matches.get(block, ())
            if len(candidates) >= limit:
                check_candidates()
    check_candidates()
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
    for name in ("agent", "version", "model"):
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
