"""Words and sentences, in any script."""

import functools
import re
import unicodedata

# Written without spaces, or with endings joined on: kana, Han and Hangul.
_CJK = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
# Written without spaces, in clusters of a letter and its marks: Thai, Lao, Myanmar and Khmer.
_CLUSTERED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _CJK + _CLUSTERED

_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_ABBREVIATIONS = (
    "Mr Mrs Ms Dr Prof St Mt Jr Sr Sra Gen Sen Rep Gov Lt Col Sgt Capt Inc Corp Ltd Co No Nr vs "
    "ca Jan Feb Aug Sep Sept Oct Nov Dec"
)
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS.split())
# The last character of a sentence. A full stop after an initial or a list's number is not one.
_SENTENCE_END = re.compile(
    r"[.!?\n。！？؟।](?:(?<=[\n。！？])|(?=[\"'”’)*]{0,3}\s++[^a-z])"
    r"(?:(?<=[a-z]{4}.)(?<!approx.)|(?<!\b[^\W\d]\.)(?<!^\d\.)(?<!^\d\d\.)(?<!^[ *#]{2}\d\.)"
    rf"{_NOT_ABBREVIATED})[\"'”’)*]*)",
    re.MULTILINE,
)


def words(text: str) -> list[str]:
    """Runs of letters and digits. In a script without spaces, each character is a word."""
    return (_ASCII_WORD if text.isascii() else _word()).findall(text)


def chunks(text: str) -> list[str]:
    """Like `words`, but punctuation stays, attached to the word that it touches."""
    return text.split() if text.isascii() else _chunk().findall(text)


def sentences(text: str) -> list[str]:
    """Sentences and lines, each an exact part of the text."""
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        found.append(text[start : end.end()].strip())
        start = end.end()
    found.append(text[start:].strip())
    return [sentence for sentence in found if sentence]


def pieces(text: str, length: int) -> list[str]:
    """The text in parts of at most this length, cut at a space where there is one."""
    found, start = [], 0
    while len(text) - start > length:
        end = text.rfind(" ", start + length // 2, start + length) + 1 or start + length
        found.append(text[start:end].strip())
        start = end
    return [*found, text[start:]]


def without_punctuation(text: str) -> str:
    """Only letters, digits and spaces, and the decimal point that tells 1.5 from 15."""
    return _punctuation().sub("", text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


@functools.cache
def _marks() -> str:
    """Accents and vowel signs, which are part of a word although `\\w` leaves them out."""
    return "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")


@functools.cache
def _word() -> re.Pattern[str]:
    spaced = rf"(?:[^\W_{_UNSPACED}]++|[{_marks()}])+"
    return re.compile(rf"{spaced}|[^\W_{_CJK}][{_marks()}]*|[^\W_]")


@functools.cache
def _chunk() -> re.Pattern[str]:
    return re.compile(rf"[^\s{_UNSPACED}]+|\S[{_marks()}]*")


@functools.cache
def _punctuation() -> re.Pattern[str]:
    return re.compile(rf"(?!(?<=\d)\.\d)[^\w\s{_marks()}]|_")
