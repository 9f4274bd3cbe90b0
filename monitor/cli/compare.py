"""`compare`."""

import sys
import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.common import (
    DEFAULT_DATA,
    ConfigOption,
    DataOption,
    console,
    open_store,
    plain,
    print_json_lines,
    printable,
)
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.regression.comparison.result import Comparison

_STYLES = {
    "ship": "bold green",
    "investigate": "bold yellow",
    "rollback": "bold red",
    "improvement": "green",
    "regression": "red",
}


def compare(
    baseline: Annotated[str, typer.Argument(help="A report from `test --report`, or a version.")],
    candidate: Annotated[str, typer.Argument(help="The one to hold against it.")],
    output: Annotated[
        Literal["table", "json", "markdown"], typer.Option("--format", help="How to print it.")
    ] = "table",
    min_change: Annotated[float, typer.Option(help="A change counts above this size.")] = 0.05,
    production: Annotated[
        bool, typer.Option("--production", help="Compare two versions by their stored scores.")
    ] = False,
    agent: Annotated[str | None, typer.Option(help="Whose versions they are.")] = None,
    days: Annotated[
        float | None, typer.Option(min=0, help="Use only the scores of so many last days.")
    ] = None,
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Recommend ship, investigate or rollback. Exits with 1 unless it is ship."""
    if production:
        from monitor.regression.comparison.production import compare_versions

        since = 0 if days is None else max(0, time.time() - days * 86_400)
        with open_store(config, data) as (settings, store), store.read() as conn:
            names = baseline, candidate
            found = compare_versions(conn, settings, names, agent, since, min_change)
    elif agent is not None or days is not None:
        raise InputError("--agent and --days go with --production")
    else:
        from monitor.regression.comparison import reports
        from monitor.regression.report import read_report

        found = reports.compare(read_report(baseline), read_report(candidate), min_change)
    if output == "json":
        print_json_lines([found])
    elif output == "markdown":
        sys.stdout.buffer.write(printable(found.to_markdown()).encode())
    else:
        _print_table(found)
    raise typer.Exit(0 if found.recommendation == "ship" else 1)


def _print_table(found: "Comparison") -> None:
    from rich.table import Table

    from monitor.regression.comparison.result import COLUMNS, case_lists, cells

    out = console()
    out.print(plain(f"baseline:  {found.baseline}\ncandidate: {found.candidate}\n"))
    table = Table(*COLUMNS, box=None, pad_edge=False)
    for column in table.columns[1:-1]:
        column.justify = "right"
    for change in found.dimensions:
        style = _STYLES.get(change.verdict)
        table.add_row(*(plain(cell, 60) for cell in cells(change)), style=style)
    out.print(table, "")
    for title, names in case_lists(found):
        out.print(plain(f"{title}: {', '.join(plain(name, 100).plain for name in names)}\n"))
    recommendation = found.recommendation
    out.print(plain(f"Recommendation: {recommendation}", style=_STYLES[recommendation]))
    for line in (*found.reasons, *found.notes):
        out.print(plain(f"- {line}", 300), soft_wrap=True)
