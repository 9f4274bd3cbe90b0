"""`alerts`: drops in scores."""

import sys
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from monitor.cli.common import (
    DEFAULT_DATA,
    CommentOption,
    ConfigOption,
    DataOption,
    console,
    new_group,
    open_store,
    plain,
    print_json_lines,
    signed,
)
from monitor.errors import InputError

app = new_group("See and accept drops in scores, or replay past scores through the detector.")

Format = Annotated[Literal["table", "jsonl"], typer.Option("--format")]


@app.command("list")
def list_alerts(
    agent: Annotated[str | None, typer.Option(help="Only this agent's alerts.")] = None,
    output: Format = "table",
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """List the drops that are firing, then the latest that have ended."""
    from monitor.alerts.cause import in_words
    from monitor.store import alerts

    with open_store(config, data) as (_, store), store.read() as conn:
        found = alerts.firing(conn, agent) + alerts.recent(conn, agent)
    rows = [alert.public() for alert in found]
    if output == "table":  # the version and the model are among the causes
        for row, alert in zip(rows, found, strict=True):
            del row["version"], row["model"]
            row["causes"] = in_words(alert.causes) or alert.version or alert.model
    _print(rows, output)


@app.command()
def accept(
    alert_id: Annotated[int, typer.Argument(metavar="ID", help="From `alerts list`.")],
    comment: CommentOption = "",
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Accept a firing drop as the new normal."""
    from monitor.store import alerts, decisions

    with open_store(config, data) as (settings, store):
        signature = signed(comment, settings, store)
        with store.write() as conn:
            if not alerts.accept(conn, alert_id):
                raise InputError(f"no alert {alert_id} is firing: see `agent-monitor alerts list`")
            decisions.record(conn, "alert", alert_id, "accepted", signature)
    typer.echo(f"accepted alert {alert_id} as the new normal")


@app.command()
def backtest(
    file: Annotated[
        Path | None,
        typer.Argument(help="JSON Lines of time, agent, dimension, count, mean and stdev, or -."),
    ] = None,
    output: Format = "table",
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Show the alerts that the stored scores, or those of FILE, would have raised."""
    from monitor.alerts.backtest import replay, replay_store
    from monitor.formats.score_minutes import read_minutes

    if file is None:
        with open_store(config, data) as (_, store), store.read() as conn:
            found = replay_store(conn)
    else:
        try:
            content = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}") from None
        found = replay(read_minutes(content, str(file)))
    _print([one.public() for one in found], output)


def _print(rows: list[dict[str, Any]], output: str) -> None:
    if output == "jsonl":
        print_json_lines(rows)
    elif not rows:
        typer.echo("no alerts", err=True)
    else:
        from rich.table import Table

        names = [name for name in rows[0] if any(row[name] is not None for row in rows)]
        table = Table(*names, box=None, pad_edge=False, caption="Times are UTC.")
        table.caption_justify = "left"
        for row in rows:
            table.add_row(*(plain(cell, 500) for cell in _cells(row, names)))
        console().print(table)


def _cells(row: Mapping[str, Any], names: Iterable[str]) -> Iterable[str]:
    for name in names:
        if (value := row[name]) is None:
            yield "-"
        elif name in ("began", "started", "ended"):
            yield f"{datetime.fromtimestamp(value, UTC):%Y-%m-%d %H:%M}"
        else:
            yield f"{value:.3f}" if isinstance(value, float) else str(value)
