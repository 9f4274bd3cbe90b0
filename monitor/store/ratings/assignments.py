"""Reads and changes batches and tasks. A task started before `stale` counts as abandoned."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Row, Select, case, func, select, update

from monitor.store import decisions
from monitor.store.decisions import Decision
from monitor.store.ratings import (
    Answer,
    Scale,
    batches,
    in_pieces,
    is_completed,
    is_open,
    items,
    moment,
    read_answer,
    read_interaction,
    read_scales,
    read_scores,
    tasks,
)
from monitor.store.ratings.raters import spellings
from monitor.store.sql import as_json
from scorers import Interaction, Result, Score

TaskStatus = Literal["pending", "in_progress", "completed", "unratable"]


class RatingBatch(Struct, kw_only=True):
    id: int = 0
    name: str
    strategy: str
    uniform: bool
    agent: str | None
    created_at: datetime
    scales: dict[str, Scale]
    pending: int = 0
    in_progress: int = 0
    completed: int = 0
    unratable: int = 0
    decisions: list[Decision] = []

    @property
    def total(self) -> int:
        return self.remaining + self.completed + self.unratable

    @property
    def remaining(self) -> int:
        return self.pending + self.in_progress


class Revealed(Struct):
    """What a rater sees only once they have submitted."""

    rating: Answer
    completed_at: datetime
    seconds_spent: float
    chosen_for: str
    automated: dict[str, Score]


class Task(Struct, kw_only=True):
    id: int
    batch_id: int
    item_id: int
    """Tasks that share it are about the same interaction."""
    status: TaskStatus
    rater: str | None
    interaction: Interaction
    result: Revealed | None
    why_unratable: str | None = None


def insert_batch(conn: Connection, batch: RatingBatch) -> int:
    values = {name: getattr(batch, name) for name in ("name", "strategy", "uniform", "agent")}
    values |= {"created_at": batch.created_at.timestamp(), "scales": as_json(batch.scales)}
    batch_id: int = conn.execute(batches.insert().returning(batches.c.id), values).scalar_one()
    return batch_id


def insert_items(
    conn: Connection, batch_id: int, chosen: Iterable[tuple[Result, str, Sequence[str | None]]]
) -> None:
    """Each result comes with why it was chosen, and a rater or None for each of its tasks."""
    for result, chosen_for, raters in chosen:
        labels = ("trace_id", "session_id", "agent", "version")
        item = {name: getattr(result.interaction, name) for name in labels} | {
            "batch_id": batch_id,
            "result_id": result.id,
            "chosen_for": chosen_for,
            "scores": as_json(result.scores),
            "interaction": as_json(result.interaction),
        }
        item_id = conn.scalar(items.insert().returning(items.c.id), item)
        rows = [{"batch_id": batch_id, "item_id": item_id, "rater": rater} for rater in raters]
        conn.execute(tasks.insert(), rows)


def list_batches(conn: Connection, stale: float, limit: int, offset: int = 0) -> list[RatingBatch]:
    """The newest first."""
    query = select(batches).order_by(batches.c.id.desc()).limit(limit).offset(offset)
    return _batches(conn, query, stale)


def get_batch(conn: Connection, batch_id: int, stale: float) -> RatingBatch | None:
    return next(iter(_batches(conn, select(batches).where(batches.c.id == batch_id), stale)), None)


def list_tasks(
    conn: Connection, batch_id: int, stale: float, limit: int, offset: int
) -> list[Task]:
    """Fewer than `limit` if their texts are very long."""
    ids = select(tasks.c.id).where(tasks.c.batch_id == batch_id).order_by(tasks.c.id)
    page = conn.scalars(ids.limit(limit).offset(offset)).all()
    query = _tasks(stale).where(tasks.c.id.in_(next(in_pieces(conn, page))))
    return [_task(row) for row in conn.execute(query.order_by(tasks.c.id))]


def get_task(conn: Connection, task_id: int, stale: float) -> Task | None:
    row = conn.execute(_tasks(stale).where(tasks.c.id == task_id)).first()
    return None if row is None else _task(row)


def made_like(conn: Connection, batch: RatingBatch, since: float) -> int | None:
    """A batch of the same name, strategy and agent that was made since then."""
    alike = [batches.c[name] == getattr(batch, name) for name in ("name", "strategy", "agent")]
    found: int | None = conn.scalar(
        select(batches.c.id).where(*alike, batches.c.created_at >= since)
    )
    return found


def next_for(conn: Connection, batch_id: int, rater: str, stale: float, after: int) -> int | None:
    """The task that the rater has in hand, or else the first open to them after this id."""
    names = spellings(conn, rater)
    is_own = tasks.c.rater.is_not(None) & tasks.c.rater.in_(names)
    in_pool = tasks.c.rater.is_(None) | (tasks.c.started_at < stale)
    query = (
        select(tasks.c.id)
        .where(tasks.c.batch_id == batch_id, is_open)
        .where(is_own | (in_pool & ~_has_sibling_of(names)))
        .order_by(
            (is_own & tasks.c.started_at.is_not(None)).desc(),
            is_own.desc(),
            tasks.c.item_id <= after,
            tasks.c.id,
        )
    )
    task_id: int | None = conn.scalar(query.limit(1))
    return task_id


def hand_to(conn: Connection, task_id: int, rater: str | None, started_at: float | None) -> bool:
    """False if it is closed, or if the rater has another task on the same interaction."""
    change = update(tasks).where(tasks.c.id == task_id, is_open)
    if rater is not None:
        change = change.where(~_has_sibling_of(spellings(conn, rater)))
    return conn.execute(change.values(rater=rater, started_at=started_at)).rowcount == 1


def is_held_by(conn: Connection, task_id: int, rater: str) -> bool:
    """True for an abandoned task too, until someone else takes it."""
    query = select(tasks.c.id).where(
        tasks.c.id == task_id, tasks.c.rater.in_(spellings(conn, rater))
    )
    return conn.scalar(query.where(tasks.c.started_at.is_not(None), is_open)) is not None


def complete(
    conn: Connection, task: Task, answer: Answer, scores: Mapping[str, Score] | None, now: float
) -> None:
    """`scores` replace the item's copy: the judge's may have come since it was made."""
    done = {"completed_at": now, "rating": as_json(answer)}
    conn.execute(update(tasks).where(tasks.c.id == task.id).values(done))
    if scores is not None:
        conn.execute(update(items).where(items.c.id == task.item_id).values(scores=as_json(scores)))


def close_as_unratable(conn: Connection, task_id: int, reason: str, by: str) -> None:
    no_rating = as_json(Answer({}, [], reason, None, by))
    conn.execute(update(tasks).where(tasks.c.id == task_id).values(rating=no_rating))


def _status(stale: float) -> ColumnElement[str]:
    return case(
        (is_completed, "completed"),
        (~is_open, "unratable"),
        (tasks.c.started_at >= stale, "in_progress"),
        else_="pending",
    ).label("status")


def _has_sibling_of(names: Sequence[str]) -> ColumnElement[bool]:
    other = tasks.alias()
    same_item = (other.c.item_id == tasks.c.item_id) & (other.c.id != tasks.c.id)
    return select(other.c.id).where(same_item, other.c.rater.in_(names)).exists()


def _batches(conn: Connection, query: Select[*tuple[Any, ...]], stale: float) -> list[RatingBatch]:
    found = {
        row.id: RatingBatch(
            id=row.id,
            name=row.name,
            strategy=row.strategy,
            uniform=row.uniform,
            agent=row.agent,
            created_at=moment(row.created_at),
            scales=read_scales(row.scales),
        )
        for row in conn.execute(query)
    }
    counts = select(tasks.c.batch_id, _status(stale), func.count()).where(
        tasks.c.batch_id.in_(found)
    )
    for batch_id, status, count in conn.execute(counts.group_by(tasks.c.batch_id, "status")):
        setattr(found[batch_id], status, count)
    for key, made in decisions.of(conn, "batch", list(found)).items():
        found[int(key)].decisions = made
    return list(found.values())


def _tasks(stale: float) -> Select[*tuple[Any, ...]]:
    copied = (items.c.chosen_for, items.c.scores, items.c.interaction)
    return select(tasks, _status(stale), *copied).join(items, items.c.id == tasks.c.item_id)


def _task(row: Row[Any]) -> Task:
    result = None
    if row.status == "completed":
        answer, seconds = read_answer(row.rating), round(row.completed_at - row.started_at, 1)
        at = moment(row.completed_at)
        result = Revealed(answer, at, seconds, row.chosen_for, read_scores(row.scores))
    abandoned = row.status == "pending" and row.started_at is not None
    return Task(
        id=row.id,
        batch_id=row.batch_id,
        item_id=row.item_id,
        status=row.status,
        rater=None if abandoned else row.rater,
        interaction=read_interaction(row.interaction),
        result=result,
        why_unratable=read_answer(row.rating).feedback if row.status == "unratable" else None,
    )
