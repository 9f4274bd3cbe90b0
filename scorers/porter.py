"""Porter's stemmer (1980) with NLTK's departures from it, which google-adk's scores depend on.

Snowball's Porter stemmer gives other stems, and NLTK is too large to install for one function.
"""

_IRREGULAR = {"skies": "sky", "dying": "die", "lying": "lie", "tying": "tie"}
_IRREGULAR |= {word: word for word in ("sky", "news", "howe", "proceed", "exceed", "succeed")}
_IRREGULAR |= {word + s: word for word in ("inning", "outing", "canning") for s in ("", "s")}

# In each table only the first suffix that fits is tried, so longer ones come first.
_DOUBLE_SUFFIXES = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize",
    "bli": "ble", "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize", "ation": "ate",
    "ator": "ate", "alism": "al", "iveness": "ive", "fulness": "ful", "ousness": "ous",
    "aliti": "al", "iviti": "ive", "biliti": "ble", "fulli": "ful",
}  # fmt: skip
_DERIVING_SUFFIXES = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": "",
}  # fmt: skip
_LAST_SUFFIXES = dict.fromkeys((
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ou", "ism",
    "ate", "iti", "ous", "ive", "ize",
), "")  # fmt: skip


def stem(word: str) -> str:
    """The stem of a lower-case English word of three letters or more."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    word = _without_tense(_singular(word))
    if word.endswith("y") and len(word) > 2 and _shape(word)[-2] == "c":
        word = word[:-1] + "i"
    word = _replace(word, {"alli": "al"}, 1)
    if word.endswith("logi") and _measure(word[:-3]):
        word = word[:-1]
    else:
        word = _replace(word, _DOUBLE_SUFFIXES, 1)
    word = _replace(word, _DERIVING_SUFFIXES, 1)
    word = _replace(word, {"ion": ""} if word.endswith(("sion", "tion")) else _LAST_SUFFIXES, 2)
    if word.endswith("e") and _measure(word[:-1]) and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word[:-1]) > 1 else word


def _singular(word: str) -> str:
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return _replace(word, {"eed": "ee"}, 1)
    base = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if base == word or "v" not in _shape(base):
        return word
    if base[-2:] == base[-1] * 2 and _shape(base)[-1] == "c":
        return base if base[-1] in "lsz" else base[:-1]
    return base + "e" if base.endswith(("at", "bl", "iz")) or _is_short(base) else base


def _replace(word: str, suffixes: dict[str, str], least_measure: int) -> str:
    for suffix, replacement in suffixes.items():
        if word.endswith(suffix):
            base = word.removesuffix(suffix)
            return base + replacement if _measure(base) >= least_measure else word
    return word


def _is_short(base: str) -> bool:
    """One syllable that needs a silent e to be long, as in hop and hope."""
    shape = _shape(base)
    closed = shape == "vc" or (shape.endswith("cvc") and base[-1] not in "wxy")
    return closed and shape.count("vc") == 1


def _measure(base: str) -> int:
    return _shape(base).count("vc")


def _shape(word: str) -> str:
    """A v for each vowel and a c for each consonant; y is a vowel after a consonant."""
    shape: list[str] = []
    for letter in word:
        is_vowel = letter in "aeiou" or (letter == "y" and shape[-1:] == ["c"])
        shape.append("v" if is_vowel else "c")
    return "".join(shape)
