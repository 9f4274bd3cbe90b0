"""`learn`'s report."""

import json
import re
from pathlib import Path

from rich import box
from rich.table import Column, Table

from monitor.cli.common import console, plain
from monitor.ratings.agreement import Estimate
from monitor.scoring.learning.validation import Report
from scorers.learned.features import describe

_BY_CHANCE = (
    "This is no better than chance. Collect more labels, check that they belong to these runs, or "
    "try --by session if they describe whole conversations."
)


def print_report(report: Report, written: Path | None) -> None:
    model, out = report.model, console()
    lines = [
        f"{model.examples:,} {model.scope}s labelled by {model.label}: {report.good:,} good and "
        f"{report.bad:,} bad, in {report.groups:,} groups.",
        "On held-out groups, with 95% intervals:",
        f"  AUROC {report.auroc}; chance is 0.50",
        f"  the threshold of {model.threshold:g} catches {_share(report.caught)} of the bad,",
        f"  and falsely fails {_share(report.falsely_failed)} of the good",
    ]
    out.print(plain("\n".join(lines)))
    curve = Table(*(Column(name, justify="right") for name in ("labels", "AUROC")), box=box.SIMPLE)
    for count, auroc in report.curve:
        curve.add_row(f"{count:,}", f"{auroc:.2f}")
    out.print(curve)
    if report.beats_chance:
        out.print(_signs(report))
    else:
        out.print(_BY_CHANCE)
    if written is None:
        out.print("Nothing was written; --force writes the model all the same.")
        return
    name = re.sub(r"\W", "_", model.label)[:40]
    entry = f"{name}_learned: {{scorer: learned, model: {json.dumps(str(written))}}}"
    advice = f"Wrote {written}. Add it to the config, and try it with `agent-monitor rescore`:"
    out.print(plain(f"{advice}\n\ndimensions:\n  {entry}"), soft_wrap=True)


def _signs(report: Report) -> Table:
    shares = (Column(name, justify="right") for name in ("in bad", "in good"))
    table = Table("strongest signs of failure", *shares, box=box.SIMPLE)
    for block, feature, in_bad, in_good in report.signs:
        table.add_row(plain(describe(block, feature)), f"{in_bad:.0%}", f"{in_good:.0%}")
    return table


def _share(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"
