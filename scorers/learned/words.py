"""The words of a text that may be features: those that redaction would leave as they are."""

import re
from collections.abc import Iterable

from scorers.text import folded_words, latin_words

TEXT_CHARS = 4000

_PLACEHOLDER = re.compile(r"<[A-Z][A-Z_]*_\d+>", re.IGNORECASE)
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+")
_DIGIT = re.compile(r"\d")


def words_of(text: str, limit: int = TEXT_CHARS) -> set[bytes]:
    """The folded words, without figures, email addresses and placeholders."""
    text = without_placeholders(text[:limit])
    if "@" in text:
        text = _ADDRESS.sub(" ", text)
    if text.isascii():
        return set(filter(bytes.isalpha, latin_words(text)))
    return {word.encode() for word in folded_words(text) if not _DIGIT.search(word)}


def without_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub(" ", text) if "<" in text else text


def stems_of(words: Iterable[bytes]) -> set[bytes]:
    """Their beginnings, by which "cancel" matches "cancelling". The shortest words are left out."""
    return {word[:4] for word in words if len(word) > 2}
