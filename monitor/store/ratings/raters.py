"""Which names are one rater's, and which interactions a rater must not know about yet."""

from unicodedata import normalize

from sqlalchemy import Connection, Select, select

from monitor.store.ratings import InteractionKey, interactions_of, is_open, items, tasks


def identity(name: str) -> str:
    """The same for names that differ in case, spacing or how their accents are encoded."""
    return " ".join(normalize("NFKC", normalize("NFKC", name).casefold()).split())


def spellings(conn: Connection, rater: str) -> list[str]:
    """The stored names of this rater. SQL cannot find them: its `lower` depends on the database."""
    wanted = identity(rater)
    names = conn.scalars(select(tasks.c.rater).where(tasks.c.rater.is_not(None)).distinct())
    return [name for name in names if identity(name) == wanted]


def yet_to_rate(conn: Connection, rater: str) -> set[InteractionKey]:
    """The interactions that have an open task, in any batch, that this rater could get."""
    return {(agent, result_id) for agent, result_id in conn.execute(_open_to(conn, rater))}


def sessions_yet_to_rate(conn: Connection, rater: str) -> set[tuple[str, str]]:
    """The agent and session id of each of those that is a session's turn."""
    query = _open_to(conn, rater).with_only_columns(items.c.agent, items.c.session_id)
    return {(agent, session_id) for agent, session_id in conn.execute(query) if session_id}


def _open_to(conn: Connection, rater: str) -> Select[str, str]:
    done = select(tasks.c.item_id).where(tasks.c.rater.in_(spellings(conn, rater)), ~is_open)
    return interactions_of(is_open, tasks.c.item_id.not_in(done.correlate(None)))
