"""English words that often have a capital without being a name."""

from functools import cache
from importlib.resources import files

from scorers.grounding.language import FUNCTION_WORDS, word_set
from scorers.grounding.units import NUMBER_WORDS, UNITS

_TITLES_AND_ABBREVIATIONS = word_set(
    """mr mrs ms dr prof sir madam rep sen gov gen lt sgt st jr sr inc ltd co id ok okay am pm utc
    gmt est edt cst cdt mst pst pdt cet cest bst eta faq pdf url api ai sms pin vat atm tv ceo dob
    asap usa uk eu us fyi gps usb wi fi wifi internet english note important na tbd qr app html
    json csv dna hr diy llc rsvp vip bbq pacific atlantic mountain
    president minister senator governor mayor judge doctor professor officer
    captain agent customer passenger member user manager director author"""
)
_NOUNS_AND_LABELS = word_set(
    """access account address advice air alcohol amount assistant attention bad billing booking
    breakfast business button card care cart cash center centre change chat check checkout class
    climate code coffee confirm contact content cost cover credit currency customer damage
    dashboard data date day deadline delivery demand department desk detail diet dinner discount
    download education email employee energy entry equipment error estimated evidence exchange
    exercise expiry fee file food form fruit fuel good guide handbook health heat help here history
    home income interest inventory invoice item job law life light link list login lunch mail
    manual meat medicine menu message method milk money music name new next nobody none number
    office oil online option order overview page pain paper part password payment pending people
    phone pickup plan police policy portal power preference price priority privacy product profile
    profit proof quantity rain receipt reference refund rent repair report request research reset
    response rest result return revenue review room salt save section security select service
    setting setup shipping sleep snow software space speed staff status step stock storage store
    submit sugar summary sun sunshine supply support tab tax tea team term therapy ticket time
    title today tomorrow tonight total tracking traffic transfer transport travel trust type update
    upgrade use value warranty water way weather website weight wind window work yesterday"""
)
_IN_ADDRESSES = word_set(
    """north south east west street avenue road boulevard drive lane highway suite apartment floor
    saint mount fort downtown northern southern eastern western central county"""
)
"""Often short in a record and written out in an answer."""
_COMPUTING = word_set(
    """cli cpu css gpu http https ide ip os ram sdk sql ssh ssl tls ui uri uuid xml yaml crm sku kpi
    git github linux python javascript markdown unix assignee backlog folder inbox logout timestamp
    trash username"""
)
_OCCASIONS = word_set("christmas easter halloween thanksgiving valentine eve")
"""What an answer may call a date."""
_COMMON = FUNCTION_WORDS.union(
    _OCCASIONS,
    _TITLES_AND_ABBREVIATIONS,
    _NOUNS_AND_LABELS,
    _IN_ADDRESSES,
    _COMPUTING,
    UNITS,
    NUMBER_WORDS,
)
_SURE_ENDINGS = ("tion", "sion", "ment", "ness", "ship", "ated", "ical", "ogy", "thing", "body")
_LIKELY_ENDINGS = (
    "ss", "ing", "ed", "ly", "ity", "ance", "ence", "age", "ure", "ery", "ism", "ive", "ous", "ful",
    "able", "one", "th",
)  # fmt: skip


def is_common(word: str) -> bool:
    """Whether it is no name even in the middle of a sentence, as in "your Account Settings"."""
    singular = word.removesuffix("s") if len(word) > 3 else word
    return word in _COMMON or singular in _COMMON or singular.endswith(_SURE_ENDINGS)


def is_ordinary(word: str) -> bool:
    """Whether it is an ordinary word, which may yet be part of a name, as in "the Civil War"."""
    return word in ordinary_words() or word.removesuffix("s") in ordinary_words()


@cache
def ordinary_words() -> frozenset[str]:
    """The file is written by scripts/common_words.py."""
    return word_set(files(__package__).joinpath("common_words.txt").read_text("ascii"))


def looks_common(word: str) -> bool:
    """Also true of some names, such as France and Emily."""
    return is_common(word) or word.removesuffix("s").endswith(_LIKELY_ENDINGS)
