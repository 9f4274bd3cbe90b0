"""Expires the text of rejected cases, which have only to be recognised when they recur."""

import msgspec
from sqlalchemy import Connection, select, update

from monitor.store.cases import NO_CONVERSATION, cases
from monitor.store.results import unexplained
from monitor.store.sql import as_json
from scorers import Score


def expire_text(conn: Connection, before: float) -> None:
    """A case's id is a digest of its question, so the same failure still finds it."""
    c = cases.c
    old = (c.status == "rejected", c.first_seen < before, c.interaction != NO_CONVERSATION)
    for key, failures in conn.execute(select(c.id, c.failures).where(*old)).all():
        emptied = {
            "interaction": NO_CONVERSATION,
            "gist": "",
            "correction": as_json([None, None]),
            "edited": False,
            "failures": as_json(unexplained(msgspec.json.decode(failures, type=dict[str, Score]))),
        }
        conn.execute(update(cases).where(c.id == key, c.status == "rejected").values(emptied))
