"""What redaction finds, what it wrongly replaces and what it costs, on real runs.

    SHARED_DIR=... python -m benchmarks.redaction

The private values are read from the tool results by each data set's own keys, without the
detectors. Each turn is redacted alone, as a replica that has seen no other turn would.
"""

import gzip
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from benchmarks.labelled import rows
from scorers import Interaction
from scorers.jsontext import decoded
from scorers.pii.finding import PERSONAL_KINDS
from scorers.redaction import Redactor
from tests.support.needs import shared

PRIVATE_KEYS = {
    "airline": {
        **dict.fromkeys(["first_name", "last_name"], "name"),
        **dict.fromkeys(["address1", "address2"], "street"),
        "dob": "birth date",
    },
    "office": {"customer_name": "name"},
}
LABELLED = {"PERSON": "name", "STREET_ADDRESS": "street", "IP_ADDRESS": "IP address"}
WORD = re.compile(r"[^\W_]+")


def runs(name: str) -> list[Interaction]:
    with gzip.open(shared("data/runs") / f"{name}.jsonl.gz") as lines:
        return [msgspec.json.decode(line, type=Interaction) for line in lines]


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    value = decoded(value)
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, key)
    elif isinstance(value, str):
        yield key, value.replace("\\n", "\n")


def text_of(run: Interaction) -> str:
    return "\n".join(text for _, text in leaves(json.loads(msgspec.json.encode(run))))


def recall_and_excess(name: str) -> None:
    found = runs(name)
    private: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for run in found:
        results = [call.result for call in run.tool_calls]
        private[run.session_id or run.id] |= {
            (PRIVATE_KEYS[name][key], text)
            for key, text in leaves(results)
            if key in PRIVATE_KEYS[name]
        }
    redactor, without = Redactor().keyed(b"key"), Redactor(keep=PERSONAL_KINDS).keyed(b"key")
    leaked: set[tuple[str, str, str]] = set()
    replaced: Counter[str] = Counter()
    for run in found:
        session = run.session_id or run.id
        clean = text_of(redactor.start().interaction(run)).lower()
        for kind, value in private[session]:
            if re.search(rf"(?<![a-z]){re.escape(value.lower())}(?![a-z])", clean):
                leaked.add((session, kind, value))
        before = text_of(without.start().interaction(run)).lower()
        replaced += Counter(WORD.findall(before)) - Counter(WORD.findall(clean))
    totals = Counter(kind for values in private.values() for kind, _ in values)
    for kind, total in sorted(totals.items()):
        left = sorted(value for _, of_kind, value in leaked if of_kind == kind)
        print(f"{name}, {kind}: {total - len(left)} of {total} gone from every turn; left: {left}")
    # The words of addresses count, since office's colleagues are named nowhere else.
    right = {w for values in private.values() for _, v in values for w in WORD.findall(v.lower())}
    right.update(re.findall(r"[a-z]+(?=(?:\.[a-z]+)?@)", " ".join(map(text_of, found))))
    other = Counter({word: count for word, count in replaced.items() if word not in right})
    print(f"{name}, words replaced: {replaced.total()}, of which {other.total()} are in none of")
    print(f"  those values and in no mailbox: {dict(other.most_common(40))}")


def free_text() -> None:
    """Sentences with no conversation around them, where most names have no label."""
    gone: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    redactor = Redactor()
    for row in rows("pii", "held out"):
        text = row.output or ""
        clean = redactor.start().text(text)
        for span in row.metadata.get("spans", ()):
            if kind := LABELLED.get(span["type"]):
                totals[kind] += 1
                gone[kind] += text[span["start"] : span["end"]] not in clean
    for kind, total in sorted(totals.items()):
        print(f"Presidio's sentences, {kind}: {gone[kind]} of {total} replaced, whole or in part")


def milliseconds_each(name: str) -> float:
    """One pass with an empty cache, in the order in which the runs were recorded."""
    found, redactor = runs(name), Redactor().keyed(b"key")
    start = time.process_time()
    for run in found:
        redactor.start().interaction(run)
    return (time.process_time() - start) / len(found) * 1e3


def main() -> None:
    for name in PRIVATE_KEYS:
        recall_and_excess(name)
        print(f"{name}, CPU: {min(milliseconds_each(name) for _ in range(3)):.2f} ms a run")
    free_text()


if __name__ == "__main__":
    main()
