"""A text in lower case and without accents, with every character still in its place."""

import re
import unicodedata
from collections.abc import Iterator, Set

from scorers.prefilter import beyond_ascii
from scorers.text import occurrences

_ACCENTED = re.compile("[à-öø-ɏḀ-ỿ’]")
_PLAIN = {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
_LETTER_BYTES = bytes(byte if chr(byte).islower() or byte >= 128 else 32 for byte in range(256))
_MARK = r"(?!\w)[\u0300-\u036f\u0900-\u0963]"  # part of a word, although `\w` leaves it out
WORD = re.compile(rf"(?:[^\W\d_]++|{_MARK})+")
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
"""Scripts in which a name has no space after it."""
_MOST_SEARCHES = 50
"""For more words than this, one pass over a text beats a search for each."""


def lowered(text: str, others: str | None = None) -> str:
    """`others` is `beyond_ascii(text)`, where the caller has it."""
    if text.isascii():
        return text.lower()
    others = others or beyond_ascii(text)
    if others == others.lower():  # bytes change their case several times faster
        lower = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    else:
        lower = text.replace("İ", "I").lower()
    for letter in set(_ACCENTED.findall(others.lower())):
        lower = lower.replace(letter, _PLAIN.get(letter) or unicodedata.normalize("NFD", letter)[0])
    return lower


def find_words(lower: str, words: Set[str]) -> Iterator[tuple[int, str]]:
    """Where these words start, in no order. In an unspaced script, that may be anywhere."""
    if len(words) > _MOST_SEARCHES:
        spaced = {word for word in words if not UNSPACED.match(word)}
        yield from ((word.start(), word[0]) for word in WORD.finditer(lower) if word[0] in spaced)
        words = words - spaced
    for word in words:
        anywhere = not word.isascii() and UNSPACED.match(word)
        for start in occurrences(word, lower):
            end = start + len(word)
            if anywhere or not (
                lower[start - 1 : start].isalpha() or lower[end : end + 1].isalpha()
            ):
                yield start, word


def words_of(lower: str) -> frozenset[str]:
    spaced = lower.encode(errors="replace").translate(_LETTER_BYTES).decode()
    pieces = frozenset(spaced.split())
    return pieces if spaced.isascii() else frozenset(WORD.findall(" ".join(pieces)))
