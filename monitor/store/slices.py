"""Recent results on one dimension, with what they can be sliced by."""

from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, select

from monitor.series import OVERALL
from monitor.store.results import results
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
    """The agent's latest results in this span that have a score on the dimension."""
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
    return found
