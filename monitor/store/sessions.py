"""One row per conversation. Its turns are the results with its agent and session id."""

import time
from collections.abc import Collection, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Dialect,
    Double,
    Index,
    Row,
    Table,
    Text,
    bindparam,
    delete,
    func,
    literal_column,
    null,
    select,
    update,
)

from monitor.errors import AmbiguousError
from monitor.store import results, search, session_turns, text_sizes
from monitor.store.bulk import KEYS, BulkWrite, is_among, rows_with
from monitor.store.results import Stored
from monitor.store.search import Filter
from monitor.store.sql import as_json, lock, metadata, upsert
from scorers import Interaction, Score
from scorers.evaluator import failed_in

sessions = Table(
    "sessions",
    metadata,
    Column("session_id", Text, primary_key=True),
    Column("agent", Text, primary_key=True),
    Column("started", Double, nullable=False),  # the times of its first and last turns
    Column("last_turn", Double, nullable=False, index=True),
    Column("turns", BigInteger, nullable=False),
    Column("text_size", BigInteger, nullable=False),  # see `text_sizes.share_of_session`
    Column("closes_at", Double, index=True),  # by our clock; null once it is closed
    Column("changed_at", Double, nullable=False, index=True),  # what retention counts from
    Column("version", Text, nullable=False),  # these three are its last turn's
    Column("model", Text, nullable=False),
    Column("ending", Text),
    Column("overall", Double),
    Column("passed", Boolean, nullable=False),
    Column("outcomes", Text, nullable=False),  # as in `results`, of the next two together
    Column("scores", Text, nullable=False),  # its own
    Column("turn_scores", Text, nullable=False),  # the worst of its turns'
    Column("has_evidence", Boolean, nullable=False),
    Column("counted_as", Text),  # JSON: the time, version and model under which `scores` count
    Index(None, "agent", "last_turn"),
)
_c = sessions.c

_ABOVE_ANY_SCORE = literal_column("2", Double)  # SQLite would not follow an index past NULLS LAST
_WORST_FIRST = (_c.passed, func.coalesce(_c.overall, _ABOVE_ANY_SCORE), _c.last_turn.desc())
Index("ix_sessions_worst_first", *_WORST_FIRST, _c.agent, _c.version)
_HAS_ERROR = _c.outcomes.like(literal_column("'%=e|%'"))
"""Errors are rare and, unlike failures, do not sort first, so finding them would read every row."""
Index(
    "ix_sessions_with_errors", *_WORST_FIRST, sqlite_where=_HAS_ERROR, postgresql_where=_HAS_ERROR
)

Key = tuple[str, str]
"""An agent and a session id."""
Order = Literal["worst", "newest"]

_read_interaction = msgspec.json.Decoder(Interaction).decode


class StoredSession(Struct, kw_only=True):
    session_id: str
    agent: str
    started: float
    last_turn: float
    turns: int = 0
    text_size: int = 0
    closes_at: float | None = None
    changed_at: float = 0
    version: str = ""
    model: str = ""
    ending: str | None = None
    overall: float | None = None
    scores: dict[str, Score] = {}
    turn_scores: dict[str, Score] = {}
    counted_as: Interaction | None = None

    @property
    def all_scores(self) -> dict[str, Score]:
        return self.turn_scores | self.scores

    @property
    def failed_dimensions(self) -> list[str]:
        return failed_in(self.all_scores)


_turn = results.results.c
_with_ids = select(sessions).where(is_among(_c.session_id, KEYS))
_text_sizes = select(_c.agent, _c.session_id, _c.text_size).where(is_among(_c.session_id, KEYS))
_turns_with_ids = select(_turn.seq, _turn.agent, _turn.session_id).where(
    is_among(_turn.session_id, KEYS)
)
_due = (
    select(_c.agent, _c.session_id, _c.turns)
    .where(_c.closes_at <= bindparam("now"))
    .order_by(_c.closes_at)
    .limit(bindparam("count"))
)
_is_chosen = (_c.agent == bindparam("whose")) & (_c.session_id == bindparam("key"))
_close = BulkWrite(lambda _: update(sessions).where(_is_chosen).values(closes_at=null()))


def lock_sessions(conn: Connection) -> None:
    """Take it before reading a session in order to change it, and before adding or removing a
    result or its text. Replicas would otherwise lock passages, the index and sums in any order.
    """
    lock(conn, "sessions")


def get(conn: Connection, agent: str, session_id: str) -> StoredSession | None:
    return with_ids(conn, [session_id]).get((agent, session_id))


def find(conn: Connection, session_id: str, agent: str | None) -> StoredSession | None:
    """Raises AmbiguousError if several agents have the id, and none is named."""
    found = [one for one in with_ids(conn, [session_id]).values() if agent in (None, one.agent)]
    if len(found) > 1:
        raise AmbiguousError([one.agent for one in found])
    return found[0] if found else None


def with_ids(conn: Connection, session_ids: Sequence[str]) -> dict[Key, StoredSession]:
    found = map(_stored, rows_with(conn, _with_ids, session_ids))
    return {(session.agent, session.session_id): session for session in found}


def text_sizes_of(conn: Connection, keys: Collection[Key]) -> dict[Key, int]:
    """How much text their turns have brought, of which some may be gone by now."""
    rows = rows_with(conn, _text_sizes, {session_id for _, session_id in keys})
    return {(agent, session_id): size for agent, session_id, size in rows}


def save(conn: Connection, changed: Sequence[StoredSession]) -> None:
    _save_rows(conn, list(map(_row, changed)))


def due(conn: Connection, now: float, limit: int) -> dict[Key, int]:
    """The open sessions that have been quiet for long enough, longest first, and their turns."""
    rows = conn.execute(_due, {"now": now, "count": limit}).all()
    return {(agent, session_id): turns for agent, session_id, turns in rows}


def count_open(conn: Connection, agent: str, version: str) -> int:
    """Of the sessions whose last turn had this version, those that are still to be scored."""
    wanted = (_c.closes_at.is_not(None), _c.agent == agent, _c.version == version)
    return conn.scalar(select(func.count()).select_from(sessions).where(*wanted)) or 0


def close(conn: Connection, keys: Sequence[Key]) -> None:
    _close(conn, [{"whose": agent, "key": session_id} for agent, session_id in keys])


def latest_turns(conn: Connection, some: Sequence[StoredSession]) -> dict[Key, list[Stored]] | None:
    """As `session_turns.latest`, in a few queries. None if there are several, and they have too
    much text to read at once."""
    turns: dict[Key, list[Stored]] = {(one.agent, one.session_id): [] for one in some}
    if len(turns) == 1:
        return {key: session_turns.latest(conn, *key) for key in turns}
    short = {(one.agent, one.session_id) for one in some if one.turns <= session_turns.MAX_TURNS}
    rows = rows_with(conn, _turns_with_ids, {session_id for _, session_id in short})
    seqs = [seq for seq, agent, session_id in rows if (agent, session_id) in short]
    for key in turns.keys() - short:
        seqs += session_turns.latest_seqs(conn, *key)
    if not text_sizes.fit_together(conn, seqs):
        return None
    for turn in session_turns.with_held_texts(conn, sorted(seqs)):
        run = turn.result.interaction
        turns[run.agent, run.session_id or ""].append(turn)
    return turns


def listing(
    conn: Connection, wanted: Filter, order: Order, limit: int, offset: int
) -> list[StoredSession]:
    """The times in the filter are those of a session's last turn."""
    query = select(sessions)
    if order == "worst" and wanted.agent is not None and conn.dialect.name == "sqlite":
        # `+ ""` keeps the index by agent unused: SQLite would sort all of a common agent's rows.
        query, wanted = query.where(_c.agent + "" == wanted.agent), wanted._replace(agent=None)
    query = query.where(search.is_match(conn, sessions, wanted))
    if wanted.outcome == "error":
        query = query.where(_HAS_ERROR)
    if wanted.since is not None:
        query = query.where(_c.last_turn >= wanted.since)
    if wanted.until is not None:
        query = query.where(_c.last_turn < wanted.until)
    first_by = _WORST_FIRST if order == "worst" else [_c.last_turn.desc()]
    query = query.order_by(*first_by, _c.session_id, _c.agent)
    return list(map(_stored, conn.execute(query.limit(limit).offset(offset))))


def count_turns(conn: Connection, agent: str, session_id: str) -> int:
    own = (_turn.session_id == session_id, *results.of_agent(agent))
    return conn.scalar(select(func.count()).select_from(results.results).where(*own)) or 0


def expire(conn: Connection, before: float, limit: int) -> bool:
    """Remove some of the sessions that last changed before then. Returns whether there were any."""
    is_old = _c.changed_at < before
    some = _c.session_id.in_(select(_c.session_id).where(is_old).limit(limit))
    return bool(conn.execute(delete(sessions).where(some, is_old)).rowcount)


def expire_evidence(conn: Connection, before: float, limit: int) -> bool:
    """Evidence quotes the text, so it expires with it. Returns whether there was any."""
    lock_sessions(conn)
    query = select(sessions).where(_c.changed_at < before, _c.has_evidence).limit(limit)
    found = list(map(_stored, conn.execute(query)))
    save(conn, [without_evidence(session) for session in found])
    return bool(found)


def without_evidence(session: StoredSession) -> StoredSession:
    """Also without the reasoning, which may quote as much."""
    own, of_turns = map(results.unexplained, (session.scores, session.turn_scores))
    return msgspec.structs.replace(session, scores=own, turn_scores=of_turns)


def remove(conn: Connection, session_id: str, agent: str | None) -> int:
    whose = [] if agent is None else [_c.agent == agent]
    return conn.execute(delete(sessions).where(_c.session_id == session_id, *whose)).rowcount


def after_erasure(conn: Connection, erased: Sequence[Interaction]) -> None:
    """Remove what their sessions quote of these turns, and have the sessions scored again."""
    for agent, session_id in {(run.agent, run.session_id) for run in erased if run.session_id}:
        if (session := get(conn, agent, session_id)) is None:
            continue
        if turns := count_turns(conn, agent, session_id):
            session.turns, session.closes_at, session.turn_scores = turns, time.time(), {}
            session.scores = {
                name: msgspec.structs.replace(score, reasoning="a turn was erased", evidence=())
                for name, score in session.scores.items()
            }
            save(conn, [session])
        else:
            remove(conn, session_id, agent)


@BulkWrite
def _save_rows(dialect: Dialect) -> Any:
    statement = upsert(dialect, sessions)
    changed = {c.name: statement.excluded[c.name] for c in sessions.c if not c.primary_key}
    return statement.on_conflict_do_update(index_elements=sessions.primary_key, set_=changed)


def _row(session: StoredSession) -> dict[str, Any]:
    scores = session.all_scores
    return msgspec.structs.asdict(session) | {
        "passed": not failed_in(scores),
        "outcomes": results.outcome_marks(scores),
        "scores": results.scores_json(session.scores),
        "turn_scores": results.scores_json(session.turn_scores),
        "has_evidence": any(score.evidence or score.reasoning for score in scores.values()),
        "counted_as": session.counted_as and as_json(session.counted_as),
    }


def _stored(row: Row[Any]) -> StoredSession:
    columns = row._mapping
    fields = {name: columns[name] for name in StoredSession.__struct_fields__}
    fields["scores"] = results.read_scores(columns["scores"])
    fields["turn_scores"] = results.read_scores(columns["turn_scores"])
    fields["counted_as"] = columns["counted_as"] and _read_interaction(columns["counted_as"])
    return StoredSession(**fields)
