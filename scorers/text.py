"""Folding, words, sentences and quotations, in any script."""

import codecs
import functools
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

# Written without spaces, or with endings joined on: kana, Han and Hangul.
_CJK = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
# Written without spaces, in clusters of a letter and its marks: Thai, Lao, Myanmar and Khmer.
_CLUSTERED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _CJK + _CLUSTERED
# Between these lie Han, Yi, Hangul and private use, which are most of the plane and have no marks.
_BLOCKS_WITH_MARKS = (range(0x300, 0x3400), range(0xA500, 0xAC00), range(0xFB00, 0x10000))

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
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


_QUOTE_REACH = 240
# A quotation is cut only here, where no private value can be split.
_BETWEEN_WORDS = re.compile(r'(?<=[^\W\dA-Z]{2}) (?=[^\W\dA-Z]{2})|(?<=,)(?=")|(?<=[，、。])')
_UNINDENTED = re.compile(r"^\S", re.MULTILINE)

_ACCENTS = re.compile("[\u0300-\u036f]")
_JOINS_ON = re.compile("[™¼½¾⅓⅔]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_SEPARATORS = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
_TYPOGRAPHY = re.compile("[\u00a1-\u00a9\u00ab-\u00b1\u00bb\u00bf\u2010-\u2027\u20ac]")
_MOSTLY_ASCII = 1.1
"""Bytes of UTF-8 for each character."""
_FOLD_RUNS = "scorers.text.fold"
_LATIN = "cp1252"  # one byte for each character, so positions carry over to the original
RECENT_TEXTS = 48
_LONGEST_REMEMBERED = 4000
_PLAIN_PUNCTUATION = str.maketrans("‘´“”«»„–—", '\'\'"""""--')


def fold(text: str) -> str:
    """Lower case without accents, so that Zürich and ZURICH are one word; digits are 0 to 9."""
    if text.isascii():
        return text.lower()
    if len(text.encode(errors="ignore")) > _MOSTLY_ASCII * len(text):
        return _fold_any(text)
    # The codec skips to each run of other characters, many times faster than a pattern can.
    return text.encode("ascii", _FOLD_RUNS).lower().decode(errors="surrogatepass")


def _fold_run(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    run = error.object[error.start : error.end]
    return (_folded_character if len(run) == 1 else _folded_bytes)(run), error.end


def _folded_bytes(text: str) -> bytes:
    return _fold_any(text).encode(errors="surrogatepass")


_folded_character = functools.lru_cache(1024)(_folded_bytes)
codecs.register_error(_FOLD_RUNS, _fold_run)


def _fold_any(text: str) -> str:
    spaced = _JOINS_ON.sub(r" \g<0>", text)
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", spaced).casefold()).replace("⁄", "/")
    plain = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), plain)
    return unicodedata.normalize("NFC", plain).replace("’", "'").replace("−", "-")


def spaced_words(text: str) -> str:
    """The folded words with nothing but spaces between and around them."""
    folded = fold(text)
    if not folded.isascii():
        folded = _TYPOGRAPHY.sub(" ", folded)
    if folded.isascii():  # several times faster than a regular expression
        return f" {folded.encode().translate(_SEPARATORS).decode()} "
    return f" {' '.join(words(folded))} "


def folded_words(text: str) -> list[str]:
    return spaced_words(text).split()


def fold_latin(text: str) -> str:
    """`fold`, a character for a character, so that positions hold. Other scripts become `?`."""
    if text.isascii():
        return text.lower()
    return text.encode(_LATIN, "replace").translate(_FOLDED_LATIN).decode()


def latin_words(text: str) -> list[bytes]:
    """The words of `fold_latin(text)`. An apostrophe ends a word: "can't" is "can" and "t"."""
    encoded = text.encode() if text.isascii() else text.encode(_LATIN, "replace")
    return encoded.translate(_LATIN_WORDS).split()


def latin_vocabulary(text: str) -> frozenset[bytes]:
    """The distinct `latin_words`. Several scorers ask for those of each answer in turn."""
    return (_recent_vocabulary if len(text) <= _LONGEST_REMEMBERED else _vocabulary)(text)


def _vocabulary(text: str) -> frozenset[bytes]:
    return frozenset(latin_words(text))


_recent_vocabulary = functools.lru_cache(RECENT_TEXTS)(_vocabulary)


def may_have_other_scripts(folded: str) -> bool:
    """Whether `fold_latin` may have blanked out a word of two characters or more."""
    return "??" in folded


def _fold_byte(byte: int) -> int:
    folded = fold(bytes([byte]).decode(_LATIN, "replace").translate(_PLAIN_PUNCTUATION))[0]
    return ord(folded if folded.isascii() else " ")


_FOLDED_LATIN = bytes(map(_fold_byte, range(256)))
_LATIN_WORDS = _FOLDED_LATIN.translate(_SEPARATORS)


@functools.lru_cache(4096)
def fold_name(name: str) -> str:
    """One spelling for `expected_output`, `expectedOutput` and `Expected output`."""
    return re.sub(r"[\s_-]", "", name).casefold()


def name_words(name: str) -> list[str]:
    """The folded words of a name such as `getUserID`, `user.id` or `USER_ID`."""
    return folded_words(_HUMP.sub(" ", name))


def words(text: str) -> list[str]:
    """Runs of letters and digits. In a script without spaces, each character is a word."""
    return (_ASCII_WORD if text.isascii() else _word()).findall(text)


def chunks(text: str) -> list[str]:
    """Like `words`, but punctuation stays, attached to the word that it touches."""
    return text.split() if text.isascii() else _chunk().findall(text)


def occurrences(part: str, text: str, overlapping: bool = False) -> Iterator[int]:
    """Where `part` starts, each time. A pattern for it would cost far more to compile."""
    start, step = text.find(part), 1 if overlapping else len(part) or 1
    while start >= 0:
        yield start
        start = text.find(part, start + step)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence or line. Together they cover the text."""
    start = 0
    for end in _SENTENCE_END.finditer(text):
        yield start, end.end()
        start = end.end()
    yield start, len(text)


def sentences(text: str) -> list[str]:
    """Sentences and lines, each an exact part of the text."""
    return [found for start, end in sentence_spans(text) if (found := text[start:end].strip())]


def sentence_around(text: str, start: int, end: int) -> str:
    """The sentence that holds a match; of a very long one, the words nearby."""
    low, high = max(0, start - _QUOTE_REACH), end + _QUOTE_REACH
    first, last = 0 if low == 0 else start, len(text) if high >= len(text) else end
    if earlier := [stop for stop in _SENTENCE_END.finditer(text, low, end) if stop.end() <= start]:
        first = earlier[-1].end()
    elif low and (gap := _BETWEEN_WORDS.search(text, low, start)):
        first = gap.end()
    if stop := _SENTENCE_END.search(text, end, high):
        last = stop.end()
    elif last == end and (gaps := list(_BETWEEN_WORDS.finditer(text, end, high))):
        last = gaps[-1].start()
    return text[first:last].strip()


def opening(text: str) -> str:
    """The start of a text that may be long, such as an error with its stack trace."""
    gap = _BETWEEN_WORDS.search(text, _QUOTE_REACH)
    return text[: gap.start()] if gap else text


def error_opening(text: str) -> str:
    """Its opening; or, of a Python traceback, that of the exception at its end."""
    _, heading, rest = text.rpartition("Traceback (most recent call last):\n")
    exception = _UNINDENTED.search(rest) if heading else None
    return opening(rest[exception.start() :] if exception else text)


def excerpt(text: str | None, limit: int = 160) -> str:
    """The text on one line of at most `limit` characters."""
    line = " ".join((text or "")[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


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
    characters = map(chr, chain(*_BLOCKS_WITH_MARKS))
    return "".join(c for c in characters if unicodedata.category(c)[0] == "M")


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
