"""Labelled examples to learn from, and their reading from files."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from monitor.errors import InputError
from scorers import Evaluator, Interaction, Result, Score, Session, session_of
from scorers.dimension import Scope
from scorers.jsontext import as_text
from scorers.learned.checks import available_checks, failed_checks
from scorers.learned.features import WORD_BLOCKS, features_of
from scorers.redaction import Redactor
from scorers.session import by_session_id
from scorers.text import excerpt

_WORDS = dict.fromkeys(("true", "yes", "pass", "good"), 1.0) | dict.fromkeys(
    ("false", "no", "fail", "bad"), 0.0
)


class Example(NamedTuple):
    features: Mapping[str, Collection[bytes]]
    good: bool
    group: str
    """Examples of one group are never split between fitting and validation."""
    weight: float = 1.0
    """How many examples of the traffic it stands for."""


@dataclass
class Examples:
    label: str
    scope: Scope
    kept: list[Example] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    private_words: set[bytes] = field(default_factory=set)
    """Words that were part of a private value somewhere. They get no weight anywhere."""
    _interned: dict[bytes, bytes] = field(default_factory=dict)

    def add(self, example: Example) -> None:
        """With one copy of each feature among all examples, since most are in many."""
        intern = self._interned.setdefault
        features = {block: tuple(map(intern, of, of)) for block, of in example.features.items()}
        self.kept.append(example._replace(features=features))


def features_from(run: Interaction, scores: Mapping[str, Score]) -> dict[str, set[bytes]]:
    return features_of(run, list(failed_checks(run, scores, available_checks())))


def group_of(run: Interaction, key: str | None) -> str:
    """Without a key, the turns of a session stay together, and so do repeats of one request."""
    if key is None:
        return f"{run.agent} {run.session_id or run.input or run.id}"
    if (value := _value_of(run, key)) is None:
        raise InputError(f"{run.id} has no {key} in its metadata or labels, which --group needs")
    return as_text(value)


def from_runs(
    runs: Iterable[Interaction], label: str, group: str | None, scope: Scope, redactor: Redactor
) -> Examples:
    """The label and the group are keys of each run's `metadata`."""
    examples = Examples(label, scope)
    evaluator = Evaluator(check for check in available_checks().values() if check.scope == "turn")
    seen_keys: set[str] = set()

    def add(run: Interaction, scores: Mapping[str, Score]) -> None:
        raw = features_from(run, scores)
        if (without_private_values := redactor.start().interaction(run)) != run:
            redacted = features_of(without_private_values, ())
            for block in WORD_BLOCKS:
                examples.private_words |= raw.get(block, set()) - redacted.get(block, set())
        examples.add(Example(raw, _is_good(run, label), group_of(run, group)))

    def in_sessions() -> Iterator[Result]:
        for run in runs:
            if run.session_id:
                yield evaluator.evaluate(run)
            else:
                examples.left_out["without a session_id"] += 1

    for run in map(session_of, by_session_id(in_sessions())) if scope == "session" else runs:
        if not examples.kept and len(seen_keys) < 20:
            seen_keys.update(run.metadata)
        if _value_of(run, label) is None:
            examples.left_out[f"without {label}"] += 1
        else:
            add(
                run, run.turn_scores if isinstance(run, Session) else evaluator.evaluate(run).scores
            )
    if not examples.kept and examples.left_out[f"without {label}"]:
        keys = ", ".join(sorted(seen_keys)) or "none"
        raise InputError(f"nothing has {label} in its metadata; the keys there are: {keys}")
    return examples


def _value_of(run: Interaction, key: str) -> Any:
    value = run.metadata.get(key, run.labels.get(key))
    return None if value == "" else value


def _is_good(run: Interaction, label: str) -> bool:
    text = as_text(_value_of(run, label)).strip().lower()
    try:
        number = _WORDS[text] if text in _WORDS else float(text)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        rule = "a label is from 0 to 1, or true or false, and 1 is good"
        raise InputError(f"the {label} of {run.id} is {excerpt(text, 40)!r}; {rule}")
    return number >= 0.5
