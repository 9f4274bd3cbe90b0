"""A text in lower case and without accents, with every character still in its place."""

import re
import unicodedata

from scorers.prefilter import beyond_ascii

_ACCENTED = re.compile("[à-öø-ɏḀ-ỿ’]")
_PLAIN = {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
_ASCII_LETTERS = bytes(byte if chr(byte).islower() and byte < 128 else 32 for byte in range(256))
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963])"  # with the marks that `\w` leaves out
WORD = re.compile(rf"{_LETTER}+")
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
"""Scripts in which a name has no space after it."""


def lowered(text: str) -> str:
    if text.isascii():
        return text.lower()
    lower = text.replace("İ", "I").lower()
    for letter in _ACCENTED.findall("".join(beyond_ascii(lower))):
        lower = lower.replace(letter, _PLAIN.get(letter) or unicodedata.normalize("NFD", letter)[0])
    return lower


def words_of(lower: str) -> frozenset[str]:
    if lower.isascii():
        return frozenset(lower.encode().translate(_ASCII_LETTERS).decode().split())
    return frozenset(WORD.findall(lower))
