"""The names under which outcomes have been sent, which all replicas hold to one cap."""

from sqlalchemy import Column, Connection, Double, Table, Text, delete, select

from monitor.store.sql import metadata, upsert

outcome_names = Table(
    "outcome_names",
    metadata,
    Column("name", Text, primary_key=True),
    Column("last_used", Double, nullable=False),
)
_c = outcome_names.c


def last_used(conn: Connection) -> dict[str, float]:
    return {
        row.name: row.last_used for row in conn.execute(select(outcome_names).order_by(_c.name))
    }


def use(conn: Connection, name: str, now: float) -> None:
    statement = upsert(conn, outcome_names).values(name=name, last_used=now)
    conn.execute(statement.on_conflict_do_update(index_elements=[_c.name], set_={"last_used": now}))


def expire(conn: Connection, before: float) -> None:
    conn.execute(delete(outcome_names).where(_c.last_used < before))
