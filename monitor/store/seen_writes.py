"""The writes that each agent has ever called, which tell whether a test of it needs replay."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Column, Connection, Table, Text, bindparam, func, select

from monitor.store.bulk import BulkWrite
from monitor.store.sql import metadata, upsert

MAX_PER_AGENT = 100

seen_writes = Table(
    "seen_writes",
    metadata,
    Column("agent", Text, primary_key=True),
    Column("tool", Text, primary_key=True),
)

_count_of_agent = select(func.count()).where(seen_writes.c.agent == bindparam("agent"))
_add_rows = BulkWrite(lambda dialect: upsert(dialect, seen_writes).on_conflict_do_nothing())


def add(conn: Connection, agent: str, tools: Collection[str]) -> None:
    room = max(MAX_PER_AGENT - (conn.scalar(_count_of_agent, {"agent": agent}) or 0), 0)
    _add_rows(conn, [{"agent": agent, "tool": tool} for tool in sorted(tools)[:room]])


def of_agents(conn: Connection, agents: Collection[str]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for agent, tool in conn.execute(select(seen_writes).where(seen_writes.c.agent.in_(agents))):
        found[agent].add(tool)
    return found
