"""Draws results at random for people to rate."""

import operator
from collections.abc import Iterator, Set

from sqlalchemy import ColumnElement, Connection, Table, and_, func, select

from monitor.store.ratings import batches, items
from monitor.store.results import failures, results, texts

NEARBY = 16


def uniform(
    conn: Connection, size: int, agent: str | None, since: float | None, *, reuse: bool
) -> tuple[list[int], int]:
    """The `seq` of results that have text, and how many more were drawn that nothing stands for.

    Text is kept for every failure but only for some passes, so a plain draw of texts would hold
    too many failures. A drawn result without text gives its place to the nearest one that has text
    and the same agent and verdict. With `reuse`, only earlier uniform batches are avoided: leaving
    out what was picked for being odd would bias this one.
    """
    used = _in_batches(conn, only_uniform=reuse)
    population = select(results.c.seq).where(*_among(results, agent, since))
    draw = population.order_by(func.random()).limit(size + len(used)).subquery()
    rows = conn.execute(
        select(results.c.seq, results.c.agent, results.c.passed, texts.c.seq.is_not(None))
        .join(draw, draw.c.seq == results.c.seq)
        .outerjoin(texts, texts.c.seq == results.c.seq)
        .order_by(func.random())
    )
    drawn = [row for row in rows if row.seq not in used][:size]
    chosen = {seq for seq, _, _, has_text in drawn if has_text}
    exhausted = set()
    for seq, its_agent, passed, has_text in drawn:
        if not has_text and (its_agent, passed) not in exhausted:
            other = _stand_in(conn, seq, its_agent, passed, since, used | chosen)
            if other is None:
                exhausted.add((its_agent, passed))
            else:
                chosen.add(other)
    return list(chosen), len(drawn) - len(chosen)


def failing(conn: Connection, size: int, agent: str | None, since: float | None) -> set[int]:
    query = select(failures.c.seq).where(*_among(failures, agent, since))
    drawn = conn.scalars(query.order_by(func.random()).limit(size))
    return set(drawn) - _in_batches(conn, only_uniform=False)


def _among(table: Table, agent: str | None, since: float | None) -> Iterator[ColumnElement[bool]]:
    # Older text has expired. The sum makes the database read a small index, and not the table.
    yield table.c.seq + 0 >= select(func.min(texts.c.seq)).scalar_subquery()
    if agent is not None:
        yield table.c.agent == agent
    if since is not None:
        yield table.c.time >= since


def _in_batches(conn: Connection, *, only_uniform: bool) -> set[int]:
    query = select(results.c.seq).join(
        items, (items.c.result_id == results.c.id) & (items.c.agent == results.c.agent)
    )
    if only_uniform:
        query = query.join(batches, batches.c.id == items.c.batch_id).where(batches.c.uniform)
    return set(conn.scalars(query))


def _stand_in(
    conn: Connection, seq: int, agent: str, passed: bool, since: float | None, taken: Set[int]
) -> int | None:
    # A subquery that gives a value makes the database walk the texts in order, and stop early.
    is_alike = and_(results.c.passed == passed, *_among(results, agent, since))
    alike = select(is_alike).where(results.c.seq == texts.c.seq).scalar_subquery()
    for beyond, order in ((operator.gt, texts.c.seq), (operator.lt, texts.c.seq.desc())):
        query, last = select(texts.c.seq).where(alike).order_by(order).limit(NEARBY), seq
        while nearby := conn.scalars(query.where(beyond(texts.c.seq, last))).all():
            if free := [int(other) for other in nearby if other not in taken]:
                return free[0]
            last = nearby[-1]
    return None
