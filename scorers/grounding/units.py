"""Units of measure, and numbers written as words, as `fold` spells them."""

from typing import NamedTuple

MONEY = "money"
PERCENT = "percent"
TEMPERATURE = "temperature"
DURATION = "duration"
DAY = 86_400


class Unit(NamedTuple):
    """`value * size + offset` is the value in its kind's base unit."""

    kind: str
    size: float = 1.0
    offset: float = 0.0
    is_vague: bool = False


DEGREES = Unit(TEMPERATURE, is_vague=True)
POUND = Unit("mass", 453.592)


_CURRENCY_CODES = "usd eur gbp chf jpy cad aud inr mxn brl nok sek dkk pln cny"
CURRENCY_CODES = _CURRENCY_CODES.split()

_SPELLINGS = {
    Unit(MONEY): f"$ € £ ¥ ₹ 円 元 dollar dolares euro franc yen peso rupee {_CURRENCY_CODES}",
    Unit(MONEY, 0.01): "cent centimo centavo pence",
    Unit(PERCENT): "% percent pct percentage",
    DEGREES: "° degree grado degre grad",
    Unit(TEMPERATURE): "°c celsius",
    Unit(TEMPERATURE, 5 / 9, -160 / 9): "°f fahrenheit",
    Unit(DURATION, 0.001): "ms millisecond",
    Unit(DURATION): "sec second segundo",
    Unit(DURATION, 60): "min minute minuto minuten",
    Unit(DURATION, 3600): "h hr hour hora heure stunde stunden",
    Unit(DURATION, DAY): "day night dia jour tage tagen giorni",
    Unit(DURATION, 7 * DAY): "week semana semaine woche wochen",
    Unit(DURATION, 365 / 12 * DAY): "month mes meses mois monat monate monaten",
    Unit(DURATION, 365 * DAY): "yr year ano jahr jahre jahren",
    Unit("mass", 0.001): "mg milligram",
    Unit("mass"): "g gram",
    Unit("mass", 1000): "kg kilo kilogram",
    Unit("mass", 28.3495): "oz ounce",
    POUND: "lb pound",
    Unit("length", 0.001): "mm millimeter millimetre",
    Unit("length", 0.01): "cm centimeter centimetre",
    Unit("length"): "m meter metre",
    Unit("length", 1000): "km kilometer kilometre kph kmh",
    Unit("length", 0.0254): "inch inches",
    Unit("length", 0.3048): "ft foot feet",
    Unit("length", 1609.344): "mi mile mph",
    Unit("volume", 0.001): "ml milliliter millilitre",
    Unit("volume"): "liter litre",
    Unit("volume", 3.78541): "gallon",
    Unit("data"): "byte",
    Unit("data", 1e3): "kb kilobyte",
    Unit("data", 1e6): "mb megabyte",
    Unit("data", 1e9): "gb gigabyte",
    Unit("data", 1e12): "tb terabyte",
    Unit("data", 2**10): "kib",
    Unit("data", 2**20): "mib",
    Unit("data", 2**30): "gib",
    Unit("data", 2**40): "tib",
}
UNITS = {
    spelling + ending: unit
    for unit, spellings in _SPELLINGS.items()
    for spelling in spellings.split()
    for ending in (("", "s") if len(spelling) > 1 else ("",))
}

MONEY_FIELDS = frozenset(
    "price prices amt amount cost fee fees total subtotal balance fare tax shipping discount "
    "refund charge paid revenue credit sales earnings savings salary".split()
)
"""In data, the numbers under these names are probably money."""

SCALES = {
    "dozen": 12.0, "hundred": 1e2, "k": 1e3, "thousand": 1e3, "mil": 1e3, "千": 1e3, "万": 1e4,
    "lakh": 1e5, "million": 1e6, "millions": 1e6, "millones": 1e6, "millon": 1e6, "mio": 1e6,
    "millionen": 1e6, "mn": 1e6, "crore": 1e7, "億": 1e8, "亿": 1e8, "billion": 1e9, "bn": 1e9,
    "milliards": 1e9, "milliarden": 1e9, "trillion": 1e12,
}  # fmt: skip
MONEY_SCALES = {"m": 1e6, "b": 1e9, "t": 1e12}
"""After a currency sign only: $5m is not a length."""

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_ONES.split())}
NUMBER_WORDS |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}

_OTHER_COUNTING = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "once twice",
    "single double triple",
    "uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince",
    "un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze",
    "eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf dreizehn vierzehn",
    "一 二 三 四 五 六 七 八 九 十",
)
IMPLIED_NUMBERS = [
    *((word, value) for row in _OTHER_COUNTING for value, word in enumerate(row.split(), 1)),
    *{"half": 50, "quarter": 25, "dozen": 12, "decade": 10, "century": 100, "free": 0}.items(),
    *{"veinte": 20, "treinta": 30, "vingt": 20, "trente": 30, "cien": 100, "no": 0}.items(),
]
"""Words in a source that support a number, but are too vague to be checked in an answer."""
