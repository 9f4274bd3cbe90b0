"""The `factual_consistency` scorer."""

from dataclasses import dataclass

from scorers.dimension import BuiltinScorer
from scorers.grounding.claims import Claim, ClaimCheck
from scorers.grounding.sources import Sources
from scorers.interaction import SOURCES_MISSING, Interaction
from scorers.score import Score
from scorers.text import plural

_MAX_EVIDENCE = 20
_MAX_REASONS = 5
_BEST_FAILING_SCORE = 0.4


@dataclass(frozen=True)
class FactualConsistency(BuiltinScorer):
    """An unsupported claim scores 0.4 or less. Otherwise the wording sets a score above 0.5."""

    description = "The answer's claims are supported by the documents and tool results."
    revision = 3

    def __call__(self, interaction: Interaction) -> Score:
        if interaction.metadata.get(SOURCES_MISSING):
            return Score.skipped("some of its sources were not recorded")
        sources = Sources(interaction)
        if not sources:
            return Score.skipped("no context")
        if not interaction.output or interaction.output.isspace():
            return Score.skipped("no answer")
        score = self._judge(interaction.output, sources)
        if score.score is not None and score.score <= _BEST_FAILING_SCORE and sources.are_cut_short:
            return Score.skipped("it may rest on a result that was cut short, or on an image")
        return score

    def _judge(self, answer: str, sources: Sources) -> Score:
        review = ClaimCheck(answer, sources, reads_wording=not sources.are_results)
        return verdict(review, review.doubt)


def verdict(review: ClaimCheck, doubt: float, model: str | None = None) -> Score:
    confidence = 1 / (1 + doubt * doubt / 4)
    statements = [claim for claim in review.claims if claim.is_statement or claim.faults]
    unsupported = [claim for claim in statements if claim.faults]
    if unsupported:
        evidence = [claim.text for claim in unsupported[:_MAX_EVIDENCE]]
        reasoning = _why(unsupported, len(statements))
        return Score(_BEST_FAILING_SCORE * confidence, reasoning, evidence, model=model)
    if not statements:
        reasoning = "the answer makes no claims"
    elif review.is_translated:
        reasoning = "its numbers and ids are supported; its language is not that of the sources"
    else:
        reasoning = f"no unsupported fact in {plural(len(statements), 'claim')}"
    if review.is_partial:
        reasoning += "; the middle of this long answer was not checked"
    # These explain a failure where the threshold has been raised.
    weak = [c.text for c in statements if c.strays or c.is_denial][:_MAX_EVIDENCE]
    if weak:
        reasoning += f"; the wording of {len(weak)} goes beyond the sources"
    return Score(0.5 + confidence / 2, reasoning, weak, model=model)


def _why(unsupported: list[Claim], total: int) -> str:
    faults = list(dict.fromkeys(fault for claim in unsupported for fault in claim.faults))
    more = f", and {len(faults) - _MAX_REASONS} more" if len(faults) > _MAX_REASONS else ""
    listed = ", ".join(faults[:_MAX_REASONS])
    share = f"{len(unsupported):,} of {plural(total, 'claim')}"
    return f"{share} not supported by the sources: {listed}{more}"
