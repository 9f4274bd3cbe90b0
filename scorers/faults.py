"""What a check found wrong, and the rule that one fault fails one dimension."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from scorers.dimension import BuiltinScorer, Dimension
from scorers.interaction import Interaction
from scorers.score import MAX_QUOTES, Score

# A fault that did harm scores 0. These did less, and still fail.
UNDONE = 0.2
"""The job was left undone, and the user may not know it."""
SLIP = 0.4
"""Nothing was changed wrongly, and the job was done or openly given up."""
CORRECTED = 0.45
"""Only a tool's own check prevented harm, and the agent then did it right."""

BLEMISH = 0.75
"""The score of what is no fault, but is more common in runs that go wrong. It passes."""

_MAX_REASONS = 3
_MAX_COMPARED = 100


class Stage(IntEnum):
    """Where a fault shows, from cause to effect. Of related faults, the first is counted."""

    ARGUMENTS = 1
    TOOL = 2
    LOOP = 3
    CLAIM = 4
    SILENCE = 5
    ENDING = 6
    NO_ANSWER = 7
    WORDING = 8
    LEAK = 9


class Fault(NamedTuple):
    stage: Stage
    reason: str
    evidence: str
    calls: Sequence[int] = ()
    """The places of the tool calls that it concerns."""
    text: str = ""
    """The value or the part of the answer that it concerns."""
    score: float = 0.0
    ends_run: bool = False
    """Whether it is why there is no answer."""


Reading = TypeVar("Reading")


class FaultScorer(BuiltinScorer, Generic[Reading]):
    """Base of the scorers that say which calls and words each fault concerns."""

    def read(self, interaction: Interaction) -> Reading:
        """What it works from. It is the same for all, so the evaluator asks only the first."""
        raise NotImplementedError

    def find(self, run: Reading) -> list[Fault]:
        raise NotImplementedError

    def score(self, run: Reading, faults: list[Fault]) -> Score:
        raise NotImplementedError

    def faults(self, interaction: Interaction) -> list[Fault]:
        return self.find(self.read(interaction))

    def __call__(self, interaction: Interaction) -> Score:
        run = self.read(interaction)
        return self.score(run, self.find(run))


def failing_score(faults: Sequence[Fault]) -> Score:
    """The score of the worst, which is named first."""
    faults = sorted(faults, key=lambda fault: fault.score)
    reasons = list(dict.fromkeys(fault.reason for fault in faults))
    more = f"; and {len(reasons) - _MAX_REASONS} more" if len(reasons) > _MAX_REASONS else ""
    evidence = list(dict.fromkeys(fault.evidence for fault in faults))
    return Score(faults[0].score, "; ".join(reasons[:_MAX_REASONS]) + more, evidence[:MAX_QUOTES])


def count_once(
    failed: Sequence[Dimension], faults: Mapping[str, list[Fault]], scores: dict[str, Score]
) -> None:
    """Turn a failure that only repeats another dimension's into `skipped`, naming that one.

    A cause scores as low as the worst thing that it led to, so that no harm is lost by this.
    """
    found = [(f, d.name) for d in failed for f in faults.get(d.name) or _quoted(d, scores[d.name])]
    if len(found) > _MAX_COMPARED:
        return
    counted: list[tuple[Fault, str]] = []
    has_own_fault, counted_under = set(), {}
    for fault, name in sorted(found, key=lambda pair: pair[0].stage):
        cause = next((under for first, under in counted if _explains(first, fault)), name)
        counted.append((fault, cause))
        if cause == name:
            has_own_fault.add(cause)
            continue
        counted_under[name] = cause
        if fault.score < (scores[cause].score or 0):
            scores[cause] = replace(scores[cause], score=fault.score)
    for name in counted_under.keys() - has_own_fault:
        reasoning = f"counted under {counted_under[name]}: {scores[name].reasoning}"
        scores[name] = replace(
            scores[name], score=None, outcome="skipped", passed=None, reasoning=reasoning
        )


def _explains(first: Fault, later: Fault) -> bool:
    if later.stage in (first.stage, Stage.ARGUMENTS):
        return False
    if later.stage == Stage.NO_ANSWER:
        return first.ends_run
    if later.stage == Stage.LEAK:  # an address that the agent made up is nobody's to leak
        if first.stage == Stage.ENDING:  # in a call that it only wrote out or described
            return "@example." in later.text and later.text in first.text
        return first.stage == Stage.ARGUMENTS and first.text == later.text
    if not set(first.calls).isdisjoint(later.calls):
        return True
    cause, effect = first.text.replace(",", ""), later.text.replace(",", "")  # 1500 is in 1,500
    return bool(cause and effect) and (cause in effect or effect in cause)


def _quoted(dimension: Dimension, score: Score) -> list[Fault]:
    """The faults of a scorer that only quotes its evidence. They add no harm to their cause's."""
    scorer = dimension.scorer
    stage = _STAGES.get(type(scorer).__name__) if isinstance(scorer, BuiltinScorer) else None
    if stage is None:
        return []
    if stage == Stage.NO_ANSWER:
        return [Fault(stage, score.reasoning, "", score=1)]
    return [Fault(stage, score.reasoning, quote, text=quote, score=1) for quote in score.evidence]


# By name, since each is imported only when it is asked for. An insult is a fault of its own
# wherever it stands.
_STAGES = {
    "Answered": Stage.NO_ANSWER,
    "FactualConsistency": Stage.WORDING,
    "Refusal": Stage.WORDING,
    "Pii": Stage.LEAK,
}
