"""Which names are one rater's, and which interactions a rater must not know about yet."""

from unicodedata import normalize

from sqlalchemy import Connection, select

from monitor.store.ratings import InteractionKey, interactions_of, is_open, tasks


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
    done = select(tasks.c.item_id).where(tasks.c.rater.in_(spellings(conn, rater)), ~is_open)
    query = interactions_of(is_open, tasks.c.item_id.not_in(done.correlate(None)))
    return {(agent, result_id) for agent, result_id in conn.execute(query)}
