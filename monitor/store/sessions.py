"""One row per conversation. Its turns are the results with its agent and session id."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Table, Text

from monitor.store.sql import metadata

sessions = Table(
    "sessions",
    metadata,
    Column("session_id", Text, primary_key=True),
    Column("agent", Text, primary_key=True),
    Column("started", Double, nullable=False),  # the times of its first and last turns
    Column("last_turn", Double, nullable=False, index=True),
    Column("turns", BigInteger, nullable=False),
    Column("closes_at", Double, index=True),  # by our clock; null once it is closed and scored
    Column("ending", Text),  # that of its last turn
    Column("overall", Double),
    Column("passed", Boolean),
    Column("outcomes", Text),  # these two as in `results`
    Column("scores", Text),
    Index(None, "agent", "last_turn"),
)
