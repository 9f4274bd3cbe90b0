"""`rescore`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Literal

import typer

from monitor.cli.common import DEFAULT_DATA, ConfigOption, DataOption, open_store, print_json_lines
from monitor.errors import InputError


def rescore(
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
    agent: Annotated[str | None, typer.Option(help="Only this agent's traffic.")] = None,
    limit: Annotated[
        int, typer.Option(min=1, help="The latest so many turns, and as many sessions.")
    ] = 10_000,
    output: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
) -> None:
    """Report what another config would change on stored traffic. Nothing is changed."""
    from monitor.cli.views.rescore import print_report
    from monitor.scoring import rescoring

    # What a user's scorer prints is no part of the report.
    with (
        redirect_stdout(sys.stderr),
        open_store(config, data) as (settings, store),
        store.read() as conn,
    ):
        report = rescoring.rescore(conn, settings, agent, limit)
    if not report.scopes:
        whose = "" if agent is None else f" of {agent}"
        raise InputError(f"the store has no text{whose} to score again")
    if output == "json":
        print_json_lines([report])
    else:
        print_report(report)
