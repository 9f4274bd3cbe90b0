"""`learn`."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import DEFAULT_DATA, By, ConfigOption, DataOption, open_store, printable
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.config import Config
    from scorers import Interaction
    from scorers.dimension import Scope


def learn(
    label: Annotated[
        str,
        typer.Option(help="A key of `metadata`, where 1 is good; without files, a dimension."),
    ],
    out: Annotated[Path, typer.Option(help="The model file to write.", dir_okay=False)],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", readable=False, help="Files as `score` takes them."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(help="A key whose examples are held out together, such as a task.")
    ] = None,
    by: Annotated[By | None, typer.Option(help="Learn from turns, or from whole sessions.")] = None,
    agent: Annotated[str | None, typer.Option(help="Learn from this agent only.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Write a fit no better than chance.")
    ] = False,
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Fit a scorer to labels in files or in the store. Exits 1 if it is no better than chance."""
    if find_spec("sklearn") is None:
        raise InputError("learning needs scikit-learn: pip install 'agent-monitor[learn]'")
    if not out.parent.is_dir():
        raise InputError(f"cannot write {out}: there is no folder {out.parent}")
    from monitor.cli.views.learn import print_report
    from monitor.config import load_config
    from monitor.scoring.learning import examples, stored, validation

    scope: Scope | None = by.value if by else None
    if paths:
        settings = load_config(config)
        runs = _runs_in(paths, settings, agent)
        found = examples.from_runs(runs, label, group, scope or "turn", settings.redactor)
    else:
        with open_store(config, data) as (_, store), store.read() as conn:
            found = stored.from_store(conn, label, group, scope, agent)
    for reason, count in found.left_out.most_common():
        print(printable(f"left out: {count:,} {reason}"), file=sys.stderr)
    report = validation.learn(found)
    is_written = report.beats_chance or force
    if is_written:
        _write(out, report.model.encode())
    print_report(report, out if is_written else None)
    if not is_written:
        raise typer.Exit(1)


def _runs_in(paths: list[Path], config: "Config", agent: str | None) -> Iterator["Interaction"]:
    """Bad input is reported and left out, and a run that comes twice is taken once."""
    from monitor.cli.score_files import Account
    from monitor.ingest.files import FileReader

    account, seen = Account(), set()
    for run in account.runs(FileReader(paths, config), by_session=False):
        account.scored += 1
        if agent in (None, run.agent) and (run.agent, run.id) not in seen:
            seen.add((run.agent, run.id))
            yield run
    account.sum_up()


def _write(path: Path, content: bytes) -> None:
    """A service that starts meanwhile reads the old model or the new one, and never half."""
    unfinished = path.with_name(f".{path.name}.new")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
