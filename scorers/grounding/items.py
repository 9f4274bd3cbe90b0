"""Checks figures against the structure of results: how many items there are, and whose is which."""

import re
from collections import Counter
from collections.abc import Iterator

from scorers.grounding.cues import Cue, cue_of
from scorers.grounding.figures import Figure
from scorers.grounding.language import FUNCTION_WORDS, stem
from scorers.grounding.lazy import cached_property
from scorers.grounding.records import Item, Records, numbers_in
from scorers.grounding.sources import Sources
from scorers.text import fold, folded_words

_LIST_ITEM = re.compile(r"^ *(?:[-*•]|\d+[.)]) ", re.MULTILINE)
_CONTRAST = re.compile(
    r"\b(?:than|instead|versus|vs|compared|unlike|others?|another|previous\w*|original\w*|while"
    r"|whereas|but|from|to|or|not|under|over|within|budget)\b"
)
_MAX_ATTRIBUTIONS = 40
_MAX_RIVALS = 200
_MAX_COUNT = 10
_NAME_REACH = 120
_WORD = re.compile(r"[\w-]{2,}")
_FIRST_WORD = re.compile(f': "({_WORD.pattern})')


class Items:
    def __init__(self, sources: Sources, answer: str) -> None:
        self._sources = sources
        self._answer = answer
        self._attributions = 0

    @cached_property
    def lengths(self) -> set[int]:
        """Of every collection: arrays, objects, documents, and the calls of each tool."""
        calls = Counter(call.name for call in self._sources.interaction.tool_calls)
        lengths = {len(entries) for each in self._records for _, entries in each.collections}
        return lengths | {len(self._sources.interaction.context), *calls.values()}

    @cached_property
    def counts(self) -> list[int]:
        """The lengths of short lists, such as of passengers."""
        lists = (entries for each in self._records for _, entries in each.collections)
        return sorted(
            {len(each) for each in lists if 1 < len(each) <= _MAX_COUNT and _is_uniform(each)}
        )[:3]

    def may_count(self, figure: Figure) -> bool:
        """Whether long results have as many entries or lines. This needs no parsing."""
        text, value = self._sources.retrieved_text, figure.readings[0][0]
        return value % 1 == 0 and (value <= text.count("{") or value <= text.count("\n"))

    def totals(self) -> Iterator[float]:
        return (total for records in self._records for total, _ in records.totals)

    def means(self) -> Iterator[float]:
        return (total / count for records in self._records for total, count in records.totals)

    def is_count(self, figure: Figure, vocabulary: set[str], is_stated: bool) -> bool:
        """Whether it may be a count of entries. `is_stated` if a source counts the same thing."""
        if not figure.readings or figure.readings[0][0] % 1:
            return False
        count = figure.readings[0][0]
        if figure.noun and count == self._listed:
            return True
        if is_stated:
            return False
        if count in self.lengths and (figure.noun or len(vocabulary) > 4):
            return figure.noun not in FUNCTION_WORDS or count <= self._longest
        if not figure.noun or figure.negative:
            return False
        # "3 variants" means all of them, but "3 variants are blue" may mean any number of them.
        is_qualified = len(vocabulary - FUNCTION_WORDS) > 3
        if not is_qualified and stem(figure.noun) in self._collection_names:
            return count in self._shared_values
        return count <= self._longest or self._sources.is_partly_read

    def names_one(self, folded_claim: str) -> bool:
        """Whether the claim names exactly one of the results' items."""
        words = set(folded_words(folded_claim))
        named = {
            id(item.row)
            for records in self._records
            for word in words & records.items.keys()
            for item in records.items[word][:_MAX_RIVALS]
            if fold(item.name) in folded_claim
        }
        return len(named) == 1

    def is_anothers(self, figure: Figure, claim: str, folded: str, vocabulary: set[str]) -> bool:
        """Whether the claim names one item, and gives it a figure that only its neighbour has."""
        if not figure.unit or figure.in_words or not figure.is_plain:
            return False
        if self._sources.is_partly_read or "}, " not in self._sources.retrieved_text:
            return False
        if not self._may_name_one(claim[: figure.start]) or _CONTRAST.search(folded):
            return False
        named = [
            item
            for records in self._records
            for word in vocabulary & records.items.keys()
            for item in records.items[word][:_MAX_RIVALS]
            if _is_named(item, claim[: figure.start])
        ]
        if not named or cue_of(folded) >= Cue.ARITHMETIC:
            return False
        self._attributions += 1
        if self._attributions > _MAX_ATTRIBUTIONS:
            return False
        value, step = figure.readings[0]
        own = set().union(*(numbers_in(item.row) for item in named[:_MAX_RIVALS]))
        scaled = [each * factor for each in own for factor in (1, 0.01, 100)]
        products = [a * b for a in list(own)[:20] for b in list(own)[:20]]
        if any(abs(each - value) <= step / 2 for each in scaled + products):
            return False
        item = named[0]
        owners = [each for each in item.table[:_MAX_RIVALS] if value in each.row.values()]
        own_words = set(folded_words(item.name))
        if any(vocabulary.intersection(folded_words(each.name)) - own_words for each in owners):
            return False
        # The figure may also come from elsewhere, such as a fee in the instructions.
        places = sum(
            value == each.readings[0][0] for p in self._sources.parts for each in p.figures
        )
        return bool(owners) and places <= sum(list(o.row.values()).count(value) for o in owners)

    def _may_name_one(self, text: str) -> bool:
        """Whether a value of the results begins with any of these words. This needs no parsing."""
        values, words = self._first_words, _WORD.findall(text[-_NAME_REACH:])
        return any(f" {word}" in values for word in words if word.lower() not in FUNCTION_WORDS)

    @cached_property
    def _first_words(self) -> str:
        """Of the results' values, each after a space."""
        return " ".join(["", *set(_FIRST_WORD.findall(self._sources.retrieved_text))])

    @cached_property
    def _records(self) -> list[Records]:
        return [part.records for part in self._sources.retrieved if part.is_data]

    @cached_property
    def _listed(self) -> int | None:
        return len(_LIST_ITEM.findall(self._answer)) or None

    @cached_property
    def _longest(self) -> int:
        """How many entries a count could be taken from: those of all results, or their lines."""
        in_data = sum(
            max(
                (len(entries) for _, entries in each.collections if _is_uniform(entries)), default=0
            )
            for each in self._records
        )
        texts = [part for part in self._sources.retrieved if not part.records.collections]
        as_text = sum(
            part.text.count("{") if part.is_data else part.text.count("\n") + 1
            for part in texts
            if part.is_data or part in self._sources.results
        )
        return in_data + as_text

    @cached_property
    def _collection_names(self) -> set[str]:
        return {stem(name.lower()) for each in self._records for name, _ in each.collections}

    @cached_property
    def _shared_values(self) -> set[int]:
        """How many rows of a table have the same value in a field."""
        counts: set[int] = set()
        for table in (table for records in self._records for table in records.tables):
            cells = (cell for row in table for cell in row.items() if type(cell[1]) in (str, bool))
            counts.update(Counter(cells).values())
        return counts


def _is_named(item: Item, text: str) -> bool:
    start = text.find(item.name)
    end = start + len(item.name)
    is_word = not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
    return start >= 0 and is_word and not item.name.isdigit()


def _is_uniform(entries: list[object]) -> bool:
    """True of a list of things, and seldom of the fields of one thing."""
    return len(set(map(type, entries))) == 1
