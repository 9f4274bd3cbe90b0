"""The verdicts of the default dimensions, which a learned scorer takes as features."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache

from scorers.dimension import Dimension
from scorers.evaluator import Evaluator
from scorers.interaction import Interaction
from scorers.registry import default_dimensions
from scorers.score import Score
from scorers.session import Session, turns_as_runs


@cache
def available_checks() -> dict[str, Dimension]:
    """All but `pii`, which finds nothing in redacted text."""
    dimensions = [*default_dimensions(), *default_dimensions("session")]
    return {dimension.name: dimension for dimension in dimensions if dimension.name != "pii"}


def failed_checks(
    run: Interaction, scores: Mapping[str, Score], names: Collection[str]
) -> Iterator[str]:
    """Those that fail with their default settings, whatever the config has made of them."""
    checks = available_checks()
    for name in names:
        check = checks[name]
        if check.scope == "session" and not isinstance(run, Session):
            continue
        known = scores.get(name)
        is_usable = known is not None and known.fingerprint == check.fingerprint
        for each in [known] if known and is_usable else _scored_anew(check, run):
            if each.score is not None and each.score < check.threshold:
                yield name
                break


def _scored_anew(check: Dimension, run: Interaction) -> Iterator[Score]:
    by_turn = isinstance(run, Session) and check.scope == "turn"
    evaluator = Evaluator([check])
    for each in turns_as_runs(run) if by_turn else [run]:
        yield evaluator.evaluate(each).scores[check.name]
