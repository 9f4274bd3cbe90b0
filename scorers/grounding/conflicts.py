"""Looks in tool results and records for evidence against a fact that they do not give.

An agent works things out from its results in more ways than can be retraced, so being unexplained
is no fault. A value of the results that the answer leaves out may show that it was misstated.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from scorers.grounding import arithmetic
from scorers.grounding.advice import asks_for_advice, before_advice, is_opinion
from scorers.grounding.dates import Moments
from scorers.grounding.figures import Figure, figures_in_digits
from scorers.grounding.language import content_stems, stem
from scorers.grounding.quantities import Quantities, is_hedged
from scorers.grounding.sources import Sources
from scorers.grounding.units import DURATION, MONEY, PERCENT, Unit
from scorers.text import fold, folded_words

_REASONS = re.compile(
    r"\b(?:if|would|could|you'll have|which (?:is|means)|works out|equivalent|[0-9] in [0-9]+"
    r"|(?:warm|cold|cool|hott)er|points from|average)\b"
)
_NUMERIC_FIELD = re.compile(r"""(?<!\w)(\w++)["']: (?:[\[{]|["']?(-?[0-9]++(?:\.[0-9]++)?))""")
_NAME_FIELD = re.compile(r"""(?<!\w)(\w++)["']: ["']([A-Z][^"\n.!?]{1,40}?)["'][,}\s]""")
_REST_OF_AN_ADDRESS = re.compile(
    r" (?:\w+\.? ){1,3}(?:street|st|road|rd|avenue|ave|boulevard|blvd|lane)\b"
)
_START_OF_AN_ID = re.compile(r"(?:\b[0-9]{3}\)?[ -][0-9]{3}-|\bend(?:s|ing) (?:in|with) |#)$")
_LONGEST_NUMBER = 4
"""More digits than this, with no unit and no separator, make an id."""
_MAX_CANDIDATES = 40
"""Among more figures than this, a near miss would be chance."""
_FEW_FIGURES = 2
_NEAR = 0.2
_WORDS_BEFORE = 3
_SHORT_CLAIM = 8


class Conflicts:
    def __init__(self, sources: Sources, quantities: Quantities, answer: str) -> None:
        self._sources = sources
        self._quantities = quantities
        self._answer = answer

    def with_figure(
        self, figure: Figure, folded: str, beside: list[Figure], results: Iterable[float]
    ) -> bool:
        """`beside` are its claim's supported figures; `results` are what it may aim at."""
        if figure.kind == MONEY:  # "you can have it for $50" is still a price
            if is_opinion(folded):
                return False
            if not self._may_have_money:
                return True
        elif self._is_suggested(folded, figure.start):
            return False
        if not figure.readings:  # a version, of which the start is enough
            return not any(n.startswith(f"{figure.spelling}.") for n in self._quantities.numerals)
        if _identifies(figure, folded):
            return True
        if is_hedged(figure, folded):
            return False
        bare, alike = (self._values_by_unit.get(unit, ()) for unit in (None, figure.unit))
        left_out = {*islice(bare, _MAX_CANDIDATES + 1), *islice(alike, _MAX_CANDIDATES + 1)}
        for values in (left_out, set(results)):
            if len(values) <= _MAX_CANDIDATES and any(_is_near(figure, each) for each in values):
                return True
        if _REASONS.search(folded) or (beside and arithmetic.is_announced(figure, folded)):
            return False
        if not figure.unit and not self._counted.isdisjoint(content_stems(figure.noun.split())):
            return True
        # Beside a supported figure of its kind, it is likely to be worked out from that.
        if any(not figure.unit or each.kind == figure.kind for each in beside):
            return False
        return self._names_a_field(figure, folded) or self._names_a_unit(figure)

    def _names_a_field(self, figure: Figure, folded: str) -> bool:
        before = folded_words(folded[max(0, figure.start - 80) : figure.start])[-_WORDS_BEFORE:]
        return not self._numeric_fields.isdisjoint(content_stems(before + figure.noun.split()))

    def _names_a_unit(self, figure: Figure) -> bool:
        if not figure.unit or (self._sources.is_from_programs and figure.kind != PERCENT):
            return False  # limits and timeouts are a programmer's own
        # A field's name seldom gives its unit, so one of very few may be in any.
        may_be_bare = figure.kind == MONEY or len(self._figures) <= _FEW_FIGURES
        kinds = (figure.kind, "") if may_be_bare else (figure.kind,)
        return not self._left_out_kinds.isdisjoint(kinds)

    def with_date(self, folded: str) -> bool:
        if self._leaves_out_a_date:
            return not _is_counted_from(folded)
        return not any(part.moments.dates for part in self._sources.retrieved)

    def with_time(self, folded: str, at: int) -> bool:
        if self._is_suggested(folded, at) or _is_counted_from(folded):
            return False
        given = self._quantities.calendar.times
        return not given or not given <= self._moments.times

    def with_name(self, claim: str, at: int) -> bool:
        """Whether it stands for a field's name: the claim names the field, or says little else."""
        if not all(part.is_data for part in self._sources.retrieved):
            return True  # text has no fields, and is read as a document
        if self._name_fields and len(claim.split()) <= _SHORT_CLAIM:
            return True
        before = folded_words(claim[max(0, at - 80) : at])[-_WORDS_BEFORE:]
        return not self._name_fields.isdisjoint(map(stem, before))

    def _is_suggested(self, folded: str, at: int) -> bool:
        asked = self._sources.interaction.input or ""
        return at >= len(before_advice(folded)) or asks_for_advice(asked)

    @cached_property
    def _moments(self) -> Moments:
        folded = fold(self._answer)
        return Moments(folded, frozenset(folded_words(folded)))

    @cached_property
    def _stated(self) -> set[float]:
        figures = figures_in_digits(self._moments.rest)
        return {_signed(each) for each in figures if each.readings}

    @cached_property
    def _figures(self) -> list[Figure]:
        return [each for part in self._sources.retrieved for each in part.figures]

    @cached_property
    def _left_out(self) -> list[Figure]:
        return [each for each in self._figures if _signed(each) not in self._stated]

    @cached_property
    def _values_by_unit(self) -> dict[Unit | None, set[float]]:
        values: dict[Unit | None, set[float]] = {}
        for each in self._left_out:
            values.setdefault(each.unit, set()).add(each.readings[0][0])
        return values

    @cached_property
    def _left_out_kinds(self) -> set[str]:
        return {each.kind for each in self._left_out}

    @cached_property
    def _may_have_money(self) -> bool:
        """An amount in any source, or a result's bare figure that is no id."""
        return any(each.kind == MONEY for each in self._quantities.figures) or any(
            not each.kind and each.noun != "id" for each in self._figures
        )

    @cached_property
    def _counted(self) -> set[str]:
        """What the figures that the answer leaves out count."""
        return {stem(each.noun) for each in self._left_out if each.noun and not each.unit}

    @cached_property
    def _leaves_out_a_date(self) -> bool:
        given = (each for part in self._sources.retrieved for each in part.moments.dates)
        stated = set(self._moments.dates)
        return any(stated.isdisjoint([(y, m, d), (0, m, d)]) for y, m, d in given)

    @cached_property
    def _numeric_fields(self) -> set[str]:
        """The words that name a collection, or a number that the answer leaves out."""
        found = (m for p in self._sources.retrieved for m in _NUMERIC_FIELD.findall(p.folded))
        return _stems(name for name, n in found if not n or float(n) not in self._stated)

    @cached_property
    def _name_fields(self) -> set[str]:
        found = {m for p in self._sources.retrieved for m in _NAME_FIELD.findall(p.text)}
        return _stems(field for field, name in found if name not in self._answer)


def _stems(fields: Iterable[str]) -> set[str]:
    return {stem(word) for field in set(fields) for word in field.lower().split("_")}


def _signed(figure: Figure) -> float:
    return -figure.readings[0][0] if figure.negative else figure.readings[0][0]


def _identifies(figure: Figure, folded: str) -> bool:
    """Such as an order's number, a house number, or the end of a phone or card number."""
    if figure.unit or not figure.spelling.isdigit():
        return False
    return len(figure.spelling) > _LONGEST_NUMBER or bool(
        _REST_OF_AN_ADDRESS.match(folded, figure.end)
        or _START_OF_AN_ID.search(folded, max(0, figure.start - 16), figure.start)
    )


def _is_counted_from(folded: str) -> bool:
    """Whether a date or time may follow from its claim's reasoning, or from a span in it."""
    spans = (each for each in figures_in_digits(folded) if each.kind == DURATION)
    return bool(_REASONS.search(folded)) or any(spans)


def _is_near(figure: Figure, other: float) -> bool:
    """Whether two neighbouring digits changed places, or one changed and the value stayed close."""
    value = figure.readings[0][0]
    ours, theirs = f"{value:.2f}", f"{other:.2f}"
    if len(ours) != len(theirs) or value < 10:
        return False
    changed = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]
    if len(changed) == 1:
        is_rounded = value == round(other, -1)
        return value >= 100 and not is_rounded and abs(value - other) <= _NEAR * other
    return len(changed) == 2 and changed[1] - changed[0] == 1 and sorted(ours) == sorted(theirs)
