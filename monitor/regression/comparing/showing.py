"""A comparison as a table and lists, for a terminal or a pull request."""

import re
from collections.abc import Iterator

from monitor.regression.comparing.intervals import CONFIDENCE
from monitor.regression.comparing.verdict import Change, Comparison

COLUMNS = (
    "dimension", "n", "baseline", "candidate", "difference", f"{CONFIDENCE:.0%} interval", "verdict"
)  # fmt: skip
CASES_LISTED = 25

_NAME_LENGTH = 200


def cells(change: Change) -> list[str]:
    return [
        change.dimension,
        str(change.count),
        f"{change.baseline:.3f}",
        f"{change.candidate:.3f}",
        f"{change.difference:+.3f}",
        f"{change.interval.low:+.3f} to {change.interval.high:+.3f}",
        "neutral (uncertain)" if change.uncertain else change.verdict,
    ]


def case_lists(found: Comparison) -> Iterator[tuple[str, list[str]]]:
    """Each title, with the first few of its cases."""
    lists = {
        "Newly failing": found.newly_failing,
        "Newly passing": found.newly_passing,
        "In error": found.errors,
        "Missing": found.missing,
    }
    for title, names in lists.items():
        if names:
            cut = f", the first {CASES_LISTED}" if len(names) > CASES_LISTED else ""
            yield f"{title} ({len(names)}{cut})", names[:CASES_LISTED]


def markdown(found: Comparison) -> str:
    rows = [[_code(name), *rest] for name, *rest in map(cells, found.dimensions)]
    rule = ["---", *["---:"] * (len(COLUMNS) - 2), "---"]
    blocks = [
        f"## Recommendation: {found.recommendation}",
        f"Candidate {_code(found.candidate)} against baseline {_code(found.baseline)}.",
        "\n".join(f"- {_escaped(line)}" for line in [*found.reasons, *found.notes]),
        "\n".join(f"| {' | '.join(row)} |" for row in [COLUMNS, rule, *rows]),
    ]
    for title, names in case_lists(found):
        blocks.append(f"**{title}:** {', '.join(map(_code, names))}")
    return "\n\n".join(blocks) + "\n"


def _code(name: str) -> str:
    """In a code span, a name can neither link, mention anyone nor leave its cell."""
    return f"`{re.sub('[`|]', '_', ' '.join(name.split()))[:_NAME_LENGTH] or ' '}`"


def _escaped(text: str) -> str:
    special = r"[\\`*\[\]<>&|~@#]|(?<![^\W_])_|_(?![^\W_])"  # inside a word, _ is plain
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))
