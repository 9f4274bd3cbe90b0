"""What the tables share, and the few places where SQLite and PostgreSQL differ."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from sqlalchemy import BigInteger, Connection, Dialect, Integer, MetaData, Table, func, select
from sqlalchemy.dialects import sqlite

T = TypeVar("T")

MAX_KEY_LENGTH = 256

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)

Serial = BigInteger().with_variant(Integer, "sqlite")
"""A primary key that numbers itself on both databases."""

_encode = msgspec.json.Encoder(enc_hook=str).encode


def upsert(database: Connection | Dialect, table: Table) -> Any:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    dialect = database.dialect if isinstance(database, Connection) else database
    if dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def lock(conn: Connection, name: str) -> None:
    """Keep other replicas out of `name` until this transaction ends. SQLite has one writer."""
    if conn.dialect.name == "postgresql":
        conn.execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))


def as_json(value: Any) -> str:
    """For a Text column. JSON escapes NUL, which PostgreSQL cannot store."""
    return _encode(value).decode()


def as_key(text: str) -> str:
    """A user's text as an indexed column can hold it; distinct texts stay distinct."""
    if len(text) <= MAX_KEY_LENGTH and "\0" not in text:
        return text
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    return text[: MAX_KEY_LENGTH - 17].replace("\0", "\ufffd") + "~" + digest


def chunks(items: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """Pieces small enough for the parameters of one statement."""
    return (items[start : start + size] for start in range(0, len(items), size))
