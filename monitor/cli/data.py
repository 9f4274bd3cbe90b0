"""`forget`, `backup` and `dead-letters`."""

import math
from datetime import UTC, datetime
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
    from monitor.scoring.agent_queue import FOLDER as AGENT_QUEUES
    from monitor.scoring.dead_letters import DeadLetters, holds
    from monitor.scoring.raw_files import remove_erased_runs
    from monitor.store import erasure

    if [bool(key), bool(session), bool(trace)].count(True) != 1:
        raise InputError("give one of an id, --session and --trace")
    given = key or session or trace or ""
    with open_store(config, data) as (settings, store):
        privacy, letters = Privacy(settings, store), DeadLetters(settings, data)
        session, trace = session or key, trace or key
        erased = erasure.forget(
            store, *(typed and privacy.key(typed) for typed in (session, trace, agent))
        )
        unstored = sum(remove_erased_runs(files, store, privacy) for files in letters.folders)
        unstored += letters.remove_unread_with(given)
    if not any(erased) and not unstored:
        waiting = [*data.glob("inbox/*.*"), *data.glob(f"{AGENT_QUEUES}/*/*.*")]
        if not any(holds(path, given) for path in waiting):
            raise InputError("nothing is stored under that id, and nothing will be if it comes")
    typer.echo(f"erased {erased.results} interactions and {erased.cases} cases")
    if unstored:
        typer.echo(f"erased {unstored} from the dead letters")
    typer.echo("what still arrives under that id will not be stored")


def dead_letters(
    replay: Annotated[bool, typer.Option("--replay", help="Have `serve` try them again.")] = False,
    delete: Annotated[bool, typer.Option("--delete", help="Give them up for good.")] = False,
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """List, replay or delete the data that an internal error kept from being stored."""
    from monitor.config import load_config
    from monitor.scoring.dead_letters import DeadLetters

    if replay and delete:
        raise InputError("give --replay or --delete, not both")
    if not data.is_dir():
        raise InputError(f"there is no folder {data}: give --data the folder of `serve`")
    letters = DeadLetters(load_config(config), data)
    if replay:
        count = letters.request_replay()
        typer.echo(f"`serve` replays {count} dead letters now, or when it next starts")
    elif delete:
        typer.echo(f"deleted {letters.remove_written_before(math.inf)} dead letters")
    else:
        found = list(letters)
        for letter in found:
            written = datetime.fromtimestamp(letter.written, UTC)
            typer.echo(f"{written:%Y-%m-%d %H:%M:%S}  {letter.size:>9} bytes  {letter.path}")
        remedy = ": the log has the cause; once that is fixed, use --replay" if found else ""
        typer.echo(f"{len(found)} dead letters{remedy}")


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
