"""What each lane of the judge was offered and has spent, by the minute. It holds no ids."""

from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Table,
    Text,
    case,
    delete,
    func,
    literal_column,
    select,
)

from monitor.store.deferred import Lane
from monitor.store.sql import metadata, upsert

KEPT_SECONDS = 25 * 3600

ledger = Table(
    "judge_ledger",
    metadata,
    Column("minute", BigInteger, primary_key=True),  # unix seconds // 60
    Column("lane", Text, primary_key=True),
    Column("offered", BigInteger, nullable=False),
    Column("calls", BigInteger, nullable=False),
    Column("paid_calls", BigInteger, nullable=False),
    Column("spend", Double, nullable=False),
    Column("reserved", Double, nullable=False),
    Column("last_offer", Double),
    Column("dearest_call", Double),
)


class Usage(NamedTuple):
    offered: int = 0
    calls: int = 0
    paid_calls: int = 0
    """The calls that make up `spend`."""
    spend: float = 0
    reserved: float = 0
    """The most that the calls which have not ended can cost."""
    last_offer: float | None = None
    dearest_call: float | None = None


class Period(NamedTuple):
    end: float
    lane: Lane
    usage: Usage


_ADDED = ("offered", "calls", "paid_calls", "spend", "reserved")


def add(conn: Connection, time: float, lane: Lane, usage: Usage) -> None:
    statement, merged = upsert(conn, ledger), {}
    for name in Usage._fields:
        old, new = ledger.c[name], statement.excluded[name]
        if name in _ADDED:
            merged[name] = old + new
        elif getattr(usage, name) is not None:
            merged[name] = case((old > new, old), else_=new)
    row = {"minute": int(time // 60), "lane": lane, **usage._asdict()}
    conn.execute(
        statement.on_conflict_do_update(index_elements=["minute", "lane"], set_=merged), row
    )


def since(conn: Connection, time: float, minutes: int) -> list[Period]:
    """Whole periods of `minutes` each, from the one that holds `time`, newest first."""
    number = (ledger.c.minute // literal_column(str(minutes), BigInteger)).label("number")
    merged = [(func.sum if name in _ADDED else func.max)(ledger.c[name]) for name in Usage._fields]
    query = select(number, ledger.c.lane, *merged).group_by(number, ledger.c.lane)
    query = query.where(ledger.c.minute >= int(time // 60 // minutes) * minutes)
    return [
        Period((number + 1) * minutes * 60, lane, Usage(int(offered), int(calls), int(paid), *rest))
        for number, lane, offered, calls, paid, *rest in conn.execute(query.order_by(number.desc()))
    ]


def expire(conn: Connection, now: float) -> int:
    return conn.execute(delete(ledger).where(ledger.c.minute < (now - KEPT_SECONDS) // 60)).rowcount
