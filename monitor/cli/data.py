"""`forget` and `backup`."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import DEFAULT_DATA, ConfigOption, DataOption, open_store
from monitor.errors import InputError


def forget(
    key: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A session, trace or interaction id.")
    ] = None,
    session: Annotated[str | None, typer.Option(help="A session id, and nothing else.")] = None,
    trace: Annotated[str | None, typer.Option(help="A trace or interaction id.")] = None,
    agent: Annotated[str | None, typer.Option(help="Erase only this agent's.")] = None,
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Erase a session or a trace: its results, text, cases, ratings and feedback."""
    from monitor.results.privacy import Privacy
    from monitor.store import erasure

    if [bool(key), bool(session), bool(trace)].count(True) != 1:
        raise InputError("give one of an id, --session and --trace")
    with open_store(config, data) as (settings, store):
        stored_as = Privacy(settings, store).key
        session, trace = session or key, trace or key
        erased = erasure.forget(
            store, *(typed and stored_as(typed) for typed in (session, trace, agent))
        )
    if not any(erased):
        raise InputError("nothing is stored under that id")
    typer.echo(f"erased {erased.results} interactions and {erased.cases} cases")


def backup(
    out: Annotated[Path, typer.Option(help="A new folder, which `serve --data` can use as it is.")],
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Copy the SQLite store, whole and consistent, while `serve` runs."""
    from monitor.store.database import back_up

    with open_store(config, data) as (_, store):
        back_up(store, out)
    typer.echo(f"backed up to {out}; to restore, use it as --data")
