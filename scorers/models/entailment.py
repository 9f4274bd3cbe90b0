"""Factual consistency with a natural language inference model reading each claim as well."""

import math
from dataclasses import dataclass

from scorers.grounding import FactualConsistency, verdict
from scorers.grounding.claims import NEW_SUBJECT, Claim, ClaimCheck
from scorers.grounding.language import content_stems
from scorers.grounding.source_text import Passages
from scorers.grounding.sources import Sources
from scorers.models.runtime import Model, ModelError, load, require_extra
from scorers.score import Score
from scorers.text import folded_words

_SURE = 0.9
_NO_SUPPORT = 0.05
_WORTH_A_SECOND_LOOK = 0.3
_FEWEST_WORDS = 3
_MOST_DATA = 400
"""Characters. In more JSON than this, the model takes one record to contradict the next."""


@dataclass(frozen=True)
class Entailment(FactualConsistency):
    description = "The answer's claims follow from the documents and tool results."
    revision = 2
    slow = True

    model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    """A name on the Hugging Face hub, or a folder. It must have the label `entailment`."""
    max_claims: int = 30
    """The model reads this many claims of an answer at most, the least familiar first."""
    multilingual: bool = False
    """The model reads other languages than English too."""

    def __post_init__(self) -> None:
        if self.max_claims < 1:
            raise ValueError("max_claims must be 1 or more")
        require_extra()

    def _judge(self, answer: str, sources: Sources) -> Score:
        try:
            model = load(self.model, needed_labels=["entailment"])
        except ModelError as error:
            return Score.error(str(error))
        review = ClaimCheck(answer, sources, reads_wording=True)
        readable = review.claims if review.is_english or self.multilingual else []
        claims = [claim for claim in readable if _is_sentence(claim.statement)]
        claims.sort(key=lambda claim: claim.novelty, reverse=True)
        tests = [
            (c, *premises_for(c.statement, sources.passages)) for c in claims[: self.max_claims]
        ]
        if sum(len(result.text) for result in sources.results) > _MOST_DATA:
            tests = [test for test in tests if '": ' not in test[1]]
        readings = [_read(model, *test) for test in tests]
        ungrounded = max((share for share, _ in readings), default=0.0)
        contradicted = max((chance for _, chance in readings), default=0.0)
        return verdict(review, review.doubt + 2 * ungrounded + contradicted, self.model)


def _is_sentence(statement: str) -> bool:
    is_long = statement.count(" ") + 1 >= _FEWEST_WORDS or not statement.isascii()
    return is_long and not statement.endswith(":")


def _read(model: Model, claim: Claim, several: str, closest: str) -> tuple[float, float]:
    """How much of the claim is new and not entailed, and the chance that it is contradicted.

    Its faults are updated.
    """
    first = second = model.classify(several, claim.statement)
    # Sentences about something else often look like contradictions, so ask again without them.
    if first.get("contradiction", 0) > _WORTH_A_SECOND_LOOK and closest != several:
        second = model.classify(closest, claim.statement)
    entailed = max(first["entailment"], second["entailment"])
    contradicted = [reading.get("contradiction", 0.0) for reading in (first, second)]
    if entailed >= _SURE and NEW_SUBJECT in claim.faults:
        claim.faults.remove(NEW_SUBJECT)
    elif min(contradicted) >= _SURE:
        claim.faults.append("a statement that a source contradicts")
    elif entailed <= _NO_SUPPORT and claim.strays and not claim.faults:
        claim.faults.append("a statement that follows from no source")
    return (1 - entailed) * claim.novelty, min(contradicted[0], 1 - entailed)


_MAX_PASSAGES = 4
_ENOUGH_CHARACTERS = 600
_SHORT_SOURCES = 450
_COVERED_WEIGHT = 0.25
"""What a word still counts for once a chosen sentence has it."""


def premises_for(claim: str, passages: Passages) -> tuple[str, str]:
    """The sentences that between them cover most of the claim's rarer words, and the best alone."""
    texts = passages.texts
    weights = {
        word: math.log(1 + len(texts) / len(passages.places[word]))
        for word in sorted(set(content_stems(folded_words(claim))))
        if word in passages.places
    }
    chosen: list[int] = []
    while len(chosen) < _MAX_PASSAGES and sum(len(texts[at]) for at in chosen) < _ENOUGH_CHARACTERS:
        ranked = [(gain, at) for at, gain in passages.gains(weights).items() if at not in chosen]
        if not ranked:
            break
        chosen.append(max(ranked)[1])
        for word in weights.keys() & content_stems(passages.words[chosen[-1]]):
            weights[word] *= _COVERED_WEIGHT
    chosen = chosen or [len(texts) - 1]
    if len(texts) < _SHORT_SOURCES and sum(map(len, texts)) <= _SHORT_SOURCES:
        return " ".join(texts), texts[chosen[0]]
    return " ".join(texts[at] for at in sorted(chosen)), texts[chosen[0]]
