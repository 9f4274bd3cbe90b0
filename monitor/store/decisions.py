"""Who decided what, when and why. A decision is kept as long as what it is about."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Column, Connection, Double, Index, Select, Table, Text, delete, select

from monitor.errors import InputError
from monitor.store.sql import Serial, as_key, chunks, metadata
from scorers.redaction import Redactor

Kind = Literal["alert", "case", "cause", "batch"]

MAX_COMMENT = 2000
REPEAT_SECONDS = 5
"""Within this time, the same decision or form again is a double click."""

decisions = Table(
    "decisions",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("person", Text, nullable=False),
    Column("comment", Text, nullable=False),
    Column("decided_at", Double, nullable=False),
    Index(None, "kind", "subject"),
)


class Signature(Struct, frozen=True):
    """Who is deciding, and their comment as it may be stored."""

    by: str
    comment: str = ""

    @classmethod
    def of(cls, name: str, comment: str, redactor: Redactor) -> "Signature":
        if len(comment) > MAX_COMMENT:
            raise InputError(f"a comment has at most {MAX_COMMENT:,} characters")
        return cls(as_key(name), redactor.start().text(comment.strip().replace("\0", "\ufffd")))


class Decision(Struct, frozen=True):
    kind: Kind
    subject: str
    """The id of what was decided on."""
    action: str
    by: str
    comment: str
    at: float


_all = select(*(column for column in decisions.c if column.name != "id"))


def record(
    conn: Connection, kind: Kind, subject: str | int, action: str, signature: Signature
) -> None:
    """Call it in the transaction that makes the change."""
    now, said = time.time(), (action, signature.by, signature.comment)
    for last in of(conn, kind, [subject])[str(subject)][-1:]:
        if (last.action, last.by, last.comment) == said and now - last.at < REPEAT_SECONDS:
            return
    row = {"kind": kind, "subject": str(subject), "action": action, "decided_at": now}
    conn.execute(decisions.insert(), row | {"person": signature.by, "comment": signature.comment})


def of(conn: Connection, kind: Kind, subjects: Sequence[str | int]) -> dict[str, list[Decision]]:
    """By each subject's id as text, oldest first. One without decisions gives an empty list."""
    found: dict[str, list[Decision]] = defaultdict(list)
    for some in chunks(list(map(str, subjects))):
        query = _all.where(decisions.c.kind == kind, decisions.c.subject.in_(some))
        for row in conn.execute(query.order_by(decisions.c.id)):
            found[row.subject].append(Decision(*row))
    return found


def latest(conn: Connection, kind: Kind | None, limit: int, offset: int) -> list[Decision]:
    query = _all if kind is None else _all.where(decisions.c.kind == kind)
    rows = conn.execute(query.order_by(decisions.c.id.desc()).limit(limit).offset(offset))
    return [Decision(*row) for row in rows]


def commented(kind: Kind) -> Select[Any]:
    """The ids of the subjects that somebody has commented on."""
    return select(decisions.c.subject).where(decisions.c.kind == kind, decisions.c.comment != "")


def remove(conn: Connection, kind: Kind, subjects: Sequence[str | int]) -> None:
    for some in chunks(list(map(str, subjects))):
        chosen = decisions.c.kind == kind, decisions.c.subject.in_(some)
        conn.execute(delete(decisions).where(*chosen))
