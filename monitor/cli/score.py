"""`score`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import By, ByOption, ConfigOption


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"


def score(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            readable=False,
            help="JSON, JSON Lines, CSV or OTLP files, compressed or not; folders of them; or -.",
        ),
    ],
    config: ConfigOption = None,
    output: Annotated[Format, typer.Option("--format")] = Format.table,
    by: ByOption = By.turn,
) -> None:
    """Score files. Nothing is stored, sampled or redacted."""
    from monitor.cli.score_files import score_files
    from monitor.config import load_config

    as_table, by_session = output is Format.table, by is By.session
    if not score_files(paths, load_config(config), as_table, by_session):
        raise typer.Exit(2)
