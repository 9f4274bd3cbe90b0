"""Alerts, firing or ended."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import Any, Literal, cast

import msgspec
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Index,
    Table,
    Text,
    delete,
    select,
    update,
)

from monitor.series import SeriesKey
from monitor.store import decisions, results, series, slices
from monitor.store.results import Stored
from monitor.store.sessions import StoredSession
from monitor.store.sql import Serial, as_json, lock, metadata
from monitor.usage import MEASURES, Measure, as_shown, read_usage
from scorers import Interaction

AlertEnding = Literal["recovered", "accepted", "redefined", "silent"]

CANDIDATES = 500
"""How many of a drop's latest failures, and of its latest results, `worst` looks through."""

alerts = Table(
    "alerts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("agent", Text, nullable=False),
    Column("dimension", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("began", BigInteger, nullable=False),
    Column("started", BigInteger, nullable=False),
    Column("ended", BigInteger, index=True),
    Column("ending", Text),
    Column("baseline", Double, nullable=False),
    Column("mean", Double, nullable=False),
    Column("scored", BigInteger, nullable=False),
    Column("version", Text),
    Column("model", Text),
    Column("baseline_sums", Text, nullable=False),  # JSON
    Column("causes", Text),  # JSON: [{kind, value, share}]
    Index(None, "agent", "dimension"),
    sqlite_autoincrement=True,
)


class Cause(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something that a drop is concentrated in."""

    kind: str
    """`version`, `model`, `tool`, `error` or a label's name."""
    value: str
    share: float
    """Of the drop, from 0 to 1."""
    mix: bool = False
    """This slice scores as it did before, and has grown."""


class Alert(msgspec.Struct, frozen=True, kw_only=True):
    """Times are the starts of minutes, in unix seconds."""

    id: int = 0
    agent: str
    dimension: str
    fingerprint: str
    began: int
    """The estimated onset."""
    started: int
    """The minute in which the alert fired."""
    ended: int | None = None
    ending: AlertEnding | None = None
    baseline: float
    mean: float
    """Of the `scored` scores since the onset; in a long drop, of the latest six hours."""
    scored: int
    version: str | None = None
    """The version that the drop is concentrated in, if there is one; `model` likewise."""
    model: str | None = None
    causes: list[Cause] = []
    baseline_sums: tuple[float, ...] = ()
    """For the detector, which goes on from these after a restart."""

    @property
    def series(self) -> SeriesKey:
        return SeriesKey(self.agent, self.dimension, self.fingerprint)

    @property
    def measure(self) -> Measure | None:
        """What rose, if this is no drop in scores."""
        return MEASURES.get(self.dimension)

    @property
    def name(self) -> str:
        return self.measure.name if self.measure else self.dimension

    def level(self, mean: float, digits: int = 2) -> str:
        """A mean of its series in words: a score, or an amount with its unit."""
        measure = self.measure
        return measure.in_words(measure.typical(mean)) if measure else f"{mean:.{digits}f}"

    def public(self) -> dict[str, Any]:
        """The fields that commands and the API show."""
        fields = msgspec.structs.asdict(self)
        del fields["fingerprint"], fields["baseline_sums"]
        return fields | {key: as_shown(self.dimension, fields[key]) for key in ("baseline", "mean")}


def firing(conn: Connection, agent: str | None = None) -> list[Alert]:
    """Newest first."""
    return _newest(conn, agent, alerts.c.ended.is_(None))


def recent(conn: Connection, agent: str | None = None, limit: int = 50) -> list[Alert]:
    """Those that have ended, newest first."""
    return _newest(conn, agent, alerts.c.ended.is_not(None), limit=limit)


def get(conn: Connection, alert_id: int) -> Alert | None:
    found = _newest(conn, None, alerts.c.id == alert_id) if 0 < alert_id < 2**31 else []
    return found[0] if found else None


def latest(conn: Connection, key: SeriesKey) -> Alert | None:
    same = (alerts.c.dimension == key.dimension) & (alerts.c.fingerprint == key.fingerprint)
    return next(iter(_newest(conn, key.agent, same, limit=1)), None)


def worst(conn: Connection, alert: Alert, limit: int = 10) -> list[Stored]:
    """The drop's lowest scores on its dimension; among equals, the latest that kept their text."""
    table, failures = results.results, results.failures
    until = (alert.ended or time.time()) + 60
    seqs: set[int] = set()
    for source, condition in (
        (failures, failures.c.dimension == alert.dimension),
        (table, table.c.overall.is_not(None) | (alert.dimension != "overall")),
    ):
        query = select(source.c.seq).where(
            condition, source.c.agent == alert.agent, source.c.time.between(alert.began, until)
        )
        seqs.update(conn.scalars(query.order_by(source.c.time.desc()).limit(CANDIDATES)))
    columns = select(table.c.seq, table.c.overall, table.c.scores, table.c.usage)
    values = {row.seq: _score_in(row, alert) for row in conn.execute(columns.where(_among(seqs)))}
    low = {seq: x for seq, x in values.items() if x is not None and x < alert.baseline}
    texts = results.texts
    kept = set(conn.scalars(select(texts.c.seq).where(texts.c.seq.in_(low))))
    chosen = sorted(low, key=lambda seq: (low[seq], seq not in kept, -seq))[:limit]
    found = map(results.stored, conn.execute(results.with_text.where(_among(chosen))))
    return sorted(found, key=lambda entry: chosen.index(entry.seq))


def _score_in(row: Any, alert: Alert) -> float | None:
    if alert.measure:
        amount = read_usage(row.usage).amounts().get(alert.dimension) if row.usage else None
        return amount and alert.measure.score(amount)
    if alert.dimension == "overall":
        return cast("float | None", row.overall)
    score = results.read_scores(row.scores).get(alert.dimension)
    return score.score if score else None


def worst_sessions(conn: Connection, alert: Alert, limit: int = 10) -> list[StoredSession]:
    """Likewise, for a dimension that scores sessions. One that fails none, too, has low scores."""
    if alert.measure or alert.dimension == "overall":
        return []
    span = (alert.began, (alert.ended or time.time()) + 60)
    found = slices.scored_sessions(conn, alert.agent, alert.dimension, *span, CANDIDATES)
    found.sort(key=lambda scored: scored[0])
    return [session for score, session in found[:limit] if score < alert.baseline]


def accept(conn: Connection, alert_id: int) -> bool:
    """Make a firing drop the new normal. False if no such drop is firing."""
    lock_alerts(conn)
    alert = get(conn, alert_id)
    if alert is None or alert.ended is not None:
        return False
    # In the time of its scores, which may be behind the clock.
    where = {"agent": alert.agent, "dimension": alert.dimension, "fingerprint": alert.fingerprint}
    newest = series.query(conn, where, since=alert.started, until=time.time(), step=60, limit=1)
    minute = newest[0].first if newest else alert.started
    save(conn, msgspec.structs.replace(alert, ended=minute, ending="accepted"))
    return True


def lock_alerts(conn: Connection) -> None:
    """Call before reading what `save` will change, so that replicas cannot both raise a drop."""
    lock(conn, "alerts")


def save(conn: Connection, alert: Alert) -> Alert:
    """Insert an alert that has no id yet, or else update it."""
    values = msgspec.structs.asdict(alert) | {
        "baseline_sums": as_json(alert.baseline_sums),
        "causes": as_json(alert.causes),
    }
    if values.pop("id"):
        conn.execute(update(alerts).where(alerts.c.id == alert.id).values(values))
        return alert
    new_id = conn.scalar(alerts.insert().values(values).returning(alerts.c.id))
    return msgspec.structs.replace(alert, id=new_id)


def forget_labels(conn: Connection, erased: Iterable[Interaction]) -> None:
    """Remove these interactions' labels from the causes and from the sums by label, unless a
    stored result still has them."""
    labels = {(one.agent, *label) for one in erased for label in one.labels.items()}
    if not labels:
        return
    lock_alerts(conn)

    @cache
    def is_gone(agent: str, name: str, value: str) -> bool:
        if (agent, name, value) not in labels:
            return False
        c, pair = results.results.c, as_json({name: value})[1:-1]
        holders = select(c.seq).where(c.agent == agent, c.labels.contains(pair, autoescape=True))
        return conn.scalar(holders.limit(1)) is None

    _drop_causes(conn, alerts.c.agent.in_({agent for agent, _, _ in labels}), is_gone)
    for agent, name, value in labels:
        where = {"agent": agent, "dimension": "overall", "label": name, "value": value}
        if series.query(conn, where, ["value"], hourly=True) and is_gone(agent, name, value):
            series.remove_slice(conn, agent, name, value)


def forget_errors(conn: Connection, errors: Collection[tuple[str, str]]) -> None:
    """Remove these from the causes. Each is an agent and an error's words."""
    lock_alerts(conn)
    theirs = alerts.c.agent.in_({agent for agent, _ in errors})
    _drop_causes(
        conn, theirs, lambda agent, kind, value: kind == "error" and (agent, value) in errors
    )


def expire_errors(conn: Connection, before: float) -> None:
    """An error's words are quoted from the text, and so expire with it."""
    quoting = (alerts.c.ended < before) & alerts.c.causes.contains('"error"')
    _drop_causes(conn, quoting, lambda _agent, kind, _value: kind == "error")


def expire(conn: Connection, before: float) -> None:
    old = delete(alerts).where(alerts.c.ended < before).returning(alerts.c.id)
    decisions.remove(conn, "alert", conn.scalars(old).all())


def _drop_causes(conn: Connection, among: Any, is_gone: Callable[[str, str, str], bool]) -> None:
    """`is_gone` is given an agent, and a cause's kind and value."""
    for alert in _newest(conn, None, among):
        kept = [one for one in alert.causes if not is_gone(alert.agent, one.kind, one.value)]
        if kept != alert.causes:
            save(conn, msgspec.structs.replace(alert, causes=kept))


def _newest(
    conn: Connection, agent: str | None, condition: Any, limit: int | None = None
) -> list[Alert]:
    query = (
        select(*(alerts.c[name] for name in Alert.__struct_fields__))
        .where(condition)
        .order_by(alerts.c.id.desc())
        .limit(limit)
    )
    rows = conn.execute(query if agent is None else query.where(alerts.c.agent == agent))
    return [
        Alert(
            **{
                **row,
                "baseline_sums": tuple(msgspec.json.decode(row["baseline_sums"])),
                "causes": msgspec.json.decode(row["causes"] or "[]", type=list[Cause]),
            }
        )
        for row in rows.mappings()
    ]


def _among(seqs: set[int] | Sequence[int]) -> Any:
    return results.results.c.seq.in_(seqs)
