"""`score`'s output for people: what failed and why, then each dimension's figures."""

from collections.abc import Iterable

from rich import box
from rich.table import Column, Table
from rich.text import Text

from monitor.cli.common import console, plain
from monitor.series import Sums, overall_score
from scorers import Dimension, Result
from scorers.session import Session, turn_of
from scorers.text import plural

ROWS_SHOWN = 50
EVIDENCE_SHOWN = 3


def print_table(results: Iterable[Result], dimensions: list[Dimension]) -> None:
    """A short input is listed whole, and a long one by its first failures."""
    tallies, overall = {dimension.name: Sums() for dimension in dimensions}, Sums()
    first_rows: list[list[Text]] = []
    failure_rows: list[list[Text]] = []
    count = 0
    for count, result in enumerate(results, 1):
        overall.add(overall_score(result))
        for name, score in result.scores.items():
            tallies[name].add(score)
        if count <= ROWS_SHOWN // 2:
            first_rows.append(_row(result))
        if not result.passed and len(failure_rows) < ROWS_SHOWN:
            failure_rows.append(_row(result))
    if not count:
        return
    out = console()
    if rows := first_rows if count == len(first_rows) else failure_rows:
        listing = Table(
            Column("interaction", overflow="fold", ratio=1),
            Column("overall", justify="right"),
            Column("result", overflow="fold", ratio=1),
            box=box.HORIZONTALS,
            show_lines=True,
            expand=True,
        )
        for row in rows:
            listing.add_row(*row)
        out.print(listing)
    if overall.failed > len(failure_rows):
        more = overall.failed - len(failure_rows)
        out.print(f"and {more:,} more failures; --format jsonl prints them all")
    figures = ("mean", "passed", "failed", "skipped", "errors")
    summary = Table(
        "dimension", *(Column(name, justify="right") for name in figures), box=box.SIMPLE
    )
    for name, tally in tallies.items():
        summary.add_row(plain(name), *_cells(tally), style="red" if tally.failed else None)
    summary.add_row("overall", *_cells(overall), style="bold")
    out.print(summary)
    out.print(f"{count:,} scored, {overall.failed:,} failed")


def _row(result: Result) -> list[Text]:
    run = result.interaction
    turns = run.turns if isinstance(run, Session) else [turn_of(run)]
    title = f"{result.id}, {plural(len(turns), 'turn')}" if isinstance(run, Session) else result.id
    said = [plain(title, 100, "dim"), _quoted("> ", turns[0].input), _quoted("< ", run.output)]
    findings = []
    for name, score in result.scores.items():
        if score.passed is False or score.outcome == "error":
            verdict = "error" if score.score is None else f"{score.score:.2f}"
            heading = plain(f"{name} {verdict}", style="red")
            findings.append(Text.assemble(heading, ": ", plain(score.reasoning, 300)))
            findings += [_quoted("  - ", quote) for quote in score.evidence[:EVIDENCE_SHOWN]]
    overall = "-" if result.overall is None else f"{result.overall:.2f}"
    return [
        Text("\n").join(said),
        Text(overall),
        Text("\n").join(findings) or Text("passed", "green"),
    ]


def _quoted(mark: str, text: str | None) -> Text:
    return Text(mark) + plain(text, 160)


def _cells(sums: Sums) -> list[str]:
    return [f"{sums.mean:.3f}" if sums.scored else "-", *map("{:,}".format, sums.outcomes)]
