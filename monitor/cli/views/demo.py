"""What the demo prints once both versions have been scored."""

import shlex
from pathlib import Path

from rich.table import Table
from rich.text import Text

from monitor.cli.common import console, plain
from monitor.demo.traffic import AGENT
from monitor.store import cases, series
from monitor.web.context import Services

VERSIONS = ("v1", "v2")


def report(data: Path, services: Services, url: str) -> None:
    with services.store.read() as conn:
        rows = series.query(conn, {"agent": AGENT}, ("dimension", "version"), scored_only=True)
        means = {(row.key.dimension, row.key.version): row.sums.mean for row in rows}
        queue = list(cases.listing(conn, "pending"))
    out = console()
    table = Table("mean score", *VERSIONS, box=None, padding=(0, 2))
    for dimension in [*(d.name for d in services.config.all_dimensions), "resolved", "overall"]:
        before, after = (means.get((dimension, version)) for version in VERSIONS)
        if before is not None and after is not None:
            style = "bold red" if after < before - 0.02 else ""
            table.add_row(dimension, f"{before:.2f}", Text(f"{after:.2f}", style))
    out.print("", table, f"\n{len(queue)} kinds of failure are queued as cases, such as:", sep="\n")
    for case in {tuple(case.failed_dimensions): case for case in reversed(queue)}.values():
        out.print(plain(f"\n  {case.count} times: {case.interaction.input}", style="bold"))
        for name, score in case.failures.items():
            out.print(Text(f"    {name}: ", "red") + plain(score.reasoning, 110))
            for quote in score.evidence[:1]:
                out.print(Text("      > ") + plain(quote, 110, "italic"))
    folder = shlex.quote(str(data))
    out.print(
        f"""
Look next, while this keeps running (Ctrl-C stops it):
  {url}/          trends, the alert and its worst interactions
  {url}/sessions  whole conversations, worst first
  {url}/cases     the failures, to accept as tests
  {url}/metrics   what Prometheus scrapes

Turn the failures into tests, which v2 fails and v1 passes:
  agent-monitor cases export --data {folder} --status pending --out demo.test.json
  agent-monitor test demo.test.json --agent monitor.demo.agent:v2
  agent-monitor test demo.test.json --agent monitor.demo.agent:v1

Learn a scorer from the outcomes (needs agent-monitor[learn]):
  agent-monitor learn --data {folder} --label resolved --out resolved.json""",
        soft_wrap=True,
    )
