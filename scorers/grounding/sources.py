"""Everything that the agent was given. Claims are looked for in it before any of it is parsed."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from scorers.actions import kind_of
from scorers.grounding.language import STEM_LENGTH, stem
from scorers.grounding.source_text import OVERHEAD, Passages, SourceText, source_text
from scorers.interaction import Interaction
from scorers.jsontext import as_text, payload_of
from scorers.text import fold_latin
from scorers.tools.outcomes import runs_commands
from scorers.tools.values import words_of

MAX_READ = 80_000
"""Characters of the sources that may be parsed. The rest is only searched."""

_MAX_SEARCHED = 60_000_000
"""Characters that the searches for one answer may pass over, in each of the two parts."""
_MAX_HITS = 20
_OPENING = 4_000
_FILES = ("file", "patch", "editor", "replace")
_ENDINGS = ("", "s", "e", "es", "ed", "ing")
_GOES_ON = re.compile(r"\w|[.,][0-9]| (?:[0-9]|thousand|[mb]illion)")
_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() else ord(" ") for byte in range(256))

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


class Sources:
    def __init__(self, interaction: Interaction) -> None:
        self.interaction = run = interaction
        self._room = MAX_READ
        self._unread: list[str] = []
        self._searched = self._searched_unread = 0
        calls = [*run.earlier_calls, *run.tool_calls]
        # The latest come first to the room that there is for parsing.
        self.prompt = self._read([run.instructions, run.input])
        self.results = self._read(as_text(payload_of(c.result)) for c in reversed(calls))[::-1]
        self.context = self._read(run.context)
        self._history = self._read(message.content for message in reversed(run.history))[::-1]
        self._errors = self._read(call.error for call in calls)
        self._calls = calls
        self.retrieved = self.context + self.results
        """What the answer should rest on. Without any, nothing can be called unsupported."""
        self.parts = self.prompt + self._history + self._errors + self.retrieved
        if not self.retrieved:
            asked = [message.content for message in run.history if message.role != "assistant"]
            texts = filter(None, [run.instructions, *asked[-_MAX_HITS:], run.input])
            self.retrieved = [source_text(t[:MAX_READ]) for t in texts if _holds_documents(t)][-2:]

    def _read(self, texts: Iterable[str | None]) -> list[SourceText]:
        found = []
        for text in texts:
            if not text or text.isspace():
                continue
            if len(text) + OVERHEAD > self._room:
                self._unread.append(text)
                if self._room < -_OPENING:
                    continue
                text = text[:_OPENING].rpartition(" ")[0] or "…"
            self._room -= len(text) + OVERHEAD
            found.append(source_text(text))
        return found

    @property
    def is_partly_read(self) -> bool:
        return bool(self._unread)

    @cached_property
    def has_documents(self) -> bool:
        """Whether prose was retrieved, as opposed to records."""
        return not all(part.is_data for part in self.context)

    @cached_property
    def are_results(self) -> bool:
        """Whether the answer rests on tool results and records, and on no document."""
        return bool(self.results or self.context) and not self.has_documents

    @cached_property
    def is_from_programs(self) -> bool:
        """Whether the agent ran commands or edited files, and so speaks as a programmer."""
        return not self.has_documents and any(
            runs_commands(call.name) or _edits_files(call.name) for call in self._calls
        )

    @cached_property
    def arguments(self) -> SourceText:
        """Of the calls that worked. They show which days and hours the agent chose, and no fact."""
        return self._arguments(of_reads=True)

    @cached_property
    def written(self) -> SourceText:
        """The arguments of the writes that worked: a title that the agent gave is now a fact."""
        return self._arguments(of_reads=False)

    def _arguments(self, of_reads: bool) -> SourceText:
        texts = [
            as_text(call.args)
            for call in self._calls[-MAX_READ // OVERHEAD :]
            if call.error is None and (of_reads or kind_of(call.name, self.interaction) != "read")
        ]
        joined = "\n".join(texts)[-MAX_READ // 4 :]
        return source_text(joined.replace("\\n", " ").replace('":', '": '))

    def quotes(self, claim: str) -> bool:
        """Whether the claim stands in a document or tool result, letter for letter."""
        text = self._retrieved_text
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
            is_start = not text[start - 1 : start].strip(' \n"(#')
            if is_start and not _GOES_ON.match(text, start + len(phrase)):
                return True
        return False

    def may_be_unread(self, *traces: str) -> bool:
        """Whether any of these folded texts may be in what there was no room to parse."""
        if not self._unread:
            return False
        self._searched_unread += len(self._unread_text) * len(traces)
        if self._searched_unread > _MAX_SEARCHED:
            return True
        return any(not trace.isascii() or trace in self._unread_text for trace in traces)

    def lacks(self, words: list[str]) -> list[str]:
        """Those of these folded words that are in no source."""
        vocabulary = self.vocabulary
        missing = [word for word in words if word not in vocabulary]
        return [word for word in missing if word.isascii()] if self._unread else missing

    def has_stem_of(self, word: str) -> bool:
        root = stem(word)
        if len(root) == STEM_LENGTH:
            self._searched += len(self.folded)
            return self._searched > _MAX_SEARCHED or f" {root}" in self._spaced_vocabulary
        return not self.vocabulary.isdisjoint([root + ending for ending in _ENDINGS])

    @cached_property
    def text(self) -> str:
        return "\n".join([part.text for part in self.parts])

    @cached_property
    def folded(self) -> str:
        return "\n".join([part.folded for part in self.parts])

    @cached_property
    def retrieved_vocabulary(self) -> set[str]:
        return set().union(*[part.vocabulary for part in self.retrieved])

    @cached_property
    def vocabulary(self) -> set[str]:
        names = source_text(" ".join({call.name[:OVERHEAD]: 0 for call in self._calls})[:_OPENING])
        words: set[str] = set().union(*[part.vocabulary for part in self.parts], names.vocabulary)
        if self._unread:
            words.update(self._unread_text.encode().translate(_ONLY_LETTERS).decode().split())
        return words

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.text)

    @cached_property
    def prose(self) -> SourceText:
        """The retrieved texts that are not records."""
        return source_text("\n".join([part.text for part in self.prose_parts]))

    @cached_property
    def prose_parts(self) -> list[SourceText]:
        return [part for part in self.retrieved if not part.is_data]

    @cached_property
    def _retrieved_text(self) -> str:
        return "\n".join([part.text for part in self.retrieved])

    @cached_property
    def _spaced_vocabulary(self) -> str:
        return " " + " ".join(set().union(*[part.vocabulary for part in self.parts]))

    @cached_property
    def _unread_text(self) -> str:
        return fold_latin("\n".join(self._unread)).replace("\\n", " ")


def _edits_files(tool: str) -> bool:
    words = words_of(tool)
    return words in (("edit",), ("write",)) or (kind_of(tool) == "write" and words[-1] in _FILES)


def _holds_documents(prompt: str) -> bool:
    return _has_document_marker(f"\n{prompt[: 2 * _OPENING]}\n{prompt[2 * _OPENING :][-_OPENING:]}")


@lru_cache(64)
def _has_document_marker(text: str) -> bool:
    return _DOCUMENT_IN_PROMPT.search(text.lower()) is not None
