"""The writes that each agent has ever called, which tell whether a test of it needs replay."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Column, Connection, Table, Text, func, select

from monitor.store.sql import metadata, upsert

MAX_PER_AGENT = 100

seen_writes = Table(
    "seen_writes",
    metadata,
    Column("agent", Text, primary_key=True),
    Column("tool", Text, primary_key=True),
)


def add(conn: Connection, agent: str, tools: Collection[str]) -> None:
    counted = select(func.count()).select_from(seen_writes).where(seen_writes.c.agent == agent)
    room = max(MAX_PER_AGENT - (conn.scalar(counted) or 0), 0)
    if rows := [{"agent": agent, "tool": tool} for tool in sorted(tools)[:room]]:
        conn.execute(upsert(conn, seen_writes).on_conflict_do_nothing(), rows)


def of_agents(conn: Connection, agents: Collection[str]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for agent, tool in conn.execute(select(seen_writes).where(seen_writes.c.agent.in_(agents))):
        found[agent].add(tool)
    return found
