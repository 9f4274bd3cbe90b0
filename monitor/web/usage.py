"""An agent's quality and usage, by version and by each label that the config lists."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from monitor.series import OVERALL, Sums
from monitor.store import Connection, series
from monitor.store.series import HOUR, SeriesRow
from monitor.usage import (
    COST,
    INPUT_TOKENS,
    LATENCY,
    OUTPUT_TOKENS,
    RUNS_WITH_TOKENS,
    SECONDS,
    TOOL,
    TOOL_CALLS,
    TOTALS,
    as_shown,
)

ROWS_SHOWN = 50
"""Of a label's values, and of a version's tools: the busiest."""
_READ = [OVERALL, LATENCY, *TOTALS]


class ToolUsage(Struct):
    calls: int
    errors: int


class UsageRow(Struct, kw_only=True):
    """Of a version, or of a label's value. A figure is null where no run records it."""

    value: str
    interactions: int
    failed: int
    overall: float | None
    typical_seconds: float | None
    mean_seconds: float | None
    runs_with_tokens: int
    """The interactions that report their tokens, which the tokens and the cost are those of."""
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    """Of the priced tokens alone."""
    unpriced: int
    """Uses of a model with tokens that have no price. Unless it is 0, `cost` is too low."""
    tool_calls: int
    tool_errors: int
    tools: dict[str, ToolUsage] = {}
    """Only for a version."""


class AgentUsage(Struct):
    since: int
    """The start of the hour in which the span of time begins."""
    versions: list[UsageRow]
    labels: dict[str, list[UsageRow]]
    unpriced_models: list[str]


def agent_usage(
    conn: Connection, agent: str, versions: Sequence[str], labels: Iterable[str], since: int
) -> AgentUsage:
    """The versions stay in the given order, after the traffic that names none."""
    since = since // HOUR * HOUR

    def read(by: Sequence[str], **where: str | list[str]) -> list[SeriesRow]:
        where = {"agent": agent, "dimension": _READ, **where}
        return series.query(conn, where, ("dimension", *by), since=since, hourly=True)

    wanted = ["", *versions]
    by_model = read(["version", "model"], version=wanted)
    of_versions = _rows(by_model, "version")
    tools = read(["version", "value"], dimension=TOOL_CALLS, label=TOOL, version=wanted)
    for key, sums, _, _ in sorted(tools, key=lambda row: (-row.sums.scored, row.key.value)):
        if (row := of_versions.get(key.version)) and len(row.tools) < ROWS_SHOWN:
            row.tools[key.value] = ToolUsage(sums.scored, sums.failed)
    sliced = {label: _rows(read(["value"], label=label), "value").values() for label in labels}
    unpriced = {row.key.model for row in by_model if row.key.dimension == COST and row.sums.skipped}
    return AgentUsage(
        since,
        [of_versions[version] for version in wanted if version in of_versions],
        {
            label: sorted(rows, key=lambda row: (-row.interactions, row.value))[:ROWS_SHOWN]
            for label, rows in sliced.items()
            if rows
        },
        sorted(model or "unknown" for model in unpriced),
    )


def _rows(found: Iterable[SeriesRow], field: str) -> dict[str, UsageRow]:
    sums: defaultdict[str, defaultdict[str, Sums]] = defaultdict(lambda: defaultdict(Sums))
    for row in found:
        sums[getattr(row.key, field)][row.key.dimension] += row.sums
    rows = (_row(value, of_value) for value, of_value in sums.items())
    return {row.value: row for row in rows if row.interactions > 0}


def _row(value: str, sums: Mapping[str, Sums]) -> UsageRow:
    def mean(name: str) -> float | None:
        return as_shown(name, sums[name].mean) if sums[name].scored else None

    def tokens(name: str) -> int | None:
        return round(sums[name].total) if sums[name].scored else None

    return UsageRow(
        value=value,
        interactions=sums[OVERALL].scored + sums[OVERALL].skipped,
        failed=sums[OVERALL].failed,
        overall=mean(OVERALL),
        typical_seconds=mean(LATENCY),
        mean_seconds=mean(SECONDS),
        runs_with_tokens=sums[RUNS_WITH_TOKENS].scored,
        input_tokens=tokens(INPUT_TOKENS),
        output_tokens=tokens(OUTPUT_TOKENS),
        cost=sums[COST].total if sums[COST].scored else None,
        unpriced=sums[COST].skipped,
        tool_calls=sums[TOOL_CALLS].scored,
        tool_errors=sums[TOOL_CALLS].failed,
    )
