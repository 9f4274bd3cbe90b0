"""Cases in the terminal."""

from collections.abc import Iterable
from datetime import UTC, datetime

from rich.table import Table

from monitor.cli.common import console, plain
from monitor.store.cases import Case
from scorers import Message


def print_queue(cases: Iterable[Case]) -> None:
    """Padded by hand, since a Rich table takes seconds over a full queue."""
    rows = [
        (
            case.id,
            _status(case),
            str(case.count),
            plain(case.agent, 24).plain,
            ",".join(case.failed_dimensions),
            plain(case.interaction.input, 70).plain,
        )
        for case in cases
    ]
    if not rows:
        console(stderr=True).print("no cases")
        return
    rows.insert(0, ("ID", "STATUS", "COUNT", "AGENT", "FAILED", "QUESTION"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_case(case: Case) -> None:
    interaction = case.interaction
    seen = f"{case.count} times, {_when(case.first_seen)} to {_when(case.last_seen)} UTC"
    rows = [
        ("case", f"{case.id}, {_status(case)}"),
        ("seen", seen),
        ("agent", f"{case.agent} {interaction.version or ''}"),
        ("first in", interaction.id),
        ("instructions", interaction.instructions),
        *(row for message in interaction.history for row in _rows_of(message)),
        ("user", "(not recorded)" if interaction.input is None else interaction.input),
        *(("context", document) for document in interaction.context),
        *(("tool", call.describe()) for call in interaction.tool_calls),
        ("answer", interaction.output),
        ("error", interaction.error),
        *(
            (f"failed {name}", "\n> ".join([score.reasoning, *score.evidence]))
            for name, score in case.failures.items()
        ),
        ("expected answer", case.expected_output),
        *(("expected tool", call.signature()) for call in case.expected_tool_calls or []),
        ("allows", ", ".join(case.allow)),
        *(
            (made.action, f"by {made.by}, {_when(made.at)} UTC\n{made.comment}".strip())
            for made in case.decisions
        ),
        *(("comment", words) for member in case.members for words in member.comments),
        *(
            ("folded in", f"{member.interaction_id}  {member.question}")
            for member in case.members
            if member.interaction_id != interaction.id
        ),
    ]
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in rows:
        if text:
            grid.add_row(plain(label, 40), plain(text))
    console().print(grid)


def _status(case: Case) -> str:
    return f"accepted, failed again ({case.recurred})" if case.recurred else case.status


def _when(unix_time: float) -> str:
    return f"{datetime.fromtimestamp(unix_time, UTC):%Y-%m-%d %H:%M}"


def _rows_of(message: Message) -> list[tuple[str, str]]:
    return [
        *(("tool", call.describe()) for call in message.tool_calls),
        (message.role, message.content),
    ]
