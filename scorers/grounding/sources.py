"""Everything that the agent was given. Claims are looked for in it before any of it is parsed."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from scorers.actions import is_result_lost, kind_of, words_of
from scorers.grounding.common_words import ordinary_words
from scorers.grounding.language import STEM_LENGTH, stem
from scorers.grounding.lazy import cached_property
from scorers.grounding.source_text import (
    OVERHEAD,
    Passages,
    SourceText,
    is_data,
    readable,
    source_text,
)
from scorers.interaction import Interaction
from scorers.jsontext import as_text, payload_of
from scorers.text import fold, pieces, spaced_words
from scorers.tools.commands import runs_commands

MAX_READ = 80_000
"""Characters of the sources that may be parsed. The rest is only searched."""

_MAX_SEARCHED = 60_000_000
"""Characters that the searches for one answer may pass over."""
_WORTH_AN_INDEX = 20
"""Searches for this many words take as long as making a set of all the sources' words."""
_ENDING = 300
_ARTICLE = 500
_SHORT = 8_000
_WORTH_SPACING = 4
_MAX_HITS = 20
_OPENING = 4_000
_FILES = ("file", "patch", "editor", "replace")
_ENDINGS = ("", "s", "e", "es", "ed", "ing")
_GOES_ON = re.compile(r"\w|[.,][0-9]| (?:[0-9]|thousand|[mb]illion)")

_DOCUMENT = (
    r"(?:documents?|passages?|sources?|articles?|excerpts?|snippets?|context"
    r"|knowledge[ _]base|search[ _]results?)"
)
_DOCUMENT_IN_PROMPT = re.compile(
    rf"<(?:retrieved_)?(?:{_DOCUMENT}|docs?)(?: [^<>]{{0,200}})?>\s*+(?!you )[^\s]"
    rf"|\n[#*\[ ]*+(?:(?:retrieved|relevant|reference) )?{_DOCUMENT}(?: \[?\d\d?\]?)?[*\]]*:"
    r"[*\s]*+(?!you )[^\n]{20}"
    rf"|\n#+ (?:(?:retrieved|relevant|reference) {_DOCUMENT}|documents?|knowledge base)\n"
    r"|(?:answer|respond|based)\b[^.\n]{0,60}? (?:on|from|using|with) (?:only )?the "
    rf"(?:(?:following|provided) {_DOCUMENT}|{_DOCUMENT} below)|pieces of (?:retrieved )?context"
    r"|context information is below"
)


class _Parsed(NamedTuple):
    prompt: list[SourceText]
    results: list[SourceText]
    retrieved: list[SourceText]
    parts: list[SourceText]


class Sources:
    def __init__(self, interaction: Interaction) -> None:
        self.interaction = run = interaction
        self._room = MAX_READ
        self._searched = self._words_sought = 0
        self._found_words: set[str] = set()
        self._held_stems: dict[str, bool] = {}
        self._calls = calls = run.earlier_calls + run.tool_calls if run.history else run.tool_calls
        self._results = _filled([as_text(payload_of(call.result)) for call in calls])
        self._context = _filled(run.context)
        said = [run.input, *[each.content for each in run.history], run.instructions]
        self._conversation = [*filter(None, said + [call.error for call in calls])]
        self._retrieved = self._context + self._results or _documents_in_prompt(run)
        self.has_documents = not all(map(is_data, self._context))
        """Whether prose was retrieved, as opposed to records."""
        self.are_results = bool(self._results or self._context) and not self.has_documents
        """Whether the answer rests on tool results and records, and on no document."""
        self._tools = {call.name[:200] for call in calls}
        self.is_from_programs = self.are_results and any(map(_programs, self._tools))
        """Whether the agent ran commands or edited files, and so speaks as a programmer."""
        texts = self._context + self._results + self._conversation
        self.is_partly_read = sum(map(len, texts)) + OVERHEAD * len(texts) > MAX_READ
        """Whether there is too much to parse."""

    def __bool__(self) -> bool:
        """Whether there is anything for the answer to rest on."""
        return bool(self._retrieved)

    @cached_property
    def _parsed(self) -> _Parsed:
        run = self.interaction
        # The latest come first to the room that there is for parsing.
        prompt = self._read([run.instructions, run.input])
        results = self._read(reversed(self._results))[::-1]
        context = self._read(self._context)
        history = self._read(message.content for message in reversed(run.history))[::-1]
        errors = self._read(call.error for call in self._calls)
        parts = prompt + history + errors + context + results
        retrieved = context + results or [source_text(t[:MAX_READ]) for t in self._retrieved]
        return _Parsed(prompt, results, retrieved, parts)

    @property
    def prompt(self) -> list[SourceText]:
        return self._parsed.prompt

    @property
    def results(self) -> list[SourceText]:
        return self._parsed.results

    @property
    def retrieved(self) -> list[SourceText]:
        return self._parsed.retrieved

    @property
    def parts(self) -> list[SourceText]:
        return self._parsed.parts

    def _read(self, texts: Iterable[str | None]) -> list[SourceText]:
        found = []
        for text in texts:
            if not text or text.isspace():
                continue
            if len(text) + OVERHEAD > self._room:
                if self._room < -_OPENING:
                    continue
                text = text[:_OPENING].rpartition(" ")[0] or "…"
            self._room -= len(text) + OVERHEAD
            found.append(source_text(text))
        return found

    @property
    def are_cut_short(self) -> bool:
        """Whether the agent saw more of a result than the record has."""
        lost = (c.result for c in self._calls if type(c.result) is str and is_result_lost(c))
        # A search engine's snippet trails off, and is all that the agent saw.
        return any(is_data(text) or not text.rstrip().endswith(("...", "…")) for text in lost)

    @cached_property
    def arguments_text(self) -> str:
        """Of the calls that worked. They show which days and hours the agent chose, and no fact."""
        return self._arguments(of_reads=True)

    @cached_property
    def arguments(self) -> SourceText:
        return source_text(self.arguments_text)

    @cached_property
    def written(self) -> SourceText:
        """The arguments of the writes that worked: a title that the agent gave is now a fact."""
        return source_text(self._arguments(of_reads=False))

    def _arguments(self, of_reads: bool) -> str:
        texts = [
            as_text(call.args)
            for call in self._calls[-MAX_READ // OVERHEAD :]
            if call.error is None and (of_reads or kind_of(call.name, self.interaction) != "read")
        ]
        return "\n".join(texts)[-MAX_READ // 4 :].replace("\\n", " ").replace('":', '": ')

    def holds(self, phrase: str) -> bool:
        """Whether a folded phrase is in a source, perhaps within a word. It may miss."""
        self._searched += len(self.folded)
        return self._searched <= _MAX_SEARCHED and phrase in self.folded

    def quotes(self, claim: str) -> bool:
        """Whether the claim stands in a document or tool result, letter for letter."""
        text = self.retrieved_text
        self._searched += len(text)
        start = text.find(claim) if self._searched <= _MAX_SEARCHED else -1
        if start < 0:
            return False
        end = start + len(claim)
        return not (text[start - 1 : start] + text[end : end + 1]).strip(' \n"')

    def places(self, phrase: str) -> Iterator[int]:
        """The first few places of a phrase in `folded`. A shortcut, which may miss."""
        text, start = self.folded, -1
        self._searched += len(text)
        for _ in range(_MAX_HITS if self._searched <= _MAX_SEARCHED else 0):
            start = text.find(phrase, start + 1)
            if start < 0:
                return
            yield start

    def mentions(self, phrase: str) -> bool:
        """Whether a folded phrase stands on its own in a source. A shortcut, which may miss."""
        text = self.folded
        for start in self.places(phrase):
            is_start = not text[start - 1 : start].strip(" \n\"(#'")
            if is_start and not _GOES_ON.match(text, start + len(phrase)):
                return True
        return False

    def has_word(self, word: str) -> bool:
        """Whether a folded word is in a source. A shortcut, which may miss."""
        if word in self._found_words:
            return True
        text, size, at = self.folded, len(word), -1
        for _ in range(_MAX_HITS if self._searched <= _MAX_SEARCHED else 0):
            at = text.find(word, at + 1)
            if at < 0:
                self._searched += len(text)
                break
            if not (text[at - 1 : at].isalnum() or text[at + size : at + size + 1].isalnum()):
                self._found_words.add(word)
                return True
        self._searched += at
        return False

    def knows(self, word: str) -> bool:
        """Like `has_word`, but it finds "take" in `takeOut`, and is true if it cannot tell."""
        if not self.holds(word) and word not in self._tool_words:
            return self._searched > _MAX_SEARCHED
        return self.has_word(word) or word in self.vocabulary or not self.lacks([word])

    def count_new(self, words: list[str]) -> int:
        """Roughly how many of these folded words have no relative in a source."""
        text = self.folded
        if len(text) > _SHORT:  # most ordinary words are then somewhere, and slow to look for
            words = [*filterfalse(ordinary_words().__contains__, words)]
        held, count = self._held_stems, 0
        for root in map(stem, words):
            if root not in held:
                held[root] = root in text
            count += not held[root]
        return count

    def may_be_unread(self, *traces: str) -> bool:
        """Whether any of these folded texts may be in what there was no room to parse."""
        if not self.is_partly_read:
            return False
        self._searched += len(self.folded) * len(traces)
        return self._searched > _MAX_SEARCHED or any(trace in self.folded for trace in traces)

    def lacks(self, words: list[str]) -> list[str]:
        """Those of these folded words that are in no source."""
        self._words_sought += len(words)
        if self._words_sought > _WORTH_AN_INDEX:
            known = self._words
            return [word for word in words if word not in known]
        if self._words_sought <= _WORTH_SPACING and all(map(self.has_word, words)):
            return []
        spaced = self._spaced
        return [word for word in words if f" {word} " not in spaced]

    def has_stem_of(self, word: str) -> bool:
        root = stem(word)
        if root not in self._tool_words and not self.holds(root):
            return self._searched > _MAX_SEARCHED
        if len(root) == STEM_LENGTH:
            self._searched += len(self._spaced)
            return self._searched > _MAX_SEARCHED or f" {root}" in self._spaced
        if self._words_sought <= _WORTH_AN_INDEX and f" {root}" not in self._spaced:
            return False
        return len(self.lacks([root + ending for ending in _ENDINGS])) < len(_ENDINGS)

    @cached_property
    def retrieved_text(self) -> str:
        """The latest first, where a search is likeliest to end."""
        return "\n".join(map(readable, reversed(self._retrieved)))

    @cached_property
    def latest_output(self) -> str:
        """The end of the last result, folded."""
        return fold(self._retrieved[-1][-_ENDING:])

    @cached_property
    def text(self) -> str:
        """Of the part that is parsed."""
        return "\n".join([part.text for part in self.parts])

    @cached_property
    def folded(self) -> str:
        """Of everything, however long."""
        return fold("\n".join([self.retrieved_text, *self._conversation]))

    @cached_property
    def vocabulary(self) -> set[str]:
        """Of the part that is parsed, with the words of keys such as `takeOut`."""
        return set().union(*[part.vocabulary for part in self.parts], self._tool_words.split())

    @cached_property
    def _spaced(self) -> str:
        return spaced_words(self.folded) + self._tool_words

    @cached_property
    def _words(self) -> set[str]:
        words: set[str] = set()
        for piece in pieces(self._spaced, MAX_READ):
            words.update(piece.split())
        return words

    @cached_property
    def _tool_words(self) -> str:
        return spaced_words(" ".join(name[:OVERHEAD] for name in self._tools))

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.text)

    @cached_property
    def prose(self) -> list[str]:
        """The retrieved texts that are neither records nor the output of programs."""
        if self.is_from_programs:
            return []
        return [text[:MAX_READ] for text in filterfalse(is_data, self._retrieved)]

    @property
    def has_articles(self) -> bool:
        """Whether a result is long prose, which has no fields and is read as a document."""
        return any(len(text) > _ARTICLE for text in self.prose)


def _filled(texts: list[str]) -> list[str]:
    return [text for text in texts if text and not text.isspace()]


@lru_cache(1024)
def _programs(tool: str) -> bool:
    words = words_of(tool)
    if runs_commands(tool) or words in (("edit",), ("write",)):
        return True
    return kind_of(tool) == "write" and words[-1] in _FILES


def _documents_in_prompt(run: Interaction) -> list[str]:
    asked = [message.content for message in run.history if message.role != "assistant"]
    texts = filter(None, [run.instructions, *asked[-_MAX_HITS:], run.input])
    return [text for text in texts if _holds_documents(text)][-2:]


def _holds_documents(prompt: str) -> bool:
    return _has_document_marker(f"\n{prompt[: 2 * _OPENING]}\n{prompt[2 * _OPENING :][-_OPENING:]}")


@lru_cache(64)
def _has_document_marker(text: str) -> bool:
    return _DOCUMENT_IN_PROMPT.search(text.lower()) is not None
