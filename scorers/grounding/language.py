"""Function words, and enough knowledge of languages to tell that two texts differ in theirs."""

from collections.abc import Set
from functools import lru_cache


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = "en"
GERMAN = "de"
UNKNOWN = "unknown"

# As `fold` writes them. Words that are common in English too are left out of the other lists.
_FUNCTION_WORDS = {
    ENGLISH: word_set(
        """a about above after again against all also although am an and another any are as at be
        because been before being below between both but by can cannot could d did do does doing
        down during each either else even ever every for from further had has have having he her
        here hers herself him himself his how however i if in into is it its itself just ll m may
        me might more most much must my neither never no non nor not now of off on once one only
        onto or other our ours out over own per re s same shall she should since so some still such
        t than that the their theirs them themselves then there therefore these they this those
        though through thus to too under until up upon us ve very via was we were what when where
        whether which while who whom whose why will with within without would yes yet you your
        yours yourself aren couldn didn doesn don hasn haven isn shouldn wasn weren won wouldn"""
    ),
    "es": word_set(
        """al como con cuando de del desde el ella en entre es esta estan este fue ha hasta hay la
        las le lo los mas muy nos para pero por puede que se sera si sin sobre son su sus tambien
        tiene tu un una usted y ya"""
    ),
    "fr": word_set(
        """au aux avec avez ce ces cette dans de des du elle en est et ete etre il ils je l la le
        les leur mais ne nous ou par pas peut pour qu que qui sa se sera ses sont sous sur un une
        vos votre vous"""
    ),
    GERMAN: word_set(
        """aber auch auf aus bei bis das dem den der des die ein eine einen einer es fur haben hat
        ich ihr ihre ihnen im ist kann mit nach nicht oder sich sie sind und vom von werden wir
        wird wurde zu zum zur"""
    ),
    "pt": word_set(
        """ao com da das de dos e ela ele em esta foi mais mas na nao nas o os ou para pela pelo
        pode por que sao se sem sera seu sua tem um uma voce"""
    ),
    "it": word_set(
        """al alla anche che con da dei del della di e gli ha il la le ma nel nella piu puo sara si
        sono stato su sua suo tua tuo un una"""
    ),
    "nl": word_set(
        "aan bij dat de deze een en het ik je kan met naar niet op te uw van voor wij wordt zijn"
    ),
}
FUNCTION_WORDS = frozenset().union(*_FUNCTION_WORDS.values())

STEM_LENGTH = 5
_LEAST_FUNCTION_SHARE = 0.12


@lru_cache(16_384)
def stem(word: str) -> str:
    """Words that begin alike count as one: crude, but much the same in every language."""
    if len(word) > STEM_LENGTH + 2:
        return word[:STEM_LENGTH]
    if len(word) > 4 and word.endswith(("ed", "ing")):
        word = word.removesuffix("ed").removesuffix("ing")
    return word.removesuffix("s").removesuffix("e")[:STEM_LENGTH]


def content_stems(words: list[str]) -> list[str]:
    return [stem(word) for word in words if word not in FUNCTION_WORDS]


def language_of(vocabulary: Set[str]) -> str:
    """The language whose function words a text uses most. Data without any counts as English."""
    used = FUNCTION_WORDS & vocabulary
    language = max(_FUNCTION_WORDS, key=lambda code: len(used & _FUNCTION_WORDS[code]))
    if not is_prose(vocabulary, language):  # a stray DE or LA is a code
        language = ENGLISH
    if "".join(vocabulary).isascii():
        return language
    foreign = sum(not word.isascii() for word in vocabulary)
    return UNKNOWN if foreign > len(used & _FUNCTION_WORDS[language]) else language


def is_prose(vocabulary: Set[str], language: str) -> bool:
    """False for lists and data, and for languages whose function words are not known."""
    count = len(_FUNCTION_WORDS.get(language, frozenset()) & vocabulary)
    return count >= min(max(2, _LEAST_FUNCTION_SHARE * len(vocabulary)), 10)
