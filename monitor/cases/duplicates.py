"""Tells whether two failures are about the same question."""

import re
from collections.abc import Mapping

from rapidfuzz.distance import OSA, Prefix

from monitor.regression.vocabulary import NEGATION
from scorers import Interaction, Score
from scorers.text import fold, folded_words, occurrences, words

WORDS_PER_EXTRA_WORD = 6

_PLACEHOLDER = re.compile(r"<[A-Z_]+\d+>")
_VALUE = re.compile(r"(?<![A-Za-z0-9_-])[a-zA-Z_-]*+\d(?:[a-zA-Z0-9_-]|\.(?=\d))*")
_PRODUCT = re.compile(r"[A-Za-z]+-?\d{1,3}(?:\.\d+)*[A-Za-z]{0,2}|\d[A-Za-z]{1,2}|[a-z]\d\d?[a-z]")
_HTTP_ERROR = re.compile(r"40[0-9]|41[0-8]|42[2-9]|50[0-4]|529")
_WORD_BEFORE = re.compile(r"(?:(?<![^\W\d])([^\W\d]++)|^)[\s:=(\"']*+(#?)\s*\Z")
_NO_JOINERS = str.maketrans("", "", "-_.")
_WORD_CHARACTER = re.compile(r"\w")
_LOOK_BACK = 40
_LOOKED_AT = 4000
_BEFORE_AN_ID = frozenset(
    """
    id ids number no nr num ref reference order orders ticket case invoice account customer user
    booking reservation confirmation flight seat parcel package shipment tracking item room claim
    policy payment transaction refund pedido factura commande bestellung rechnung
    """.split()
)
_BEFORE_A_CODE = frozenset(
    """
    error errors err errno code status http exception exit port version v fehler erreur python java
    node windows ios android macos ubuntu iphone
    """.split()
)
_ID_CODES = re.compile(
    r"(?:confirmation|booking|reservation|promo|zip|post\w*|tracking) code", re.I
)
# These two look behind only after a literal, to which a search can skip.
_SYMBOL_NAMES = re.compile(r"\+(\+)(?<=[A-Za-z]..)|#(?<=[A-Za-z].)(?!\s?\w*\d)")
_NEGATION = re.compile(r"can(?<!\w...)(?:'t|not)\b|won(?<!\w...)'t\b|n't\b")
_REFERS_BACK = re.compile(r"\b(?:it|that|them|those|same|instead|about|and|too|also)\b", re.I)
_SMALL_WORDS = frozenset(
    """
    a an the this that these those my our your its i me we us you it s m d ll re ve am is are was
    were be been do does did can could would will should may might have has had to of for at and so
    just now really also still there please pls plz kindly thanks thank thx hi hello hey dear ok
    okay um well sorry tell let know like want need wanted wondering number id
    el la los las un una mi mis tu su yo es de del que y por favor hola gracias puedes puede puedo
    le les une mon ma mes je du des et bonjour merci svp vous plait der die das ein eine mein meine
    ich ist und bitte danke hallo 请 问 的 我 吗 呢 啊
    """.split()
)


def normalized_question(interaction: Interaction) -> str:
    return " ".join(_words(interaction.input or ""))


def followed_questions(interaction: Interaction) -> list[str]:
    """What the user had asked before, which gives "yes" or "how much is it?" its meaning.

    That is the first and the latest of their turns that say something. A question that names its
    own object by an id needs neither.
    """
    asked = interaction.input or ""
    if not interaction.history or _stands_alone(asked):
        return []
    turns = [turn.content for turn in interaction.history if turn.role == "user"]
    first, latest = (next(filter(None, map(_words, some)), []) for some in (turns, turns[::-1]))
    return [
        f"after {' '.join(said)}" for said in dict.fromkeys(map(tuple, (first, latest))) if said
    ]


def tools_at_fault(interaction: Interaction, scores: Mapping[str, Score]) -> list[str]:
    """The tools that its failures name."""
    if not interaction.tool_calls:
        return []
    said = "\n".join(
        text for score in scores.values() for text in (score.reasoning, *score.evidence)
    )
    names = {call.name for call in interaction.tool_calls}
    return [f"tool {name}" for name in sorted(names) if _is_named(name, said)]


def are_alike(one: str, other: str) -> bool:
    """The same words in order, but for typos, endings and, in a long question, an added word.

    A word in place of another makes a different question, however long the rest.
    """
    shorter, longer = sorted((folded_words(one), folded_words(other)), key=len)
    spare = len(longer) - len(shorter)
    if not shorter or spare > len(shorter) // WORDS_PER_EXTRA_WORD:
        return False
    matched = 0
    for word in longer:
        if matched < len(shorter) and _is_same_word(word, shorter[matched]):
            matched += 1
        elif not spare or not word.isalpha() or NEGATION.search(word):
            return False
        else:
            spare -= 1
    return True


def _is_named(name: str, text: str) -> bool:
    """Whether it is there whole."""
    for start in occurrences(name, text, overlapping=True):
        end = start + len(name)
        if not _WORD_CHARACTER.search(text[start - 1 : start] + text[end : end + 1]):
            return True
    return False


def _stands_alone(question: str) -> bool:
    has_id = any(not _is_part_of_question(value) for value in _VALUE.finditer(question))
    return (
        has_id
        and "?" in question
        and len(_words(question)) > 1
        and not _REFERS_BACK.search(question)
    )


def _is_part_of_question(value: re.Match[str]) -> bool:
    """An error's code or a product's name is; an id or an amount changes with who is asking."""
    text, start = value[0], value.start()
    if start > _LOOKED_AT:  # a pasted log, whose figures differ every time
        return False
    lead = value.string[max(start - _LOOK_BACK, 0) : start]
    before = _WORD_BEFORE.search(lead)
    word = (before and before[1]) or ""
    if word.lower() in _BEFORE_A_CODE or word.endswith(("错误", "错误码", "エラー")):
        return not _ID_CODES.search(lead)
    if word.lower() in _BEFORE_AN_ID or (before and before[2]) or not word.isascii():
        return bool(_PRODUCT.fullmatch(text)) and not word.isascii()
    if _PRODUCT.fullmatch(text):
        return not re.fullmatch(r"\d(?:st|nd|rd|th|am|pm)", text, re.IGNORECASE)
    if _HTTP_ERROR.fullmatch(text):
        after = value.string[value.end() : value.end() + _LOOK_BACK].lower()
        return word.lower() in ("a", "an", "get", "getting", "got", "returns") or "error" in after
    is_first_word = not lead[: before.start() if before else 0].strip()
    return word != word.lower() and not is_first_word and len(text.partition(".")[0]) < 3


def _words(text: str) -> list[str]:
    def kept(value: re.Match[str]) -> str:
        return f" {value[0].translate(_NO_JOINERS)} " if _is_part_of_question(value) else " "

    text = _SYMBOL_NAMES.sub(lambda symbol: "pp" if symbol[1] else "sharp", text)
    plain = _NEGATION.sub(" not", fold(_VALUE.sub(kept, _PLACEHOLDER.sub(" ", text))))
    return [word for word in words(plain) if word not in _SMALL_WORDS]


def _is_same_word(one: str, other: str) -> bool:
    if one == other:
        return True
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < 4 or not (one + other).isalpha():
        return False
    stem = Prefix.similarity(one, other)
    if stem >= len(shorter) - 1 and longer[stem:] in ("s", "es", "ed", "d", "ing", "led", "ling"):
        return shorter[stem:] in ("", "e")
    # Swapping one letter often makes another short word (track, trace); dropping one rarely does.
    is_swap = len(one) == len(other) and sorted(one) != sorted(other)
    return len(longer) >= (8 if is_swap else 5) and OSA.distance(one, other, score_cutoff=1) == 1
