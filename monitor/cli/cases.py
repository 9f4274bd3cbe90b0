"""`cases`: the regression queue."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.common import (
    DEFAULT_DATA,
    CommentOption,
    ConfigOption,
    DataOption,
    new_group,
    open_store,
    print_json_lines,
    signed,
)
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.cases.review import CaseChanges
    from monitor.store import Connection

app = new_group("Review harvested failures, and export them as tests.")

Format = Annotated[Literal["table", "jsonl"], typer.Option("--format")]
Agent = Annotated[str | None, typer.Option(help="Only this agent's cases.")]
Ids = Annotated[list[str] | None, typer.Argument(help="Case ids, or their first characters.")]
AllPending = Annotated[bool, typer.Option("--all", help="Every pending case.")]


@app.command("list")
def list_cases(
    status: Literal["pending", "accepted", "rejected", "all"] = "all",
    agent: Agent = None,
    output: Format = "table",
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """List cases, the most frequent first."""
    from monitor.store import cases

    with open_store(config, data) as (_, store), store.read() as conn:
        found = cases.listing(conn, None if status == "all" else status, agent)
        if output == "jsonl":
            print_json_lines(found)
        else:
            from monitor.cli.views.cases import print_queue

            print_queue(found)


@app.command()
def show(
    case_id: str,
    output: Format = "table",
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Show one case: its conversation, tool calls and failures."""
    from monitor.cases.review import find_case
    from monitor.cli.views.cases import print_case

    with open_store(config, data) as (_, store), store.read() as conn:
        case = find_case(conn, case_id)
    if output == "jsonl":
        print_json_lines([case])
    else:
        print_case(case)


@app.command()
def accept(
    ids: Ids = None,
    every: AllPending = False,
    answer: Annotated[str | None, typer.Option(help="What the agent should have said.")] = None,
    tool_calls: Annotated[
        str | None, typer.Option(help='What it should have called: [{"name": …, "args": {…}}].')
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="DIMENSION", help="One that cannot fail it, as for a right refusal."),
    ] = None,
    comment: CommentOption = "",
    agent: Agent = None,
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Accept cases as tests, with a correction if you have one."""
    from monitor.cases import review

    allowed = None if allow is None else list(filter(None, allow))
    is_corrected = answer is not None or tool_calls is not None
    with open_store(config, data) as (settings, store):
        with store.read() as conn:
            chosen = _chosen(conn, ids, every, agent)
        by = signed(comment, settings, store)
        if every or len(ids or []) > 1:
            if is_corrected:
                raise InputError("a correction belongs to one case: give one id")
            done = review.decide_in_bulk(store, settings, chosen, "accepted", by, allow=allowed)
        else:
            with store.read() as conn:
                case = review.find_case(conn, chosen[0])
            if is_corrected:
                said = case.expected_output if answer is None else answer
                calls = case.expected_tool_calls
                calls = calls if tool_calls is None else review.parse_tool_calls(tool_calls)
                case = review.corrected(case, settings.redactor.keyed(store.secret), said, calls)
            case = case if allowed is None else review.allowing(case, allowed, settings)
            review.decide(store, settings, [case], "accepted", by, bulk=False)
            done = review.CaseChanges([case.id])
    _report("accepted", done)


@app.command()
def approve(
    file: Annotated[Path, typer.Argument(help="The eval set that holds the case.")],
    case_id: str,
    writes: Annotated[
        str, typer.Option(help='Every write that it is to expect: [{"name": …, "args": {…}}].')
    ],
) -> None:
    """Make an exported case expect these writes. `test` prints this command where it applies."""
    from monitor.cases.review import parse_tool_calls
    from monitor.regression.replay import approval

    calls = parse_tool_calls(writes)
    approval.approve(file, case_id, calls)
    typer.echo(f"approved {len(calls)} in {file}")


@app.command()
def reject(
    ids: Ids = None,
    every: AllPending = False,
    comment: CommentOption = "",
    agent: Agent = None,
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Reject cases. The same failure will not be queued again."""
    from monitor.cases.review import decide_in_bulk

    with open_store(config, data) as (settings, store):
        with store.read() as conn:
            chosen = _chosen(conn, ids, every, agent)
        done = decide_in_bulk(store, settings, chosen, "rejected", signed(comment, settings, store))
    _report("rejected", done)


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="A .test.json or .jsonl file. Edits in it are kept.")],
    status: Literal["accepted", "pending", "all"] = "accepted",
    agent: Agent = None,
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Write cases as an ADK eval set or as JSON Lines. Rejected ones are never written."""
    from monitor.cases.export import export_to
    from monitor.cases.exported import ExportedCases
    from monitor.store import cases

    with open_store(config, data) as (settings, store):
        with store.read() as conn:
            ids = cases.listed_ids(conn, None if status == "all" else status, agent)
            pending = cases.total(conn, "pending", agent)
        chosen = ExportedCases(store, ids)
        if lost := len(chosen.without_question):
            typer.echo(f"left out {lost} whose question was not recorded", err=True)
        if not chosen.ids:
            hint = f"; {pending} are pending: accept some, or give --status pending"
            shown = hint if pending and status == "accepted" else ""
            raise InputError(f"there are no cases to export with --status {status}{shown}")
        export_to(out, chosen, settings, chosen.writes)
    typer.echo(f"exported {len(chosen.ids)} to {out}", err=True)


def _chosen(
    conn: "Connection", ids: list[str] | None, every: bool, agent: str | None
) -> Sequence[str]:
    from monitor.cases.review import find_case
    from monitor.store import cases

    if bool(ids) == every:
        raise InputError("give either case ids or --all")
    if every:
        return cases.listed_ids(conn, "pending", agent)
    return list(dict.fromkeys(find_case(conn, key).id for key in ids or []))


def _report(status: str, done: "CaseChanges") -> None:
    typer.echo(f"{status} {len(done.changed)}")
    held = done.held
    for reason in dict.fromkeys(held.values()):
        names = " ".join(key for key in held if held[key] == reason)
        typer.echo(f"held back {names}: {reason}", err=True)
