"""What interactions repeat, stored once: instructions, earlier turns, documents and tools.

A passage is deleted with the last text that uses it, so expiry and erasure reach it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Integer,
    Table,
    Text,
    cast,
    delete,
    false,
    func,
    select,
)

from monitor.store.bulk import BulkWrite
from monitor.store.sql import as_json, chunks, digest_of, metadata, upsert
from scorers import Interaction, Message
from scorers.interaction import Tool

MIN_SHARED_CHARS = 300
"""A field that is shorter stays in its text, where it takes less room than references would."""

passages = Table(
    "passages",
    metadata,
    # Not SQLite's rowid, which would put each long row at a random place and shift its neighbours.
    Column("digest", BigInteger, primary_key=True, autoincrement=False),
    Column("agent", Text, nullable=False),
    Column("body", Text, nullable=False),  # JSON: Passage
)

uses = Table(
    "passage_uses",
    metadata,
    Column("seq", BigInteger, primary_key=True),  # of the text
    Column("place", Integer, primary_key=True),
    Column("digest", BigInteger, nullable=False, index=True),
    sqlite_with_rowid=False,
)


class Passage(Struct, omit_defaults=True, gc=False):
    """A part of one field of an interaction."""

    instructions: str | None = None
    history: list[Message] = []
    context: list[str] = []
    tools: list[Tool] = []


class SplitText(NamedTuple):
    agent: str
    own: str
    """The interaction as JSON, without the fields that are in `bodies`."""
    bodies: list[str]


_read_interaction = msgspec.json.Decoder(Interaction).decode
_read_placed = msgspec.json.Decoder(list[tuple[int, Passage]]).decode
_add_uses = BulkWrite(lambda _: uses.insert())


def split(interaction: Interaction) -> SplitText:
    fields = {
        "instructions": [Passage(instructions=interaction.instructions)],
        "history": [Passage(history=turn) for turn in _turns(interaction.history)],
        "context": [Passage(context=[document]) for document in interaction.context],
        "tools": [Passage(tools=[tool]) for tool in interaction.tools],
    }
    bodies: list[str] = []
    emptied: dict[str, Any] = {}
    for name, parts in fields.items():
        encoded = list(map(as_json, parts))
        if sum(map(len, encoded)) >= MIN_SHARED_CHARS:
            bodies += encoded
            emptied[name] = None if name == "instructions" else []
    return SplitText(interaction.agent, as_json(replace(interaction, **emptied)), bodies)


def used_by(seq: ColumnElement[Any]) -> ColumnElement[str]:
    """A column that holds a text's passages, for `join`."""
    placed = "[" + cast(uses.c.place, Text) + "," + passages.c.body + "]"
    return _over_passages_of(seq, func.aggregate_strings(placed, ","))


def length_used_by(seq: ColumnElement[Any]) -> ColumnElement[int]:
    return _over_passages_of(seq, func.coalesce(func.sum(func.length(passages.c.body)), 0))


def _over_passages_of(seq: ColumnElement[Any], aggregate: ColumnElement[Any]) -> ColumnElement[Any]:
    query = select(aggregate).select_from(uses).join(passages, passages.c.digest == uses.c.digest)
    return query.where(uses.c.seq == seq).scalar_subquery()


def join(own: str, used: str | None) -> Interaction:
    interaction = _read_interaction(own)
    for _, passage in sorted(_read_placed(f"[{used or ''}]"), key=lambda placed: placed[0]):
        interaction.instructions = passage.instructions or interaction.instructions
        interaction.history += passage.history
        interaction.context += passage.context
        interaction.tools += passage.tools
    return interaction


def add(conn: Connection, texts: dict[int, SplitText]) -> None:
    """Store the passages of these new texts, each given by its `seq`."""
    digests: dict[tuple[str, str], int] = {}
    used = []
    for seq, (agent, _, bodies) in texts.items():
        for place, body in enumerate(bodies):
            if (digest := digests.get((agent, body))) is None:
                digest = digests[agent, body] = digest_of(f"{agent}\0{body}")
            used.append({"seq": seq, "place": place, "digest": digest})
    rows = [
        {"digest": digest, "agent": agent, "body": body}
        # In one order, or replicas would deadlock.
        for (agent, body), digest in sorted(digests.items(), key=lambda item: item[1])
    ]
    _add_passages(conn, rows)
    _add_uses(conn, used)


def release(conn: Connection, seqs: Sequence[int]) -> None:
    """Delete the passages that only these texts used."""
    released = conn.scalars(delete(uses).where(uses.c.seq.in_(seqs)).returning(uses.c.digest))
    is_used = select(uses.c.digest).where(uses.c.digest == passages.c.digest).exists()
    for some in chunks(sorted(set(released))):
        chosen = passages.c.digest.in_(some)
        conn.execute(
            select(passages.c.digest).where(chosen).order_by(passages.c.digest).with_for_update()
        ).all()
        conn.execute(delete(passages).where(chosen, ~is_used))


@BulkWrite
def _add_passages(dialect: Dialect) -> Any:
    # An update that changes nothing still locks the row, so that `release` waits to see this use.
    return upsert(dialect, passages).on_conflict_do_update(
        index_elements=passages.primary_key, set_={"agent": passages.c.agent}, where=false()
    )


def _turns(history: list[Message]) -> Iterator[list[Message]]:
    """Each later turn of a conversation repeats these same pieces."""
    start = 0
    for at, message in enumerate(history):
        if at > start and message.role == "user":
            yield history[start:at]
            start = at
    if history:
        yield history[start:]
