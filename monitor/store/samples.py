"""Reads stored turns in bulk, newest first, with what each stands for."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from monitor.store import search
from monitor.store.results import Stored, results, texts
from monitor.store.search import Filter

PAGE = 500


def turns(conn: Connection, wanted: Filter) -> Iterator[list[Stored]]:
    """All that match, a page at a time."""
    before = None
    while True:
        page, before = search.newest(conn, wanted, PAGE, before)
        yield page
        if before is None:
            return


def turns_with_text(conn: Connection, agent: str | None, limit: int) -> Iterator[list[Stored]]:
    query = select(texts.c.seq).order_by(texts.c.seq.desc()).limit(limit)
    if agent is not None:
        query = query.join(results, results.c.seq == texts.c.seq).where(results.c.agent == agent)
    return search.load_in_pieces(conn, conn.scalars(query).all(), PAGE)


def weights(conn: Connection, entries: Sequence[Stored]) -> list[float]:
    """For how many of the traffic each kept text stands: one over its chance of being kept."""
    query = select(texts.c.seq, texts.c.chance).where(texts.c.seq.in_([e.seq for e in entries]))
    chances = {row.seq: row.chance for row in conn.execute(query)}
    return [1 / (chances.get(entry.seq) or 1) for entry in entries]
