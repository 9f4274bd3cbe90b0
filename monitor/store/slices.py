"""Recent results and sessions on one dimension, with what they can be sliced by."""

from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, select

from monitor.series import OVERALL
from monitor.store.results import results
from monitor.store.search import Filter
from monitor.store.sessions import StoredSession, listing
from monitor.store.sql import chunks
from monitor.usage import MEASURES, read_usage
from scorers import Score

MOST_SCANNED = 50_000
"""Rows read in search of a dimension that few results have, such as a judge's."""

_read_raw = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class Sliceable(NamedTuple):
    score: float
    version: str
    model: str
    labels: dict[str, str]
    failed: list[Score]
    """Its failing scores, on any dimension."""


def latest(
    conn: Connection, agent: str, dimension: str, since: float, until: float, limit: int
) -> list[Sliceable]:
    """The agent's latest results in this span that have a score on the dimension, or else its
    latest such sessions."""
    if dimension in MEASURES:
        return _latest_measured(conn, agent, dimension, since, until, limit)
    c = results.c
    within = select(c.seq, c.outcomes, c.time).where(
        c.agent == agent, c.time >= since, c.time < until
    )
    scanned = limit if dimension == OVERALL else MOST_SCANNED
    marks = ("=p|", "=f|") if dimension == OVERALL else (f"|{dimension}=p", f"|{dimension}=f")
    seqs: list[int] = []
    with conn.execute(within.order_by(c.time.desc()).limit(scanned)) as rows:
        for seq, outcomes, _ in rows:
            if marks[0] in outcomes or marks[1] in outcomes:
                seqs.append(seq)
                if len(seqs) == limit:
                    break
    chosen = select(c.overall, c.scores, c.outcomes, c.version, c.model, c.labels)
    found = []
    for overall, scores, outcomes, version, model, labels in conn.execute(
        chosen.where(c.seq.in_(seqs))
    ):
        raw = _read_raw(scores)
        value = overall if dimension == OVERALL else msgspec.json.decode(raw[dimension])[0]
        failed = [Score(*msgspec.json.decode(raw[n])) for n in raw if f"|{n}=f" in outcomes]
        if value is not None:
            found.append(
                Sliceable(value, version, model, msgspec.json.decode(labels or "{}"), failed)
            )
    return found or _latest_sessions(conn, agent, dimension, since, until, limit)


def scored_sessions(
    conn: Connection, agent: str, dimension: str, since: float, until: float, limit: int
) -> list[tuple[float, StoredSession]]:
    """The latest sessions that have a score of their own on the dimension, each with it."""
    wanted = Filter(agent=agent, dimension=dimension, since=since, until=until)
    return [
        (own.score, session)
        for session in listing(conn, wanted, "newest", limit, 0)
        if (own := session.scores.get(dimension)) and own.score is not None
    ]


def _latest_sessions(
    conn: Connection, agent: str, dimension: str, since: float, until: float, limit: int
) -> list[Sliceable]:
    """A session has the labels of its last turn that has any."""
    found, c = scored_sessions(conn, agent, dimension, since, until, limit), results.c
    labels: dict[str, str] = {}
    for ids in chunks([session.session_id for _, session in found]):
        own = (c.session_id.in_(ids), c.agent + "" == agent, c.labels.is_not(None))
        turns = conn.execute(select(c.session_id, c.labels).where(*own).order_by(c.time + 0))
        labels |= {turn.session_id: turn.labels for turn in turns}
    return [
        Sliceable(
            score,
            session.version,
            session.model,
            msgspec.json.decode(labels.get(session.session_id, "{}")),
            [session.all_scores[name] for name in session.failed_dimensions],
        )
        for score, session in found
    ]


def _latest_measured(
    conn: Connection, agent: str, measure: str, since: float, until: float, limit: int
) -> list[Sliceable]:
    c = results.c
    within = (c.agent == agent, c.time >= since, c.time < until, c.usage.is_not(None))
    query = select(c.usage, c.version, c.model, c.labels).where(*within)
    score = MEASURES[measure].score
    return [
        Sliceable(score(amount), version, model, msgspec.json.decode(labels or "{}"), [])
        for usage, version, model, labels in conn.execute(
            query.order_by(c.time.desc()).limit(limit)
        )
        if (amount := read_usage(usage).amounts().get(measure))
    ]
