"""Which cases each cause has. A case has a cause for each dimension that it failed."""

from collections.abc import Collection, Sequence

from sqlalchemy import Boolean, Column, Connection, Select, Table, Text, delete, select, update

from monitor.store.bulk import BulkWrite
from monitor.store.sql import chunks, metadata, upsert

links = Table(
    "case_causes",
    metadata,
    Column("cause_id", Text, primary_key=True),
    Column("case_id", Text, primary_key=True, index=True),
    # The case was rejected by ignoring a cause, so reopening the cause brings it back.
    Column("ignored", Boolean, nullable=False, default=False),
    sqlite_with_rowid=False,
)

_add_links = BulkWrite(lambda dialect: upsert(dialect, links).on_conflict_do_nothing())


def add(conn: Connection, pairs: Collection[tuple[str, str]]) -> None:
    """Each is a cause's id and a case's."""
    rows = [{"cause_id": cause, "case_id": case, "ignored": False} for cause, case in pairs]
    _add_links(conn, rows)


def cases_of(cause_id: str) -> Select[str]:
    return select(links.c.case_id).where(links.c.cause_id == cause_id)


def mark_ignored(conn: Connection, case_ids: Sequence[str], ignored: bool) -> None:
    for some in chunks(case_ids):
        conn.execute(update(links).where(links.c.case_id.in_(some)).values(ignored=ignored))


def remove(conn: Connection, case_ids: Sequence[str]) -> None:
    conn.execute(delete(links).where(links.c.case_id.in_(case_ids)))
