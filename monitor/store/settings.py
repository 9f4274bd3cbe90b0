"""Small named values that belong to the store as a whole."""

from sqlalchemy import Column, Connection, Table, Text, select

from monitor.store.sql import metadata, upsert

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)


def get_or_set(conn: Connection, name: str, value: str) -> str:
    conn.execute(upsert(conn, settings).values(name=name, value=value).on_conflict_do_nothing())
    return str(conn.scalar(select(settings.c.value).where(settings.c.name == name)))
