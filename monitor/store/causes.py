"""One row per way of failing. Failures and cases refer to it by their `cause_id`."""

from sqlalchemy import BigInteger, Column, Double, Index, Table, Text

from monitor.store.sql import metadata

causes = Table(
    "causes",
    metadata,
    Column("id", Text, primary_key=True),  # a digest of the next four
    Column("agent", Text, nullable=False),
    Column("dimension", Text, nullable=False),
    Column("tool", Text, nullable=False),  # "" if none
    Column("summary", Text, nullable=False),  # the error or kind of claim, without its ids
    Column("status", Text, nullable=False),  # open, accepted, ignored or fixed
    Column("decided_at", Double),
    Column("occurrences", BigInteger, nullable=False),
    Column("first_seen", Double, nullable=False),
    Column("last_seen", Double, nullable=False),
    Index(None, "status", "last_seen"),
)
