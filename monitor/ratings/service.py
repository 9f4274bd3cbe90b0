"""The rules of human evaluation, the same from the pages and the API."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Annotated

from pydantic import Field

from monitor.cases.harvest import FailedInteraction, make_case
from monitor.config import Config
from monitor.config.auth import ANONYMOUS, MAX_NAME, Person
from monitor.config.root import FEEDBACK, HUMAN
from monitor.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from monitor.formats.bodies import Body
from monitor.ratings.selection import STRATEGIES, Strategy, candidate, pick
from monitor.store import Connection, Store, decisions, results, search, text_sizes
from monitor.store.decisions import MAX_COMMENT, REPEAT_SECONDS, Signature
from monitor.store.ratings import (
    Answer,
    InteractionKey,
    Scale,
    assignments,
    moment,
    remove_batch,
    sampling,
)
from monitor.store.ratings.assignments import RatingBatch, Task
from monitor.store.ratings.raters import identity, yet_to_rate
from monitor.store.sql import as_key, lock
from scorers import Score
from scorers.redaction import Redactor

POOL = 500
"""Edge cases are picked among this many random interactions and as many random failures."""

MAX_FEEDBACK = 20_000

Rater = Annotated[str, Field(pattern=r"\S", max_length=MAX_NAME)]


class BatchPlan(Body):
    strategy: Strategy = "edge_cases"
    size: Annotated[int, Field(ge=1, le=500)] = 20
    name: Annotated[str, Field(max_length=100)] = ""
    agent: str | None = None
    hours: Annotated[float, Field(gt=0, le=1e6)] | None = None
    ratings_each: Annotated[int, Field(ge=1, le=5)] = 1
    raters: Annotated[list[Rater], Field(max_length=100)] = []
    comment: Annotated[str, Field(max_length=MAX_COMMENT)] = ""


class ByRater(Body):
    rater: Annotated[Rater | None, Field(description="Needed only with a shared token.")] = None


class Submission(ByRater):
    scores: dict[str, int]
    feedback: Annotated[str, Field(max_length=MAX_FEEDBACK)] = ""


class Unratable(ByRater):
    feedback: Annotated[str, Field(max_length=MAX_FEEDBACK)] = ""


def is_rater_of(task: Task, rater: str) -> bool:
    return task.rater is not None and identity(task.rater) == identity(stored_name(rater))


class RatingService:
    def __init__(
        self, config: Config, store: Store, redactor: Redactor, person: Person = ANONYMOUS
    ) -> None:
        self._config, self._store, self._redactor = config, store, redactor
        self._person = person

    def rater(self, given: str | None) -> str:
        """Under which name the person rates: their own if they have one, else the one they give."""
        if not self._person.is_named:
            if given is None:
                raise InputError("rater: give the rater's name")
            return stored_name(given)
        own = stored_name(self._person.name)
        if given is not None and identity(stored_name(given)) != identity(own):
            raise ForbiddenError(f"{own} cannot rate under another name")
        return own

    def batches(self, limit: int, offset: int = 0) -> list[RatingBatch]:
        with self._store.read() as conn:
            return assignments.list_batches(conn, self._stale, limit, offset)

    def batch(self, batch_id: int) -> RatingBatch:
        with self._store.read() as conn:
            return self._batch(conn, batch_id)

    def tasks(self, batch_id: int, limit: int, offset: int = 0) -> list[Task]:
        with self._store.read() as conn:
            self._batch(conn, batch_id)
            return assignments.list_tasks(conn, batch_id, self._stale, limit, offset)

    def task(self, task_id: int) -> Task:
        with self._store.read() as conn:
            return self._task(conn, task_id)

    def is_held_by(self, task_id: int, rater: str) -> bool:
        with self._store.read() as conn:
            return assignments.is_held_by(conn, task_id, stored_name(rater))

    def hidden_from(self, rater: str) -> set[InteractionKey]:
        """The interactions whose scores and ratings would bias what this rater has yet to do."""
        if self._person.role == "viewer":
            return set()
        with self._store.read() as conn:
            return yet_to_rate(conn, stored_name(rater))

    def create_batch(self, plan: BatchPlan, form_shown_at: float | None = None) -> RatingBatch:
        """A form that is sent twice in a moment gives the same batch both times."""
        raters = list({identity(name): name for name in map(stored_name, plan.raters)}.values())
        if 0 < len(raters) < plan.ratings_each:
            raise InputError(f"{plan.ratings_each} ratings each need as many raters, or none named")
        now = time.time()
        agent = as_key(self._redactor.identifier(plan.agent)) if plan.agent else None
        with self._store.read() as conn:
            reasons, uniform = self._choose(conn, plan, agent)
        # A task's place must not tell why it was chosen.
        seqs, turns = random.sample(list(reasons), len(reasons)), cycle(raters or [None])
        batch = RatingBatch(
            name=as_key(self._redactor.start().text(plan.name.strip()))
            or STRATEGIES[plan.strategy],
            strategy=plan.strategy,
            uniform=uniform,
            agent=agent,
            created_at=moment(now),
            scales={
                name: Scale(scale.question, scale.labels, scale.highest_failing)
                for name, scale in self._config.review.scales.items()
            },
        )

        def add_items(conn: Connection, batch_id: int, piece: list[int]) -> None:
            chosen = (
                (entry.result, reasons[entry.seq], list(islice(turns, plan.ratings_each)))
                for entry in search.load(conn, piece)
                if entry.text_kept
            )
            assignments.insert_items(conn, batch_id, chosen)

        with self._store.read() as conn:
            first_piece, *more = text_sizes.in_pieces(conn, seqs)
        with self._changing() as conn:
            if form_shown_at is not None:
                since = max(form_shown_at, now - REPEAT_SECONDS)
                if first := assignments.made_like(conn, batch, since):
                    return self._batch(conn, first)
            batch_id = assignments.insert_batch(conn, batch)
            add_items(conn, batch_id, first_piece)
            if not self._batch(conn, batch_id).total:
                raise ConflictError(
                    "no interaction fits that has its text and is not in a batch yet"
                )
            self._record(conn, batch_id, "made", plan.comment)
        for piece in more:  # each by itself, so that the pipeline never waits long to write
            with self._changing() as conn:
                add_items(conn, self._batch(conn, batch_id).id, piece)
        return self.batch(batch_id)

    def delete_batch(self, batch_id: int, comment: str = "") -> RatingBatch:
        """Remove it with its tasks and ratings, and return it as it was. Its cases stay."""
        with self._changing() as conn:
            self._record(conn, batch_id, "deleted", comment)
            batch = self._batch(conn, batch_id)
            remove_batch(conn, batch_id)
            return batch

    def claim(self, batch_id: int, rater: str | None, after_item: int = 0) -> Task | None:
        """Start the rater's next task, or give back the one in hand. None if none is left."""
        rater = self.rater(rater)
        with self._changing() as conn:
            self._batch(conn, batch_id)
            task_id = assignments.next_for(conn, batch_id, rater, self._stale, after_item)
            if task_id is None:
                return None
            if self._task(conn, task_id).status == "pending":
                assignments.hand_to(conn, task_id, rater, time.time())
            return self._task(conn, task_id)

    def release(self, task_id: int, rater: str | None) -> Task:
        """Give a task back to the pool."""
        with self._changing() as conn:
            self._held(conn, task_id, self.rater(rater))
            assignments.hand_to(conn, task_id, None, None)
            return self._task(conn, task_id)

    def assign(self, task_id: int, rater: str | None, comment: str = "") -> Task:
        """Reserve a pending task for a rater, or for nobody."""
        with self._changing() as conn:
            if self._task(conn, task_id).status != "pending":
                raise ConflictError("only a pending task can be assigned")
            if not assignments.hand_to(conn, task_id, rater and stored_name(rater), None):
                raise ConflictError("that rater already has a task on this interaction")
            task = self._task(conn, task_id)
            action = f"task {task_id} " + (f"assigned to {task.rater}" if rater else "unassigned")
            self._record(conn, task.batch_id, action, comment)
            return task

    def submit(self, task_id: int, submission: Submission) -> Task:
        """The same rating again, as after a double click, changes nothing and is no error."""
        rater = self.rater(submission.rater)
        with self._changing() as conn:
            task = self._task(conn, task_id)
            feedback = self._redacted(task, submission.feedback)
            if task.result and is_rater_of(task, rater):
                saved = task.result.rating
                if (saved.scores, saved.feedback) == (submission.scores, feedback):
                    return task
            self._held(conn, task_id, rater)
            scales = self._batch(conn, task.batch_id).scales
            points = _checked(submission.scores, scales)
            low = [name for name, point in points.items() if point <= scales[name].low]
            case_id = None
            if low:
                failure = FailedInteraction(
                    task.interaction, {HUMAN: _failed(points, scales, feedback)}
                )
                case_id = make_case(conn, failure, self._config.cases.max_pending)
            current = results.get(conn, task.interaction.agent, task.interaction.id)
            scores = current.result.scores if current else None
            answer = Answer(points, low, feedback, case_id, self._person.name)
            assignments.complete(conn, task, answer, scores, time.time())
            return self._task(conn, task_id)

    def mark_unratable(self, task_id: int, report: Unratable) -> Task:
        """Close a task without a rating. Its rater is not offered the interaction again."""
        rater = self.rater(report.rater)
        with self._changing() as conn:
            task = self._task(conn, task_id)
            if task.status != "unratable" or not is_rater_of(task, rater):
                self._held(conn, task_id, rater)
                reason = self._redacted(task, report.feedback)
                assignments.close_as_unratable(conn, task_id, reason, self._person.name)
            return self._task(conn, task_id)

    def _record(self, conn: Connection, batch_id: int, action: str, comment: str) -> None:
        signature = Signature.of(self._person.name, comment, self._redactor)
        decisions.record(conn, "batch", batch_id, action, signature)

    def _redacted(self, task: Task, feedback: str) -> str:
        return self._redactor.start_about(task.interaction).text(feedback.strip())

    @property
    def _stale(self) -> float:
        return time.time() - self._config.review.abandon_minutes * 60

    @contextmanager
    def _changing(self) -> Iterator[Connection]:
        with self._store.write() as conn:
            lock(conn, "ratings")
            yield conn

    def _batch(self, conn: Connection, batch_id: int) -> RatingBatch:
        if (batch := assignments.get_batch(conn, batch_id, self._stale)) is None:
            raise NotFoundError("no such batch")
        return batch

    def _task(self, conn: Connection, task_id: int) -> Task:
        if (task := assignments.get_task(conn, task_id, self._stale)) is None:
            raise NotFoundError("no such task")
        return task

    def _held(self, conn: Connection, task_id: int, rater: str) -> Task:
        task = self._task(conn, task_id)
        if task.status == "completed":
            raise ConflictError("this task is already completed, and a rating is never replaced")
        if task.status == "unratable":
            raise ConflictError("this task was closed as one that cannot be rated")
        if not assignments.is_held_by(conn, task_id, stored_name(rater)):
            raise ConflictError("this rater has not started the task, or it has passed to another")
        return task

    def _choose(
        self, conn: Connection, plan: BatchPlan, agent: str | None
    ) -> tuple[dict[int, Strategy], bool]:
        """The chosen results' reasons by `seq`, and whether they stand for the traffic."""
        since = plan.hours and time.time() - plan.hours * 3600
        if plan.strategy == "uniform":
            drawn, missed = sampling.uniform(conn, plan.size, agent, since, reuse=True)
            return dict.fromkeys(drawn, "uniform"), not missed
        drawn, _ = sampling.uniform(conn, POOL, agent, since, reuse=False)
        seqs = list({*drawn, *sampling.failing(conn, POOL, agent, since)})
        random.shuffle(seqs)  # breaks ties
        thresholds = {each.name: each.threshold for each in self._config.active_dimensions}
        weights = {each.name: each.weight for each in self._config.active_dimensions}
        weights[FEEDBACK] = self._config.feedback.weight
        pool = [
            candidate(entry.seq, entry.result, thresholds, weights)
            for some in search.load_in_pieces(conn, seqs, 50)
            for entry in some
            if entry.text_kept
        ]
        return pick(pool, plan.strategy, plan.size), False


def stored_name(rater: str) -> str:
    return as_key(" ".join(rater.split()))


def _checked(points: dict[str, int], scales: dict[str, Scale]) -> dict[str, int]:
    if points.keys() != scales.keys():
        raise InputError(f"give one score for each of {', '.join(scales)}")
    for name, scale in scales.items():
        if not 1 <= points[name] <= len(scale.labels):
            raise InputError(f"{name} runs from 1 to {len(scale.labels)}")
    return {name: points[name] for name in scales}


def _failed(points: dict[str, int], scales: dict[str, Scale], feedback: str) -> Score:
    worst = min((point - 1) / (len(scales[name].labels) - 1) for name, point in points.items())
    rated = ", ".join(f"{n} {point} of {len(scales[n].labels)}" for n, point in points.items())
    return Score(worst, feedback or f"rated {rated}", [feedback] if feedback else [], passed=False)
