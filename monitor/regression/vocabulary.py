"""Tells the words that say something from those that any reply can hold."""

import re
from functools import lru_cache

from scorers.porter import stem
from scorers.text import folded_words

NEGATION = re.compile(
    r"n't\b|\b(?:not|no|never|cannot|none|nothing|neither|without|unable|non|nicht|kein\w{0,2}"
    r"|nie|pas|jamais|nunca|nao|niet|не|нет)\b|[不没未无别勿안못않]|ない|ません"
)
"""In folded text."""
CLAUSE_END = re.compile(r"[,.;:!?](?!\d)|[\n。，；！？]|\b(?:but|and|because|so|although|while)\b")

_SMALL_WORDS = """
    a about after again all also am an and any anything are as at be because been before being both
    but by can cannot could d did didn do does doesn doing don each else even ever every everything
    few
    for from get got had has hasn have haven having he her here him his how however i if in into is
    isn it its just let like ll m may me might more most much must my no nor not nothing now of off
    on once only or other our out over own re s same shall she should so some something soon still
    such t than that the their them then there these they thing this those through to too until up
    us ve very was wasn we were what when where whether which while who why will with won would yes
    yet you your
    el la los las un una mi tu su es de del que y en por para le les une du des et est je vous der
    die das ein eine ich ist und sie 的 了 我 你 您 是
"""
_COURTESIES = """
    hi hello hey dear welcome thanks thank please kindly sorry apologies apologize apologise afraid
    unfortunately ok okay sure certainly absolutely course alright right great good fine glad happy
    nice wonderful perfect hope appreciate patience worry worries feel free goodbye bye cheers
    gracias hola merci bonjour danke hallo bitte 好 谢
"""
_ABOUT_THE_TALK = """
    able accordingly already answer ask assist assistance assistant back bit care check clarify
    complete contact detail do done elaborate exactly final finish further give go handle hear help
    idea information issue know later look make matter mean message moment need note place possible
    problem proceed process provide question reach ready receive rephrase reply request resolve
    respond response said say see set shortly sort specific success successful successfully take
    task tell think today try unable understand understood want way well work
    hecho listo fait termine erledigt fertig 完 成 已
"""
_ABOUT_THE_SERVICE = """
    account acknowledge action address advise agent analyse analyze app appear appropriate
    appropriately assure attention carefully colleague concern confirm consider correct correctly
    currently customer data department due examine expect expected find follow found
    important inquiry enquiry interest investigate mention necessary normal online priority
    procedure promptly properly query record regard relate relevant rest result review satisfaction
    search seem service smoothly standard status step support system team thorough thoroughly time
    topic touch usual value verify visit website
"""
_ASSURANCE = re.compile(
    r"\b(?:in (?:good |working )?order|in (?:good|safe) hands|under control|good to go|all set"
    r"|(?:squared|right) away|as (?:it should be|planned|usual|expected)|no need to worry"
    r"|(?<![\w,] )have an? \w+ (?:day|morning|afternoon|evening|night|weekend))\b",
    re.IGNORECASE,
)


def _stems(listed: str) -> frozenset[str]:
    return frozenset(form for word in listed.split() for form in (word, stem(word)))


_EMPTY_STEMS = _stems(_SMALL_WORDS + _COURTESIES + _ABOUT_THE_TALK + "taken gone made")
_VAGUE_STEMS = _stems(_ABOUT_THE_SERVICE)


@lru_cache(20_000)
def stem_of(word: str) -> str:
    return stem(word) if 3 < len(word) < 40 and word.isascii() and word.isalpha() else word


def is_content(word: str) -> bool:
    return stem_of(word) not in _EMPTY_STEMS


def content_stems(text: str | None) -> set[str]:
    return set(map(stem_of, set(folded_words(text or "")))) - _EMPTY_STEMS


def specific_stems(text: str) -> set[str]:
    """Without the words that only tell of handling a request."""
    return content_stems(_ASSURANCE.sub(" ", text)) - _VAGUE_STEMS
