"""What a JSON key, a column's title or a label in a text says of the value that follows it."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto
from functools import lru_cache

from scorers.pii.personal import vocabulary
from scorers.pii.personal.vocabulary import PEOPLE, THINGS
from scorers.pii.personal.words import UNSPACED
from scorers.text import name_words


class Role(IntEnum):
    NAME_PART = auto()
    """A given or family name, however it looks."""
    NAME = auto()
    """A person's name, unless it reads as a company's."""
    LIKELY_NAME = auto()
    """A name if it starts with a common given name, or has two words with capitals."""
    POSSIBLE_NAME = auto()
    """A name if it starts with a common given name."""
    POSSIBLE_FULL_NAME = auto()
    """The same, with a family name too: "to: Charlotte" may be a flight."""
    USER_NAME = auto()
    STREET = auto()
    ADDRESS = auto()
    """It may hold a street, among other things."""
    BIRTH_DATE = auto()


class Subject(IntEnum):
    """What an object describes, which decides what its `name` is."""

    PERSON = auto()
    PERSON_OR_COMPANY = auto()
    THING = auto()
    NAME = auto()
    ADDRESS = auto()
    BIRTH_DATE = auto()


NAME_WORDS = frozenset(["name", "names", "nombre", "nom", "nome", "naam", "имя"])
NAME_PART_WORDS = frozenset(
    """fname lname surname forename apellido apellidos prenom cognome sobrenome vorname nachname
    voornaam achternaam фамилия 姓名 氏名""".split()
)
ADDRESS_WORDS = frozenset(
    "address addresses addr direccion domicilio adresse anschrift endereco indirizzo 地址".split()
)
STREET_WORDS = frozenset("street strasse calle rue apartment apt адрес 住所".split())
BIRTH_WORDS = frozenset(
    """dob bday birth birthday birthdate dateofbirth born nacimiento naci naissance geburtsdatum
    geburtstag geboren nascimento nascita geboortedatum""".split()
)
_PARTS = "first|last|given|family|middle|maiden|nick|preferred"
_NAME_PART = re.compile(rf"(?:{_PARTS})names?\Z|nomdefamille\Z")
_NAME_OF_ANYTHING = re.compile(r"(?:family|nick|preferred)names?\Z")
_PART = re.compile(_PARTS)
_OWN_NAME = re.compile(r"(?:^|\b)(?:my|his|her|mi|su|mon|mein|meu|mio|mijn) (?:full )?\w+\Z")
_FULL_NAME = re.compile(r"(?:full|real|billing|shipping)name\Z|nameoncard\Z|nombrecompleto\Z")
_USER_NAME = re.compile(r"(?:user(?:name|id)|login|handle|(?:customer|member)id)\Z")
_STREET = re.compile(r"(?:street(?:address|name)?|addr(?:ess)?(?:line|(?=[0-9])))[0-9]?\Z")
_LINE = re.compile(r"(?:lines?|unit|suite|flat)[0-9]?")
_ELSEWHERE = frozenset("email mail ip mac web wallet contract server memory bind remote".split())
_PARTIES = frozenset("from to cc bcc with who".split())
_GENERIC = frozenset("data details info profile record records result results value".split())
_DONE_BY = frozenset(["by", "assigned"])


@lru_cache(4096)
def role_of(label: str, within: Subject | None = None) -> Role | None:
    """`within` is the subject of the object that has this key."""
    words = [label] if UNSPACED.match(label) else name_words(label)
    if not words:
        return None
    joined = "".join(words)
    last = words[-2] if words[-1].isdigit() and len(words) > 1 else words[-1]  # Passenger 2
    if last in NAME_PART_WORDS or _NAME_PART.search(joined):
        is_a_things = _subject(words) is Subject.THING and _NAME_OF_ANYTHING.search(joined)
        return None if is_a_things else Role.NAME_PART
    if within is Subject.NAME and _PART.fullmatch(joined):
        return Role.NAME_PART
    if within is Subject.BIRTH_DATE or not BIRTH_WORDS.isdisjoint([*words, joined]):
        return Role.BIRTH_DATE
    if last in STREET_WORDS or _STREET.search(joined):
        return Role.STREET
    if within is Subject.ADDRESS and _LINE.fullmatch(joined):
        return Role.STREET
    if last in ADDRESS_WORDS or joined.endswith("address"):
        return Role.ADDRESS if _ELSEWHERE.isdisjoint(words) else None
    if _USER_NAME.search(joined):
        return Role.USER_NAME
    if last in NAME_WORDS or _FULL_NAME.search(joined) or last.removesuffix("name") in PEOPLE:
        return Role.LIKELY_NAME if last in PEOPLE else _role_of_name(words, within)
    if words[0] in NAME_WORDS and last in PEOPLE:  # nombre_cliente
        return Role.NAME
    if last == "by" or joined.endswith("assignedto") or last in _PARTIES:
        return Role.POSSIBLE_FULL_NAME if _DONE_BY.isdisjoint(words) else Role.POSSIBLE_NAME
    return Role.POSSIBLE_NAME if within is Subject.NAME else None


def _role_of_name(words: list[str], within: Subject | None) -> Role | None:
    if _OWN_NAME.search(" ".join(words)):
        return Role.NAME
    subject = _subject([word.removesuffix("name") for word in words[-2:]])
    if subject is None and _FULL_NAME.search("".join(words)) and within is not Subject.THING:
        return Role.NAME
    if subject is None and len(words) > 1 and words[-2] != "display":  # not the subject's own
        return None if within is Subject.THING else Role.POSSIBLE_NAME
    return {
        Subject.PERSON: Role.NAME,
        Subject.ADDRESS: Role.LIKELY_NAME,
        Subject.PERSON_OR_COMPANY: Role.LIKELY_NAME,
        Subject.THING: None,
        None: Role.POSSIBLE_NAME,
    }.get(subject or within, Role.POSSIBLE_NAME)


@lru_cache(4096)
def subject_of(key: str, within: Subject | None = None) -> Subject | None:
    """What the objects under this key describe. The key may be a tool's name."""
    words = name_words(key)
    if not words or _GENERIC.issuperset(words):
        return within
    if words[-1] in NAME_WORDS and _role_of_name(words, within):
        return Subject.NAME
    if words[-1] in BIRTH_WORDS:
        return Subject.BIRTH_DATE
    if words[-1] in ADDRESS_WORDS or words[0] in ("shipping", "billing", "ship", "bill"):
        return _subject(words) or Subject.ADDRESS
    return _subject(words)


def subject_by_keys(keys: Iterable[str], within: Subject | None) -> Subject | None:
    """What an object with a `name` describes, going by its other keys as well."""
    return _subject_by_keys(" ".join(keys)[:1000], within)


@lru_cache(1024)
def _subject_by_keys(keys: str, within: Subject | None) -> Subject | None:
    words = name_words(keys)
    if not vocabulary.PERSONAL_KEYS.isdisjoint(words):
        return Subject.PERSON
    if within is not Subject.PERSON and not vocabulary.IMPERSONAL_KEYS.isdisjoint(words):
        return Subject.THING
    if within is None and not vocabulary.CONTACT_KEYS.isdisjoint(words):
        return Subject.PERSON_OR_COMPANY
    return within


def _subject(words: list[str]) -> Subject | None:
    """The last noun decides: `get_user_orders` is about things."""
    for word in reversed(words):
        if word in PEOPLE:
            return Subject.PERSON
        if word in THINGS:
            return Subject.THING
    return None
