"""What the tables share, and the few places where SQLite and PostgreSQL differ."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Dialect,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    cast,
    func,
    select,
)
from sqlalchemy.dialects import sqlite

T = TypeVar("T")

MAX_KEY_LENGTH = 256
MAX_KEY_BYTES = 512
"""An entry of a PostgreSQL index holds 2,704 bytes, and a series' key has several such texts."""

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)

Serial = BigInteger().with_variant(Integer, "sqlite")
"""A primary key that numbers itself on both databases."""

json_bytes = msgspec.json.Encoder(enc_hook=str).encode


def upsert(database: Connection | Dialect, table: Table) -> Any:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    dialect = database.dialect if isinstance(database, Connection) else database
    if dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def lock(conn: Connection, name: str, *, shared: bool = False) -> None:
    """Keep other replicas out of `name` until this transaction ends. SQLite has one writer.

    Holders of a `shared` lock keep out only those who want it for themselves.
    """
    if conn.dialect.name == "postgresql":
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        conn.execute(select(take(zlib.crc32(name.encode()))))


def stored_bytes(conn: Connection, column: ColumnElement[Any]) -> ColumnElement[int]:
    """The room that a text takes in the database; 0 for null."""
    if conn.dialect.name == "sqlite":
        return func.coalesce(func.length(cast(column, LargeBinary)), 0)
    return func.coalesce(func.pg_column_size(column), 0)


def as_json(value: Any) -> str:
    """For a Text column. JSON escapes NUL, which PostgreSQL cannot store."""
    return json_bytes(value).decode()


def as_key(text: str) -> str:
    """A user's text as an indexed column can hold it; distinct texts stay distinct."""
    encoded = text.encode()
    if len(text) <= MAX_KEY_LENGTH and len(encoded) <= MAX_KEY_BYTES and "\0" not in text:
        return text
    suffix = "~" + hashlib.sha256(encoded).hexdigest()[:16]
    start = text[: MAX_KEY_LENGTH - len(suffix)].replace("\0", "\ufffd")
    return start.encode()[: MAX_KEY_BYTES - len(suffix)].decode(errors="ignore") + suffix


def digest_of(text: str) -> int:
    """A key for a text that fits a BigInteger column."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def chunks(items: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """Pieces small enough for the parameters of one statement."""
    return (items[start : start + size] for start in range(0, len(items), size))
