"""`rescore`'s report."""

from rich import box
from rich.console import Console
from rich.table import Column, Table

from monitor.cli.common import console, plain
from monitor.scoring.rescoring import Change, Rescoring, ScopeReport
from scorers.text import plural


def print_report(report: Rescoring) -> None:
    out = console()
    for scope in report.scopes:
        out.print(f"{plural(scope.rescored, scope.scope)} with their text", style="bold")
        if scope.dimensions or scope.verdict.newly_failing or scope.verdict.newly_passing:
            out.print(_flips(scope))
        else:
            out.print("No verdict flips.\n")
        for change in scope.dimensions:
            _print_examples(out, change)
        if scope.labels:
            out.print(_agreement(scope))
    out.print("Shares are estimates for all traffic; counts are of the stored texts.")
    for name, reason in report.not_rescored.items():
        line = f"{name} cannot be rescored, since {reason}. Only its threshold was applied."
        out.print(plain(line, style="yellow"))
    for note in report.notes:
        out.print(plain(f"{note}.", style="yellow"))


def _flips(scope: ScopeReport) -> Table:
    table = _table(
        "dimension", "failed before", "after", "newly failing", "newly passing", "errors"
    )
    for change in (*scope.dimensions, scope.verdict):
        shares = (f"{share:.1%}" for share in (change.failed_before, change.failed_after))
        counts = (f"{n:,}" for n in (change.newly_failing, change.newly_passing, change.errors))
        table.add_row(plain(change.dimension), *shares, *counts)
    return table


def _print_examples(out: Console, change: Change) -> None:
    for flip in sorted(change.examples, key=lambda flip: not flip.now_fails):
        verdict, style = ("fails", "red") if flip.now_fails else ("no longer fails", "green")
        scores = _before_and_after(flip.before, flip.after, ".2f")
        out.print(plain(f"  {flip.id} {verdict} {change.dimension} ({scores})", style=style))
        out.print(plain(f"    > {flip.input}\n    ") + plain(flip.reason, 200))


def _agreement(scope: ScopeReport) -> Table:
    table = _table("label", "labelled", "bad ones caught", "good ones failed", "kappa")
    for each in scope.labels:
        cells = [
            _before_and_after(getattr(each.before, name), getattr(each.after, name), form)
            for name, form in (("caught", ".0%"), ("falsely_failed", ".0%"), ("kappa", ".2f"))
        ]
        table.add_row(plain(each.label), f"{each.labelled:,}", *cells)
    return table


def _table(first: str, *figures: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in figures), box=box.SIMPLE)


def _before_and_after(before: float | None, after: float | None, form: str) -> str:
    """Not "1% to 2%", which is how the other reports write an interval."""
    was, now = ("none" if value is None else format(value, form) for value in (before, after))
    return f"was {was}, now {now}"
