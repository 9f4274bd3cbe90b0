"""Finds street addresses: the house number, the street and the flat, but not the town."""

import re
from collections.abc import Iterator
from itertools import islice

from scorers.pii.finding import STREET, Finding
from scorers.pii.personal.birth_dates import MONTHS
from scorers.pii.personal.vocabulary import FUNCTION_WORDS, NO_VALUE
from scorers.pii.personal.words import UNSPACED
from scorers.prefilter import NOT_A_LETTER, any_of, clue_of

_SHORT_FORMS = dict(
    pair.split(":")
    for pair in """st:street ave:avenue rd:road blvd:boulevard ln:lane dr:drive ct:court pl:place
    sq:square hwy:highway pkwy:parkway cir:circle apt:apartment ste:suite n:north s:south e:east
    w:west""".split()
)
_SURE_TYPES = frozenset("street st avenue ave road rd boulevard blvd lane ln".split())
"""These make a street in lower case as well."""
TYPES_AFTER = _SURE_TYPES | frozenset(
    """drive dr court ct place pl square sq highway hwy parkway pkwy circle cir way terrace crescent
    close gardens grove mews trail alley plaza broadway quay parade crossing embankment esplanade
    expressway heights loop pike ridge turnpike wharf""".split()
)
TYPES_BEFORE = frozenset(
    """calle avenida avda paseo carrera camino plaza rue avenue boulevard chemin allee impasse quai
    via viale piazza corso rua travessa ul ulica""".split()
)
ENDINGS = tuple(
    "straße strasse str weg gasse platz allee damm straat laan gracht gatan vagen vej gade veien "
    "katu".split()
)

_RESIDING = "live lives living reside resides residing moved moving".split()
_SENDING = "ship shipped deliver delivered send sent mail mailed".split()

_REST_OF_NUMBER = r"[0-9]{0,5}[a-z]?(?:[-/][0-9]{1,4}[a-z]?)?"
_NUMBER = f"[0-9]{_REST_OF_NUMBER}"
_NAME_WORD = r"(?:[^\W\d_][\w'-]{0,24}\.?|[0-9]{1,3}(?:st|nd|rd|th))"
_LEAD = re.compile(
    rf"[0-9](?<![\w$€£.:/-].)(?<![0-9],.){_REST_OF_NUMBER},? ((?:{_NAME_WORD} ){{0,4}})\Z"
)
_QUARTER = re.compile(r" (?:[NS][EW]|North|South|East|West)\b")
_LINKS = r"(?:(?:de|del|des|du|da|do|dos|das|di|della|dei|la|las|los|le) |[dl]['’])"
_PROPER = rf"{_LINKS}{{0,2}}[A-ZÀ-Þ][^\W\d_]{{1,24}}(?:-[^\W\d_]{{1,24}}){{0,3}}"
_HOUSE = rf",? (?:n[ºo°]\.? ?|#)?{_NUMBER}(?![\w%:]|[.,][0-9])"
_AFTER_TYPE = re.compile(rf"\.?(?: {_PROPER}){{1,4}}({_HOUSE})?")
_HOUSE_AFTER = re.compile(rf"\.?{_HOUSE}")
_HOUSE_BEFORE = re.compile(r"(?<![\w.])[0-9]{1,4}(?: ?bis)?,? \Z")
_COMPOUND = re.compile(r"(?<![\w-])[A-ZÀ-Þ][\w-]{2,40} ?\Z")
_UNIT = re.compile(
    r"\.?[,\s]{1,3}((?:(?:apt|apartment|suite|ste|unit|flat|floor)\.? #?|#)"
    r"[a-z]?[0-9]{1,5}[a-z]?)\b"
)
POST_BOX = re.compile(r"\bp\.? ?o\.? box [0-9]{1,8}")
_NOT_A_STREET = FUNCTION_WORDS - {"first", "second", "third", "e"} | frozenset(
    """day days disk flash google hard hour hours km mile miles min minute minutes per ssd supreme
    tb gb usb way wheel""".split()
)
_VERB = re.compile(rf"\b{any_of(_RESIDING + _SENDING)}(?: [a-z]{{2,8}}){{0,2}} (?:at|to):? ")
VERB_CLUE = clue_of(_VERB.pattern) + "[0-9]"
_NUMBERED_PLACE = re.compile(rf"{_NUMBER}(?: [A-ZÀ-Þ](?:[\w'-]{{1,24}}|\.?(?= ))){{2,4}}")
_OF_TIME = frozenset("am pm utc gmt".split()).union(MONTHS)
_PIECES = re.compile(r"[^\W_]+")
_SEGMENT = re.compile(r"""[^\s,;][^,;\n"\\|<\x00]{0,100}""")
_HOUSE_AND_NAME = re.compile(rf"{_NUMBER} [^\W\d_]{{2}}|[^\W\d_]{{3}}\.? {_NUMBER}\Z")


def street_value(lower: str) -> str:
    """The same for "12 Elm St." and "12 ELM STREET"."""
    return " ".join([_SHORT_FORMS.get(piece, piece) for piece in _PIECES.findall(lower)])


def type_clue(word: str) -> str:
    """What a text has in which this type makes a street."""
    if word in TYPES_BEFORE or word.endswith(ENDINGS):
        return NOT_A_LETTER + word + NOT_A_LETTER
    first = word[0] if word in _SURE_TYPES else f"(?-i:{word[0].upper()})"
    return f" {first}{word[1:]}{NOT_A_LETTER}"


def streets_at(text: str, lower: str, start: int, end: int) -> Iterator[Finding]:
    """The street, if any, of which the word from `start` to `end` gives the type."""
    word = lower[start:end]
    span = (
        (word in TYPES_AFTER and _type_last(text, lower, start, end))
        or (word in TYPES_BEFORE and _type_first(text, start, end))
        or (word.endswith(ENDINGS) and _type_joined(text, lower, start, end))
    )
    if span:
        yield street(lower, *span)
        if unit := _UNIT.match(lower, span[1]):
            yield street(lower, *unit.span(1))


def street(lower: str, start: int, end: int) -> Finding:
    return Finding(start, end, STREET, street_value(lower[start:end]))


def _type_last(text: str, lower: str, start: int, end: int) -> tuple[int, int] | None:
    """12 Elm Street."""
    if text[start].islower() and lower[start:end] not in _SURE_TYPES:
        return None
    position = max(0, start - 80)
    while lead := _LEAD.search(lower, position, start):
        position = lead.start() + 1
        words = text[lead.start(1) : end].split()
        if len(words) == 1 and lower[start:end] != "broadway":
            continue
        is_typed = len(words) <= 3 and lower[start:end] in _SURE_TYPES
        has_capitals = not any(word[0].islower() for word in words)
        if (is_typed or has_capitals) and _NOT_A_STREET.isdisjoint(lead[1].split()):
            quarter = _QUARTER.match(text, end)
            return lead.start(), quarter.end() if quarter else end
    return None


def _type_first(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Calle Mayor 5, and 12 rue de la Paix."""
    if not (name := _AFTER_TYPE.match(text, end)) or text[start:end] == "via":
        return None
    if house := _HOUSE_BEFORE.search(text, max(0, start - 12), start):
        return house.start(), name.start(1) if name[1] else name.end()
    return (start, name.end()) if name[1] else None


def _type_joined(text: str, lower: str, start: int, end: int) -> tuple[int, int] | None:
    """Hauptstraße 5, and Berliner Straße 5."""
    house = _HOUSE_AFTER.match(lower, end)
    name_end = start if lower[start:end] in ENDINGS else end
    if house and text[start].isupper():
        name = _COMPOUND.search(text, max(0, name_end - 42), name_end)
        return (name.start(), house.end()) if name else None
    return None


def after_verbs(text: str, lower: str) -> Iterator[Finding]:
    """A street of no known type: "I live at 88 Camden Row", but not "moved to 5 March"."""
    for verb in _VERB.finditer(lower):
        if place := _NUMBERED_PLACE.match(text, verb.end()):
            words = lower[place.start() : place.end()].split()
            if _OF_TIME.isdisjoint(words) and _NOT_A_STREET.isdisjoint(words):
                yield street(lower, *place.span())


def read_street(lower: str, start: int, end: int, *, certain: bool) -> Iterator[Finding]:
    """In a labelled address of no known form, the parts that have a house number.

    If it is `certain` to be a street, its first part needs none.
    """
    for place, segment in enumerate(islice(_SEGMENT.finditer(lower, start, end), 2)):
        value = segment[0].rstrip(" .*'")
        is_whole = (certain or UNSPACED.match(value)) and place == 0 and value not in NO_VALUE
        if (is_whole and street_value(value)) or _HOUSE_AND_NAME.search(value):
            yield street(lower, segment.start(), segment.start() + len(value))
            if not _UNIT.match(f" {value}"):
                return
