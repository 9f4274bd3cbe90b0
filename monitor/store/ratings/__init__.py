"""Batches, their items, and one task per item and rater.

An item has its own copy of the interaction and its scores, so ratings outlive the results.
"""

from collections.abc import Iterator, Sequence, Set
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Row,
    Select,
    Table,
    Text,
    delete,
    func,
    select,
)

from monitor.store import decisions, text_sizes
from monitor.store.bulk import NUMBERS, is_among, rows_with
from monitor.store.database import Store
from monitor.store.sql import Serial, chunks, metadata
from scorers import Interaction, Score

batches = Table(
    "rating_batches",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("name", Text, nullable=False),
    Column("strategy", Text, nullable=False),
    Column("uniform", Boolean, nullable=False),  # whether it stands for the traffic
    Column("agent", Text),
    Column("created_at", Double, nullable=False),
    Column("scales", Text, nullable=False),  # JSON: as they were configured then
    sqlite_autoincrement=True,
)

items = Table(
    "rating_items",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("batch_id", BigInteger, nullable=False, index=True),
    Column("result_id", Text, nullable=False),
    Column("trace_id", Text),
    Column("session_id", Text),
    Column("agent", Text, nullable=False),
    Column("version", Text),
    Column("chosen_for", Text, nullable=False),
    Column("scores", Text, nullable=False),  # JSON
    Column("interaction", Text, nullable=False),  # JSON
    sqlite_autoincrement=True,
)

tasks = Table(
    "rating_tasks",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("batch_id", BigInteger, nullable=False, index=True),
    Column("item_id", BigInteger, nullable=False, index=True),
    Column("rater", Text),  # for whom it is reserved, or who started it
    Column("started_at", Double),
    Column("completed_at", Double),
    Column("rating", Text),  # JSON: Answer. Without `completed_at`, the task is unratable
    sqlite_autoincrement=True,
)


InteractionKey = tuple[str, str]
"""An interaction's agent and id."""


class Scale(Struct):
    question: str
    labels: list[str]
    low: int
    """A rating of this or less is a failure."""


class Answer(Struct):
    scores: dict[str, int]
    low: list[str]
    """The scales on which it is a failure."""
    feedback: str
    case_id: str | None
    by: str | None = None
    """Who was signed in. With a shared token, the rater's name is only what they typed."""


class Rating(Struct, kw_only=True):
    """A completed task."""

    task_id: int
    batch_id: int
    uniform: bool
    interaction_id: str
    agent: str
    version: str | None
    rater: str
    by: str | None = None
    scores: dict[str, int]
    low: list[str]
    feedback: str
    completed_at: datetime
    seconds_spent: float
    case_id: str | None
    automated: dict[str, Score]
    scales: dict[str, Scale] = {}
    """As its rater saw them."""
    interaction: Interaction | None = None


read_answer = msgspec.json.Decoder(Answer).decode
read_scales = msgspec.json.Decoder(dict[str, Scale]).decode
read_scores = msgspec.json.Decoder(dict[str, Score]).decode
read_interaction = msgspec.json.Decoder(Interaction).decode

is_completed = tasks.c.completed_at.is_not(None)
is_open = tasks.c.rating.is_(None)


def listing(
    conn: Connection,
    *,
    batch_id: int | None = None,
    agent: str | None = None,
    after: int = 0,
    limit: int | None = None,
    hidden: Set[InteractionKey] = frozenset(),
) -> Iterator[Rating]:
    """In the order of their tasks' ids, without their text or the `hidden` interactions' ones."""
    copied = [items.c[name] for name in ("result_id", "agent", "version", "scores")]
    copied += [batches.c.uniform, batches.c.scales]
    query = (
        select(tasks, *copied)
        .join_from(tasks, items, items.c.id == tasks.c.item_id)
        .join(batches, batches.c.id == tasks.c.batch_id)
        .where(is_completed, tasks.c.id > after)
    )
    if batch_id is not None:
        query = query.where(tasks.c.batch_id == batch_id)
    if agent is not None:
        query = query.where(items.c.agent == agent)
    at_most = None if limit is None else limit + count_of(conn, hidden)
    rows = conn.execute(query.order_by(tasks.c.id).limit(at_most)).all()
    for row in [row for row in rows if (row.agent, row.result_id) not in hidden][:limit]:
        yield _rating(row)


def count_of(conn: Connection, keys: Set[InteractionKey]) -> int:
    """How many ratings these interactions have."""
    if not keys:
        return 0
    return sum(tuple(row) in keys for row in conn.execute(interactions_of(is_completed)))


def interactions_of(*conditions: ColumnElement[bool]) -> Select[str, str]:
    """The agent and id of the interaction of each task that matches."""
    query = select(items.c.agent, items.c.result_id)
    return query.join_from(items, tasks, items.c.id == tasks.c.item_id).where(*conditions)


def in_pieces(conn: Connection, task_ids: Sequence[int], copies: int = 1) -> Iterator[list[int]]:
    """At least one piece, in order. So many copies of its tasks' text fit in memory."""
    sizes = rows_with(conn, _of_tasks(func.length(items.c.interaction)), task_ids)
    return text_sizes.by_size(task_ids, {key: size * copies for key, size in sizes})


def interactions(conn: Connection, task_ids: Sequence[int]) -> Iterator[tuple[int, Interaction]]:
    """Of those tasks that exist, in order, with only a few in memory at a time."""
    for piece in in_pieces(conn, task_ids):
        yield from _interactions_at_once(conn, piece)


def with_texts(conn: Connection, piece: Sequence[Rating]) -> Iterator[Rating]:
    """For ratings whose texts fit in memory together. One that has been erased is left out."""
    by_task = {rating.task_id: rating for rating in piece}
    for task_id, interaction in _interactions_at_once(conn, list(by_task)):
        yield replace(by_task[task_id], interaction=interaction)


def read_in_pieces(store: Store, given: Sequence[Rating]) -> Iterator[list[Rating]]:
    """With their texts, for slow work: it holds no connection between pieces."""
    by_task = {rating.task_id: rating for rating in given}
    with store.read() as conn:
        pieces = in_pieces(conn, list(by_task), text_sizes.WORKING_COPIES)
    for piece in pieces:
        with store.read() as conn:
            found = list(with_texts(conn, [by_task[task_id] for task_id in piece]))
        yield found


def _interactions_at_once(
    conn: Connection, task_ids: Sequence[int]
) -> Iterator[tuple[int, Interaction]]:
    texts = dict(rows_with(conn, _of_tasks(items.c.interaction), task_ids))
    return ((key, read_interaction(texts[key])) for key in task_ids if key in texts)


def _of_tasks(column: ColumnElement[Any]) -> Select[int, Any]:
    query = select(tasks.c.id, column).join_from(tasks, items, items.c.id == tasks.c.item_id)
    return query.where(is_among(tasks.c.id, NUMBERS))


def forget(conn: Connection, ids: Sequence[str], session_id: str | None, agent: str | None) -> int:
    """Erase the tasks and ratings of these interactions or traces; returns the number of rows."""
    chosen = items.c.result_id.in_(ids) | items.c.trace_id.in_(ids)
    if session_id is not None:
        chosen |= items.c.session_id == session_id
    return _remove_items(conn, chosen if agent is None else chosen & (items.c.agent == agent))


def expire(conn: Connection, before: float) -> None:
    """Remove what nobody rated from the batches made before then, and the batches left empty."""
    is_old = batches.c.created_at < before
    rated = select(tasks.c.id).where(tasks.c.item_id == items.c.id, is_completed).exists()
    _remove_items(conn, items.c.batch_id.in_(select(batches.c.id).where(is_old)) & ~rated)
    emptied = delete(batches).where(is_old, batches.c.id.not_in(select(items.c.batch_id)))
    decisions.remove(conn, "batch", conn.scalars(emptied.returning(batches.c.id)).all())


def remove_batch(conn: Connection, batch_id: int) -> None:
    _remove_items(conn, items.c.batch_id == batch_id)
    conn.execute(delete(batches).where(batches.c.id == batch_id))


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _remove_items(conn: Connection, chosen: ColumnElement[bool]) -> int:
    return sum(
        conn.execute(delete(table).where(column.in_(some))).rowcount
        for some in chunks(conn.scalars(select(items.c.id).where(chosen)).all())
        for table, column in ((tasks, tasks.c.item_id), (items, items.c.id))
    )


def _rating(row: Row[Any]) -> Rating:
    answer = read_answer(row.rating)
    return Rating(
        task_id=row.id,
        batch_id=row.batch_id,
        uniform=row.uniform,
        interaction_id=row.result_id,
        agent=row.agent,
        version=row.version,
        rater=row.rater,
        by=answer.by,
        scores=answer.scores,
        low=answer.low,
        feedback=answer.feedback,
        completed_at=moment(row.completed_at),
        seconds_spent=round(row.completed_at - row.started_at, 1),
        case_id=answer.case_id,
        automated=read_scores(row.scores),
        scales=read_scales(row.scales),
    )
