"""`calibrate`: how far each automated dimension agrees with people's ratings."""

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
)
from monitor.errors import InputError

if TYPE_CHECKING:
    from rich.table import Table

    from monitor.ratings.calibration import Calibration, DimensionAgreement
    from monitor.ratings.outcomes import LabelReport


def calibrate(
    agent: Annotated[str | None, typer.Option(help="Only this agent's ratings.")] = None,
    sample: Annotated[
        Literal["all", "uniform"], typer.Option(help="Which batches' ratings to use.")
    ] = "all",
    output: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    config: ConfigOption = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Show how far each automated dimension agrees with people's ratings and with outcomes."""
    from monitor.ratings.outcomes import calibration_report

    with open_store(config, data) as (settings, store), store.read() as conn:
        report = calibration_report(conn, settings, agent, sample)
    if not report.ratings and not any(label.dimensions for label in report.labels):
        which = "ratings" if agent is None and sample == "all" else "such ratings"
        raise InputError(
            f"there are no {which} yet: rate a batch on the service's /ratings page, or send "
            "outcomes to /v1/feedback"
        )
    if output == "json":
        print_json_lines([report])
        return
    if report.ratings:
        _print(report)
    for label in report.labels:
        _print_label(label)


def _print_label(label: "LabelReport") -> None:
    out = console()
    counts = f"{label.good:,} good and {label.bad:,} bad {label.scope}s"
    out.print(plain(f"\n{label.name}: {counts}", style="bold"), plain(label.advice), sep="\n")
    for check in label.learned:
        figures = f"AUROC {check.auroc or '-'}, {check.auroc_when_learned:.2f} when learned"
        out.print(plain(f"{check.dimension}: {figures}; {check.verdict}"))
    if label.dimensions:
        out.print(_scorers(label.dimensions))
        _print_settings(label.dimensions)


def _print_settings(dimensions: "list[DimensionAgreement]") -> None:
    better = {one.dimension: one.suggested_threshold for one in dimensions}
    lines = [f"  {name}: {{threshold: {new.value:g}}}" for name, new in better.items() if new]
    if lines:
        heading = "To try a suggested threshold, put it in your config file and restart:"
        console().print(*map(plain, [heading, "dimensions:"]), *lines, sep="\n", markup=False)


def _scorers(dimensions: "list[DimensionAgreement]") -> "Table":
    table = _table("dimension", "n", "kappa", "precision", "recall", "threshold")
    for one in dimensions:
        figures = [str(figure or "-") for figure in (one.kappa, one.precision, one.recall)]
        table.add_row(plain(one.dimension), str(one.interactions), *figures, _advice(one))
    return table


def _print(report: "Calibration") -> None:
    out = console()
    out.print(
        f"Ratings: {report.ratings}. Interactions: {report.interactions}. Raters: {report.raters}. "
        "In brackets: 95% intervals."
    )
    for note in report.notes:
        out.print(plain(note, style="yellow"))

    scorers = _scorers(report.dimensions)
    out.print("\nScorers against people; precision and recall are of failures", scorers, sep="\n")
    out.print(
        "People fail answers for many reasons, so a scorer of one narrow fault has low recall."
    )
    _print_settings(report.dimensions)

    raters = _table("scale", "n", "alpha", "same verdict", "")
    for scale in report.between_raters:
        if scale.same_verdict is not None:
            figures = [
                str(scale.interactions),
                str(scale.alpha or "-"),
                f"{scale.same_verdict:.0%}",
            ]
            raters.add_row(plain(scale.scale), *figures, "" if scale.enough else "too few ratings")
    if raters.row_count:
        out.print("\nBetween raters", raters, sep="\n")

    for one in report.dimensions:
        if one.notes or one.disagreements:
            out.print(plain(f"\n{one.dimension}, against {' and '.join(one.scales)}", style="bold"))
        for note in one.notes:
            out.print(plain(note, style="yellow"))
        worst = _table("interaction", "scorer", "people", "question")
        for case in one.disagreements:
            verdict = f"{case.score:.2f} {'passed' if case.scorer_passed else 'failed'}"
            points = ", ".join(f"{name} {point:.3g}" for name, point in case.ratings.items())
            worst.add_row(plain(case.interaction_id), verdict, plain(points), plain(case.input, 50))
        if worst.row_count:
            out.print(worst)


def _table(*headings: str) -> "Table":
    from rich.table import Column, Table

    return Table(*(Column(text, overflow="fold") for text in headings), box=None, pad_edge=False)


def _advice(one: "DimensionAgreement") -> str:
    now = "-" if one.threshold is None else f"{one.threshold:g}"
    if better := one.suggested_threshold:
        return f"{now}; try {better.value:g} (kappa {better.kappa:.2f})"
    if not one.enough:
        return f"{now}; too few ratings"
    return now if one.threshold is None else f"{now}; keep"
