"""`test`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.common import ConfigOption, console, plain, print_json_lines, printable
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.regression.evalsets.model import EvalCase
    from monitor.regression.report import CaseResult, Report

CASES_EXPLAINED = 200


def test(
    paths: Annotated[list[Path], typer.Argument(help="Eval sets, or folders of them.")],
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="TARGET",
            help="file.py:function, an OpenAI-compatible URL, the URL of an ADK API server, "
            "or a prompt-version file.",
        ),
    ] = None,
    config: ConfigOption = None,
    report: Annotated[Path | None, typer.Option(help="Write a JSON report here.")] = None,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML here.")] = None,
    parallel: Annotated[int, typer.Option(min=1, max=1024, help="Cases run at once.")] = 4,
    repeat: Annotated[int, typer.Option(min=1, help="Runs of each case; all must pass.")] = 1,
    timeout: Annotated[float, typer.Option(help="Seconds that the agent has for a case.")] = 120,
    model: Annotated[str | None, typer.Option(help="The model to ask an endpoint for.")] = None,
    tools: Annotated[
        Literal["replay", "live"] | None,
        typer.Option(
            help="Whether the agent's tools answer from each case's recording, or really run. "
            "The default is replay for harvested cases."
        ),
    ] = None,
    mcp_port: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=65535,
            help="Serve the recording at http://127.0.0.1:PORT/mcp, to an agent that is set up "
            "to get its tools there.",
        ),
    ] = None,
    list_only: Annotated[bool, typer.Option("--list", help="List the cases; run none.")] = False,
    output: Annotated[
        Literal["table", "jsonl"], typer.Option("--format", help="How to print the cases.")
    ] = "table",
) -> None:
    """Run eval sets against an agent. Exits with 1 unless every case passes."""
    from monitor.config import load_config
    from monitor.regression.evalsets.files import load_cases

    with redirect_stdout(sys.stderr):  # what users' scorers print as they are loaded
        settings = load_config(config)
    cases = load_cases(paths, settings.records)
    if not cases:
        raise InputError(f"no cases in {', '.join(map(str, paths))}, so nothing was evaluated")
    if list_only:
        _print_list(cases, output)
        return
    if agent is None:
        raise InputError("name the agent to test with --agent, or give --list")
    _check_outputs([path for path in (report, junit) if path], cases)

    import asyncio

    from monitor.regression.runner import Runner
    from monitor.regression.targets import find_target

    # Standard output is for results, whatever the agent and the scorers print.
    with _progress(len(cases)) as advance, redirect_stdout(sys.stderr):
        target = find_target(agent, settings, model)
        runner = Runner(
            target,
            settings,
            parallel=parallel,
            repeat=repeat,
            timeout=timeout,
            tools=tools,
            mcp_port=mcp_port,
        )
        found = asyncio.run(runner.run(cases, advance))
    for path, render in ((report, found.to_json), (junit, found.to_junit)):
        if path:
            with _writing(path):
                path.write_text(render(), encoding="utf-8")
    if output == "jsonl":
        print_json_lines(found.cases)
    else:
        _print_report(found)
    if runner.timed_out:  # Python would wait at exit for any thread that the hung agent started
        sys.stdout.flush()
        os._exit(1)
    raise typer.Exit(0 if found.ok else 1)


def _check_outputs(paths: list[Path], cases: list["EvalCase"]) -> None:
    """Before the run, which may be long. An old report must not outlive a run that breaks."""
    taken = {os.path.realpath(file) for file in {case.file for case in cases}}
    for path in paths:
        if os.path.realpath(path) in taken:
            raise InputError(f"{path} is an eval set or the other report, and would be overwritten")
        taken.add(os.path.realpath(path))
    for path in paths:
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"")
            if path.is_file() and not path.is_symlink():
                path.unlink()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _progress(total: int) -> Iterator[Callable[["CaseResult"], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(file=sys.stderr), transient=True) as bar:
        task = bar.add_task("cases", total=total)
        yield lambda _: bar.advance(task)


def _print_list(cases: list["EvalCase"], output: str) -> None:
    if output == "jsonl":
        print_json_lines(
            {"id": case.id, "turns": len(case.turns), "tool_calls": case.expected_tool_call_count}
            for case in cases
        )
        return
    lines = [
        f"{len(case.turns):5}  {case.expected_tool_call_count:10}  {' '.join(case.id.split())}"
        for case in cases
    ]
    typer.echo(printable("\n".join(["turns  tool calls  id", *lines])))


def _print_report(report: "Report") -> None:
    from rich.table import Table

    out = console()
    failed = [case for case in report.cases if not case.passed]
    for case in failed[:CASES_EXPLAINED]:
        out.print(plain(report.heading(case), style="bold red"), soft_wrap=True)
        out.print(plain("".join(f"  {line}\n" for line in case.explanation())), soft_wrap=True)
    if len(failed) > CASES_EXPLAINED:
        out.print(f"and {len(failed) - CASES_EXPLAINED} more; --report has them all\n")
    table = Table("dimension", "cases", "mean", "threshold", "under it", box=None, pad_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for name, summary in report.dimensions.items():
        figures = summary.cases, f"{summary.mean:.3f}", f"{summary.threshold:.3g}"
        table.add_row(plain(name, 60), *map(str, figures), str(summary.under_threshold))
    if report.dimensions:
        out.print(table, "")
    for remark in report.remarks():
        out.print(plain(remark, style="yellow"), soft_wrap=True)
    style = "bold green" if report.ok else "bold red"
    out.print(plain(f"{report.totals()}, in {report.seconds:.1f} s", style=style))
