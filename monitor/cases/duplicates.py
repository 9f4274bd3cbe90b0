"""Tells whether two failures are about the same question."""

import re

from rapidfuzz.distance import OSA, Prefix

from scorers import Interaction
from scorers.text import fold, folded_words, words

WORDS_PER_EXTRA_WORD = 6

_VALUE = re.compile(r"<[A-Z_]+\d+>|(?<![\w-])[a-zA-Z_-]*\d[a-zA-Z0-9_-]*|\d+")
_NEGATION = re.compile(r"\b(?:can|won)'t\b|\bcannot\b|n't\b")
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
    asked = _words(interaction.input or "")
    if len(asked) < 2:  # "yes please" means what the turn before it says
        earlier = [turn.content for turn in interaction.history if turn.role == "user"]
        asked = [*_words("".join(earlier[-1:])), *asked]
    return " ".join(asked)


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
        elif not spare or word in ("not", "no", "never", "without"):
            return False
        else:
            spare -= 1
    return True


def _words(text: str) -> list[str]:
    plain = _NEGATION.sub(" not", fold(_VALUE.sub(" ", text)))
    return [word for word in words(plain) if word not in _SMALL_WORDS]


def _is_same_word(one: str, other: str) -> bool:
    if one == other:
        return True
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < 4:
        return False
    stem = Prefix.similarity(one, other)
    if stem >= len(shorter) - 1 and longer[stem:] in ("s", "es", "ed", "d", "ing", "led", "ling"):
        return shorter[stem:] in ("", "e")
    # Swapping one letter often makes another short word (track, trace); dropping one rarely does.
    is_swap = len(one) == len(other) and sorted(one) != sorted(other)
    return len(longer) >= (8 if is_swap else 5) and OSA.distance(one, other, score_cutoff=1) == 1
