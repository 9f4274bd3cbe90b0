"""Which cases each cause has. A case has a cause for each dimension that it failed."""

from collections.abc import Collection, Sequence

from sqlalchemy import Boolean, Column, Connection, Select, Table, Text, delete, select, update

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


def add(conn: Connection, pairs: Collection[tuple[str, str]]) -> None:
    """Each is a cause's id and a case's."""
    if pairs:
        rows = [{"cause_id": cause_id, "case_id": case_id} for cause_id, case_id in pairs]
        conn.execute(upsert(conn, links).on_conflict_do_nothing(), rows)


def cases_of(cause_id: str) -> Select[str]:
    return select(links.c.case_id).where(links.c.cause_id == cause_id)


def mark_ignored(conn: Connection, case_ids: Sequence[str], ignored: bool) -> None:
    for some in chunks(case_ids):
        conn.execute(update(links).where(links.c.case_id.in_(some)).values(ignored=ignored))


def remove(conn: Connection, case_ids: Sequence[str]) -> None:
    conn.execute(delete(links).where(links.c.case_id.in_(case_ids)))
