"""Looks in tool results and records for evidence against a fact that they do not give."""

import re
from collections.abc import Iterable

from scorers.grounding.cues import is_terse
from scorers.grounding.dates import Moments
from scorers.grounding.figures import Figure, figures_in_digits
from scorers.grounding.language import FUNCTION_WORDS, content_stems, stem
from scorers.grounding.lazy import cached_property
from scorers.grounding.sources import Sources
from scorers.grounding.units import UNITS
from scorers.text import fold, folded_words

_NUMERIC_FIELD = re.compile(
    r"""(?<!\w)(\w++)["']: (?:[\[{]|["']?(-?[0-9]++(?:\.[0-9]++)?)(?![-:]|\.[0-9]))"""
)
LEAST_NEAR_MISS = 10
_LIST = "list"
_NEW_IN_A_RESTATEMENT = 0.25
_MAX_RESTATEMENT = 600
_NEAR = 0.2
_MAX_NEAR = 3
"""With more values than this close to a figure of three digits, a near miss would be chance."""


class Conflicts:
    """A value of the results that the answer leaves out may show that it was misstated."""

    def __init__(self, sources: Sources, answer: str) -> None:
        self._sources = sources
        self._answer = answer

    @cached_property
    def needs_no_rival(self) -> bool:
        """Whether the answer is so short that it can only be reading a value out."""
        return is_terse(self._answer)

    def restates_an_article(self, claim: str) -> bool:
        """Whether it is in the words of long prose, and so adds nothing that the agent knows."""
        if not self._sources.has_articles:
            return False
        around = claim[:_MAX_RESTATEMENT]
        words = [w for w in folded_words(around) if w.isalpha() and w not in FUNCTION_WORDS]
        return self._sources.count_new(words) <= _NEW_IN_A_RESTATEMENT * len(words)

    def with_field(self, figure: Figure, folded: str) -> bool:
        """Whether the words beside a figure name a field that has another value."""
        beside = set(content_stems(words_beside(figure, folded, 4)))
        kinds = ("", figure.kind) if figure.unit else ("", figure.kind, _LIST)
        if any(stems <= beside and kind in kinds for stems, kind in self._fields):
            return True
        is_a_count = not figure.unit and figure.noun not in FUNCTION_WORDS and figure.noun
        return bool(is_a_count) and stem(figure.noun) in {stem(f.noun) for f, _ in self._left_out}

    def with_number(self, figure: Figure, folded: str) -> bool:
        """Whether it may stand for a number that is left out: one of its unit, or by its words."""
        if self.needs_no_rival or self.restates_an_article(folded):
            return True
        beside = set(content_stems(words_beside(figure, folded, 3)))
        return any(
            (figure.unit and each.kind == figure.kind)
            or not beside.isdisjoint(content_stems(words_beside(each, text, 2)))
            for each, text in self._left_out
        )

    def is_misspelling(self, figure: Figure) -> bool:
        """Whether it is a near miss of a value that the answer leaves out."""
        alike = (each for each, _ in self._left_out if each.unit in (None, figure.unit))
        return is_near_miss(figure, (each.readings[0][0] for each in alike))

    def with_date(self, has_day: bool) -> bool:
        """A day needs no rival. A month of some year may be the agent's own knowledge."""
        given = [each for part in self._sources.retrieved for each in part.moments.dates]
        if not given:
            return has_day or self.needs_no_rival
        stated = set(self._moments.dates)
        return any(stated.isdisjoint([(y, m, d), (0, m, d)]) for y, m, d in given)

    def with_time(self) -> bool:
        given = {each for part in self._sources.retrieved for each in part.moments.times}
        return not given <= self._moments.times if given else self.needs_no_rival

    @cached_property
    def stated(self) -> list[Figure]:
        """All the answer's figures in digits."""
        return [each for each in figures_in_digits(self._moments.rest) if each.readings]

    @cached_property
    def _moments(self) -> Moments:
        return Moments(fold(self._answer))

    @cached_property
    def _stated_values(self) -> set[float]:
        return {each.readings[0][0] for each in self.stated}

    @cached_property
    def _left_out(self) -> list[tuple[Figure, str]]:
        """Each with the text that it stands in."""
        found = ((each, p.moments.rest) for p in self._sources.retrieved for each in p.figures)
        return [pair for pair in found if pair[0].readings[0][0] not in self._stated_values]

    @cached_property
    def _fields(self) -> set[tuple[frozenset[str], str]]:
        """The name's stems and the kind of each list, and each number that is left out."""
        found = {m for p in self._sources.retrieved for m in _NUMERIC_FIELD.findall(p.folded)}
        fields = set()
        left_out = {
            (name, not n) for name, n in found if not n or abs(float(n)) not in self._stated_values
        }
        for name, is_list in left_out:
            words = folded_words(name)
            if stems := content_stems([word for word in words if word not in UNITS]):
                kind = next((UNITS[word].kind for word in words if word in UNITS), "")
                fields.add((frozenset(stems), _LIST if is_list else kind))
        return fields


def words_beside(figure: Figure, folded: str, count: int) -> list[str]:
    before = folded_words(folded[max(0, figure.start - 60) : figure.start])[-count:]
    return before + folded_words(folded[figure.end : figure.end + 40])[:2]


def is_near_miss(figure: Figure, values: Iterable[float]) -> bool:
    """Whether it is one of these values with two digits swapped, or one changed a little."""
    value = figure.readings[0][0]
    if value < LEAST_NEAR_MISS:
        return False
    ours = f"{value:.2f}"
    rivals = {theirs for each in set(values) if len(theirs := f"{each:.2f}") == len(ours)}
    digits = len(ours.rstrip("0").replace(".", ""))
    if ours in rivals or len(rivals) > _MAX_NEAR * 5 ** (digits - 2):
        return False
    for theirs in rivals:
        changed = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]
        if len(changed) == 2 and changed[1] - changed[0] == 1 and sorted(ours) == sorted(theirs):
            return True
        # A last digit may differ by rounding on the way.
        is_early = changed[0] < len(ours.rstrip("0").rstrip(".")) - 1
        if (
            len(changed) == 1
            and is_early
            and digits > 2
            and abs(float(theirs) / value - 1) <= _NEAR
        ):
            return True
    return False
