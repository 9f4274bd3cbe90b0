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

from monitor.store.judge_queue import Lane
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
    Column("first_offer", Double),
    Column("last_offer", Double),
    Column("dearest_call", Double),
    Column("paced_to", Double),
)


class Sums(NamedTuple):
    offered: int = 0
    calls: int = 0
    paid_calls: int = 0
    """The calls that make up `spend`."""
    spend: float = 0
    reserved: float = 0
    """The most that the calls which have not ended can cost."""
    first_offer: float | None = None
    last_offer: float | None = None
    dearest_call: float | None = None
    paced_to: float | None = None
    """The time up to which the lane has used its even share of the budget."""


class Period(NamedTuple):
    end: float
    lane: Lane
    sums: Sums


_ADDED = ("offered", "calls", "paid_calls", "spend", "reserved")
_LOWEST = "first_offer"


def add(conn: Connection, time: float, lane: Lane, sums: Sums) -> None:
    statement, merged = upsert(conn, ledger), {}
    for name in Sums._fields:
        old, new = ledger.c[name], statement.excluded[name]
        if name in _ADDED:
            merged[name] = old + new
        elif getattr(sums, name) is not None:
            merged[name] = case((old < new if name == _LOWEST else old > new, old), else_=new)
    row = {"minute": int(time // 60), "lane": lane, **sums._asdict()}
    conn.execute(
        statement.on_conflict_do_update(index_elements=["minute", "lane"], set_=merged), row
    )


def since(conn: Connection, time: float, minutes: int) -> list[Period]:
    """Whole periods of `minutes` each, from the one that holds `time`, newest first."""
    number = (ledger.c.minute // literal_column(str(minutes), BigInteger)).label("number")
    merged = [
        (func.sum if name in _ADDED else func.min if name == _LOWEST else func.max)(ledger.c[name])
        for name in Sums._fields
    ]
    query = select(number, ledger.c.lane, *merged).group_by(number, ledger.c.lane)
    query = query.where(ledger.c.minute >= int(time // 60 // minutes) * minutes)
    return [
        Period((number + 1) * minutes * 60, lane, Sums(int(offered), int(calls), int(paid), *rest))
        for number, lane, offered, calls, paid, *rest in conn.execute(query.order_by(number.desc()))
    ]


def expire(conn: Connection, now: float) -> int:
    return conn.execute(delete(ledger).where(ledger.c.minute < (now - KEPT_SECONDS) // 60)).rowcount
