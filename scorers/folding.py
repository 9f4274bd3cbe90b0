"""Text in a form that word lists can be matched against quickly."""

import unicodedata

_ENCODING = "cp1252"  # one byte for each character, so positions carry over to the original
_PUNCTUATION = str.maketrans("‘’´“”«»„–—\u00a0ß", '\'\'\'"""""-- s')


def _folded_byte(byte: int) -> int:
    character = bytes([byte]).decode(_ENCODING, "replace").translate(_PUNCTUATION)
    base = unicodedata.normalize("NFD", character.lower())[0]
    return ord(base if base.isascii() else " ")


_FOLDED = bytes(map(_folded_byte, range(256)))
_WORDS_ONLY = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in _FOLDED)


def folded(text: str) -> str:
    """The same length, in lower-case ASCII without accents. Other scripts become `?`."""
    return _encoded(text).translate(_FOLDED).decode()


def folded_words(text: str) -> list[bytes]:
    """The words of `folded(text)`. An apostrophe ends a word: "can't" is "can" and "t"."""
    return _encoded(text).translate(_WORDS_ONLY).split()


def _encoded(text: str) -> bytes:
    return text.encode() if text.isascii() else text.encode(_ENCODING, "replace")
