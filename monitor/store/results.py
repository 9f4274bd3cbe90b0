"""One row per scored interaction, and its redacted text where that is kept."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Row,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    func,
    or_,
    select,
    text,
    update,
)

from monitor.errors import AmbiguousError
from monitor.formats.outcome import is_provisional
from monitor.formats.records import id_in_other_period
from monitor.store import passages, search_index, terms
from monitor.store.bulk import BulkWrite
from monitor.store.search_index import Entry, entry_of
from monitor.store.sql import Serial, as_json, chunks, metadata, upsert
from monitor.usage import Usage, read_usage
from scorers import Interaction, Result, Score
from scorers.evaluator import failed_in

Id = Text().with_variant(Text(collation="C"), "postgresql")  # byte order, for ranges by prefix

results = Table(
    "results",
    metadata,
    Column("seq", Serial, primary_key=True),  # the order of storing
    Column("id", Id, nullable=False),
    # Most ids begin with their trace id, which spares a second index of random values.
    Column("other_trace_id", Text),
    Column("time", Double, nullable=False, index=True),  # when it happened, in unix seconds
    Column("stored_at", Double, nullable=False, default=time.time),  # what retention counts from
    # Since when its scores hold reasoning or evidence; null once those have expired.
    Column("explained_at", Double),
    Column("agent", Text, nullable=False),
    Column("version", Text, nullable=False),  # "" if unknown
    Column("model", Text, nullable=False),  # "" if unknown
    Column("session_id", Text),
    Column("ending", Text),
    Column("labels", Text),  # JSON; null if it has none
    Column("ended", Double),  # in unix seconds
    Column("usage", Text),  # JSON: a Usage, with its calls only while they may be taken back
    # Null unless its root span may yet replace it; then |name for each score that is in no series.
    Column("provisional", Text),
    Column("overall", Double),
    Column("passed", Boolean, nullable=False),
    Column("outcomes", Text, nullable=False),  # |answered=p|pii=f|: see outcome_marks
    Column("scores", Text, nullable=False),  # JSON: {dimension: [the fields of Score]}
    UniqueConstraint("id", "agent"),
    Index(None, "agent", "time"),
    *(
        Index(None, name, sqlite_where=present, postgresql_where=present)
        for name in ("other_trace_id", "session_id", "explained_at")
        for present in [text(f"{name} IS NOT NULL")]
    ),
    sqlite_autoincrement=True,
)

texts = Table(
    "texts",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),
    Column("interaction", Text, nullable=False),  # JSON, without what is in `passages`
    Column("chance", Double),  # that it was kept, to weight it by; null if unknown
)

held_texts = Table(  # text that is not kept, but is needed until its session has been scored
    "held_texts",
    metadata,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),  # of its result
    Column("session_id", Text, nullable=False),
    Column("agent", Text, nullable=False),
    Column("held_at", Double, nullable=False, index=True),
    Column("interaction", Text, nullable=False),  # JSON
    Index(None, "session_id", "agent"),
)

failures = Table(  # scores that failed or could not be made, for finding them fast
    "failures",
    metadata,
    Column("seq", BigInteger, primary_key=True),
    Column("dimension", Text, primary_key=True),
    Column("agent", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("score", Double),  # null for an error
    Index(None, "dimension", "time"),
)

with_text = select(
    results, texts.c.interaction, passages.used_by(texts.c.seq).label("passages")
).outerjoin(texts, texts.c.seq == results.c.seq)
"""The rows that `stored` reads."""

_MARKS = {"scored": "=f", "skipped": "=s", "error": "=e"}
"""By outcome, for a score that has not passed."""
_main_columns = itemgetter("seq", "id", "overall", "passed", "scores", "interaction", "passages")
_astuple = msgspec.structs.astuple
_identity = (results.c.seq, results.c.agent, results.c.id)
_latest = select(*_identity).order_by(results.c.seq.desc()).limit(bindparam("count"))
_add_results = BulkWrite(lambda dialect: upsert(dialect, results).on_conflict_do_nothing())
_add_texts = BulkWrite(lambda _: texts.insert())
_add_failures = BulkWrite(lambda _: failures.insert())


class Stored(NamedTuple):
    """Without `text_kept`, the interaction has only its ids, labels, ending, time and usage."""

    result: Result
    text_kept: bool
    seq: int = 0


def insert(
    conn: Connection,
    entries: Sequence[Stored],
    raw: Sequence[Result] = (),
    chances: Sequence[float | None] = (),
    usages: Sequence[Usage] = (),
) -> dict[int, Stored]:
    """Store the results whose agent and id are new. Returns those, by their place in `entries`.

    `raw` holds the same results with all their fields, where `entries` have lost some.
    `chances` holds the chance with which each one's text was kept.
    """
    places: dict[tuple[str, str], int] = {}
    for place, entry in enumerate(entries):
        places.setdefault((entry.result.interaction.agent, entry.result.id), place)
    rows = {
        place: _new_row(
            entries[place].result,
            raw[place] if raw else entries[place].result,
            usages[place] if usages else None,
        )
        for place in places.values()
    }
    new = {
        (place := places[agent, result_id]): Stored(*entries[place][:2], seq)
        for seq, agent, result_id in sorted(_insert_new(conn, [*rows.values()]), key=itemgetter(0))
    }
    kept = [(entry, chances[at] if chances else 1) for at, entry in new.items() if entry.text_kept]
    _insert_texts(conn, kept)
    _insert_failures(conn, list(new.values()))
    indexed = [
        entry_of(seq, rows[at]["time"], result, rows[at]["outcomes"], raw[at] if raw else None)
        for at, (result, _, seq) in new.items()
    ]
    search_index.add(conn, indexed)
    return new


def replace_scores(conn: Connection, entry: Stored) -> None:
    row = _row(entry.result)
    changed = {name: row[name] for name in ("passed", "outcomes", "scores")}
    changed["explained_at"] = func.coalesce(results.c.explained_at, row["stored_at"])
    conn.execute(update(results).where(results.c.seq == entry.seq).values(changed))
    conn.execute(delete(failures).where(failures.c.seq == entry.seq))
    _insert_failures(conn, [entry])
    outcomes = terms.of_scores(row["agent"], entry.result.scores, row["outcomes"])
    search_index.add(conn, [Entry(entry.seq, row["time"], outcomes)])


def keep_texts(conn: Connection, entries: Sequence[Stored]) -> None:
    """Keep the text of these stored results from now on, whatever their chance had been."""
    certain = update(texts).where(texts.c.seq.in_([entry.seq for entry in entries]))
    present = set(conn.scalars(certain.values(chance=1).returning(texts.c.seq)))
    new = [entry for entry in entries if entry.seq not in present]
    _insert_texts(conn, [(entry, 1) for entry in new])
    runs = [(entry.seq, entry.result.interaction) for entry in new]
    search_index.add(conn, [Entry(n, time_of(run), words=terms.own_words(run)) for n, run in runs])


def get(conn: Connection, agent: str, result_id: str, *, for_update: bool = False) -> Stored | None:
    query = with_text.where(results.c.id == result_id, results.c.agent == agent)
    row = conn.execute(query.with_for_update(of=results) if for_update else query).first()
    return None if row is None else stored(row)


def of_trace(trace_id: str) -> ColumnElement[bool]:
    key = results.c.id
    by_prefix = (key > f"{trace_id}-") & (key < f"{trace_id}.") & (len(trace_id) == 32)
    return or_(by_prefix, results.c.other_trace_id == trace_id)


def find(conn: Connection, key: str, agent: str | None = None) -> list[Stored]:
    """The result with this id, or else the runs of this trace, earliest first.

    An id that was made for a retry finds the record's first try.
    Raises AmbiguousError if several agents have the id, and none is named.
    """
    rows: Sequence[Row[Any]] = conn.execute(
        with_text.where(results.c.id == key, *of_agent(agent))
    ).all()
    if len(rows) > 1:
        raise AmbiguousError([row.agent for row in rows])
    if not rows:
        in_trace = or_(of_trace(key), of_trace(key.lower()))
        rows = conn.execute(with_text.where(in_trace, *of_agent(agent))).all()
    if not rows and (first_try := id_in_other_period(key, -1)):
        rows = conn.execute(with_text.where(results.c.id == first_try, *of_agent(agent))).all()
    return [stored(row) for row in sorted(rows, key=lambda row: (row.time, row.id))]


def of_agent(agent: str | ColumnElement[str] | None) -> list[ColumnElement[bool]]:
    """A filter to add to a narrower one, written so that it is never chosen as the index."""
    return [] if agent is None else [results.c.agent + "" == agent]


def times(conn: Connection, ids: Sequence[str]) -> dict[str, float]:
    """When the results with these ids happened."""
    query = select(results.c.id, results.c.time)
    rows = (
        row for some in chunks(ids) for row in conn.execute(query.where(results.c.id.in_(some)))
    )
    return {row.id: row.time for row in rows}


def remove(conn: Connection, seqs: Sequence[int]) -> None:
    for some in chunks(seqs):
        for table in (results, held_texts, failures):
            conn.execute(delete(table).where(table.c.seq.in_(some)))
    _delete_texts(conn, seqs)
    search_index.remove(conn, seqs)


def remove_texts(conn: Connection, seqs: Sequence[int]) -> None:
    _delete_texts(conn, seqs)
    search_index.remove(conn, seqs, only_words=True)


def _delete_texts(conn: Connection, seqs: Sequence[int]) -> None:
    for some in chunks(seqs):
        conn.execute(delete(texts).where(texts.c.seq.in_(some)))
        passages.release(conn, some)


def stored(row: Row[Any]) -> Stored:
    """Read a row of `with_text`."""
    seq, key, overall, passed, scores_text, own, used = _main_columns(row._mapping)
    scores = read_scores(scores_text)
    if own is not None:
        interaction = passages.join(own, used)
    else:
        interaction = without_text(row, key, row.time)
        interaction.trace_id = row.other_trace_id or trace_id_in(key)
        interaction.ending = row.ending
        interaction.labels = msgspec.json.decode(row.labels) if row.labels else {}
        if row.usage:
            usage = read_usage(row.usage)
            interaction.latency_seconds = usage.seconds
            if usage.models:
                interaction.input_tokens = sum(one.input_tokens for one in usage.models)
                interaction.output_tokens = sum(one.output_tokens for one in usage.models)
    result = Result(key, interaction, overall, passed, failed_in(scores), scores)
    return Stored(result, own is not None, seq)


def without_text(row: Any, key: str, when: float) -> Interaction:
    """An interaction that only says whose a result's or a session's row is."""
    return Interaction(
        id=key,
        agent=row.agent,
        version=row.version or None,
        session_id=row.session_id,
        model=row.model or None,
        timestamp=datetime.fromtimestamp(when, UTC),
        input=None,
        output=None,
    )


def read_scores(column: str) -> dict[str, Score]:
    return {name: Score(*fields) for name, fields in msgspec.json.decode(column).items()}


def unexplained(scores: dict[str, Score]) -> dict[str, Score]:
    """Without reasoning and evidence, which quote the text and so expire with it."""
    return {n: msgspec.structs.replace(s, reasoning="", evidence=()) for n, s in scores.items()}


def outcome_marks(scores: dict[str, Score]) -> str:
    """Each dimension with the first letter of passed, failed, skipped or error."""
    marks = [name + ("=p" if s.passed else _MARKS[s.outcome]) for name, s in scores.items()]
    return "|".join(["", *marks, ""])


def time_of(interaction: Interaction) -> float:
    assert interaction.timestamp is not None, "the pipeline dates every interaction"
    return interaction.timestamp.timestamp()


def end_of(interaction: Interaction) -> float:
    return time_of(interaction) + (interaction.latency_seconds or 0)


def scores_json(scores: dict[str, Score]) -> str:
    return as_json({name: _astuple(score) for name, score in scores.items()})


def trace_id_in(result_id: str) -> str | None:
    return result_id[:32] if len(result_id) == 49 and result_id[32] == "-" else None


def _new_row(result: Result, raw: Result, usage: Usage | None) -> dict[str, Any]:
    row = _row(result) | {"ended": end_of(raw.interaction), "provisional": None}
    if is_provisional(raw.interaction):
        # With the trace id, a batch of traces finds its provisional results in one query.
        row |= {"provisional": "", "other_trace_id": result.interaction.trace_id}
    elif usage:
        is_known = usage.seconds or usage.models
        usage = Usage(usage.seconds, usage.models, usage.has_failed) if is_known else None
    row["usage"] = usage and as_json(usage)
    return row


def _row(result: Result) -> dict[str, Any]:
    interaction = result.interaction
    trace_id, now = interaction.trace_id, time.time()
    return {
        "id": result.id,
        "other_trace_id": None if trace_id == trace_id_in(result.id) else trace_id,
        "time": time_of(interaction),
        "stored_at": now,
        "explained_at": now,
        "agent": interaction.agent,
        "version": interaction.version or "",
        "model": interaction.model or "",
        "session_id": interaction.session_id,
        "ending": interaction.ending,
        "labels": as_json(interaction.labels) if interaction.labels else None,
        "overall": result.overall,
        "passed": result.passed,
        "outcomes": outcome_marks(result.scores),
        "scores": scores_json(result.scores),
    }


def _insert_new(conn: Connection, rows: Sequence[dict[str, Any]]) -> Sequence[Row[int, str, str]]:
    """Returns the `seq`, agent and id of those that were new."""
    if conn.dialect.name == "sqlite":
        # With its one writer they are the latest. For RETURNING it would parse a statement as long
        # as the batch, and copy each page that it changes to a journal.
        return conn.execute(_latest, {"count": _add_results(conn, rows)}).all()
    statement = upsert(conn, results).on_conflict_do_nothing().returning(*_identity)
    return conn.execute(statement, rows).all()


def _insert_texts(conn: Connection, kept: Sequence[tuple[Stored, float | None]]) -> None:
    split = {entry.seq: passages.split(entry.result.interaction) for entry, _ in kept}
    rows = [
        {"seq": entry.seq, "interaction": split[entry.seq].own, "chance": chance}
        for entry, chance in kept
    ]
    _add_texts(conn, rows)
    passages.add(conn, split)


def _insert_failures(conn: Connection, entries: Sequence[Stored]) -> None:
    failed = [
        {
            "seq": seq,
            "dimension": name,
            "agent": result.interaction.agent,
            "time": time_of(result.interaction),
            "score": score.score,
        }
        for result, _, seq in entries
        for name, score in result.scores.items()
        if not score.passed and score.outcome != "skipped"
    ]
    _add_failures(conn, failed)
