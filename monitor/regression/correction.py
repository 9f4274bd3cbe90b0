"""Checks an answer against the expected one in what word overlap misses: figures, names, sense."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from monitor.regression.vocabulary import CLAUSE_END, NEGATION, content_stems, is_content, stem_of
from scorers import Dimension, Interaction, Score
from scorers.dimension import BuiltinScorer
from scorers.score import MAX_QUOTES
from scorers.text import fold, folded_words, sentences, words

CORRECTION = "correction"

_LIST_NUMBER = re.compile(r"^[ \t*#]{0,8}\d{1,2}[.)] ", re.MULTILINE)
_FIGURE = re.compile(r"(?:(?<![\w.-])-)?\d+(?:[.,]\d+)*")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_UP_TO_NINETEEN = """zero one two three four five six seven eight nine ten eleven twelve thirteen
fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(_UP_TO_NINETEEN)} | {
    word: f"{tens}0" for tens, word in enumerate(_TENS, 2)
}
_NEGATIVE_PREFIX = re.compile(r"(?:un|in|im|ir|il|dis|non)(\w{4,})")
_OPPOSITES = (
    ("approved accepted granted", "rejected denied declined refused"),
    ("allowed permitted", "prohibited forbidden banned"),
    ("succeeded", "failed"),
    ("included", "excluded"),
    ("enabled", "disabled"),
    ("open", "closed"),
    ("required mandatory", "optional"),
    ("true correct", "false wrong"),
)
_SENSE_OF = {
    stem_of(word): (pair[0].split()[0], side == 1)
    for pair in _OPPOSITES
    for side in (0, 1)
    for word in pair[side].split()
}
_ALTERNATIVES = [
    [{stem_of(word) for word in alike.split()} for alike in group.split("|")]
    for group in (
        "second | minute | hour | day | week | month | year",
        "dollar usd | euro eur | pound gbp | yen jpy | cent | percent",
        "kb | mb | gb | tb", "g gram | kg kilogram | lb", "km kilometre kilometer | mile",
        "hundred | thousand | million | billion", "am | pm", "yes | no",
        "before | after", "more above over | less fewer below under",
        "minimum least | maximum most", "increase higher rose | decrease lower fell",
        "early earlier | late later", "today | tomorrow | yesterday", "first | last",
        "confirmed active | cancelled canceled expired | pending", "added | removed",
        "shipped | delivered", "credited refunded | debited charged", "all | some",
    )
]  # fmt: skip
_SYMBOLS = str.maketrans({"$": " usd ", "€": " eur ", "£": " gbp ", "¥": " jpy ", "%": " percent "})
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")


@dataclass(frozen=True)
class Correction(BuiltinScorer):
    description = "The answer has the expected answer's figures, names and sense."
    needs = ("expected_output",)

    failed_output: str | None = None
    """The answer that the expected one corrects."""

    def __call__(self, interaction: Interaction) -> Score:
        expected, answer = interaction.expected_output, interaction.output
        if expected is None or not answer:
            return Score.skipped("there are no two answers to compare")
        faults = differences(expected, answer)
        if self.failed_output:
            faults += _relapses(expected, answer, self.failed_output, interaction.input or "")
        if faults:
            return Score(0.0, "it differs from the expected answer", faults[:MAX_QUOTES])
        return Score(1.0, "its figures, names and sense are the expected ones")


_FINGERPRINT = Dimension(CORRECTION, Correction()).fingerprint


def correction_check(failed_output: str | None) -> Dimension:
    return Dimension(CORRECTION, Correction(failed_output), fingerprint=_FINGERPRINT)


def differences(expected: str, actual: str) -> list[str]:
    """What `actual` leaves out or reverses of `expected`. It may say more."""
    if expected == actual:
        return []
    lacking = _figures(expected, "one") - _figures(actual)
    said, names = set(map(stem_of, folded_words(actual))), _names(expected, actual)
    lacking |= {name for name in names if not said.issuperset(map(stem_of, folded_words(name)))}
    return [
        *(f"it lacks {missing}" for missing in sorted(lacking)),
        *_exchanged(expected, actual, names),
        *_alternatives(expected, actual),
        *_reversals(expected, actual),
    ]


def _figures(text: str, but_not: str = "") -> set[str]:
    """In one spelling. "One" is mostly no figure, so it is accepted but never asked for."""
    plain = _LIST_NUMBER.sub("", fold(text))
    spelled = {_NUMBER_WORDS[w] for w in words(plain) if w in _NUMBER_WORDS and w != but_not}
    return spelled | set(map(_one_spelling, _FIGURE.findall(plain)))


def _one_spelling(figure: str) -> str:
    whole, _, fraction = _THOUSANDS.sub("", figure).replace(",", ".").partition(".")
    return f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".removesuffix(".")


def _names(expected: str, actual: str) -> set[str]:
    """Capitalised words, codes and addresses. A first word counts if another took its place."""
    names = {
        word.strip(".,;:!?()<>\"'") for word in expected.split() if "@" in word or "://" in word
    }
    openings = {tuple(words(fold(sentence))[1:3]): sentence for sentence in sentences(actual)}
    for sentence in sentences(expected):
        first, *rest = words(sentence) or [""]
        capitalised = [word for word in rest if word != word.lower()]
        rival = words(openings.get(tuple(map(fold, rest[:2])), ""))[:1]
        if rest and first != first.lower() and rival and is_content(fold(rival[0])):
            capitalised.append(first)
        names.update(word for word in capitalised if is_content(fold(word)))
    return names


def _exchanged(expected: str, actual: str, names: set[str]) -> list[str]:
    """Two figures or names in each other's places, as in "from Oslo to Rome"."""
    anchors = {fold(name) for name in names}

    def places(text: str) -> set[tuple[str, str]]:
        pairs = pairwise(["", *_TOKEN.findall(fold(text))])
        return {(before, word) for before, word in pairs if word in anchors or word[0].isdigit()}

    wanted, given = places(expected), places(actual)
    gone = {before: word for before, word in sorted(wanted - given) if before not in ("and", "or")}
    new = dict(sorted(given - wanted))
    moves = {(word, new[before]) for before, word in gone.items() if before in new}
    return [
        f"{a} and {b} have changed places" for a, b in sorted(moves) if a < b and (b, a) in moves
    ]


def _alternatives(expected: str, actual: str) -> list[str]:
    """One of a set in place of another, such as weeks for days."""
    wanted, given = (
        {stem_of(word): word for word in _TOKEN.findall(fold(text).translate(_SYMBOLS))}
        for text in (expected, actual)
    )
    faults = []
    for group in _ALTERNATIVES:
        gone = [alike & wanted.keys() for alike in group if alike.isdisjoint(given)]
        new = [alike & given.keys() for alike in group if alike.isdisjoint(wanted)]
        if any(gone) and any(new):
            old, other = (min(set().union(*stems)) for stems in (gone, new))
            faults.append(f"it says {given[other]} in place of {wanted[old]}")
    return faults


def _reversals(expected: str, actual: str) -> list[str]:
    """What one affirms and the other denies. A denial that only moves is a rewording."""
    vocabulary = set(folded_words(expected)) | set(folded_words(actual))
    (wanted, denials), (given, other_denials) = (_senses(t, vocabulary) for t in (expected, actual))
    flipped = [term for term in wanted if term in given and wanted[term].isdisjoint(given[term])]
    goes_both_ways = len({min(wanted[term]) for term in flipped}) == 2
    if not flipped or (denials == other_denials and not goes_both_ways):
        return []
    spelling = {stem_of(word): word for word in sorted(vocabulary)}
    return [f"it says the opposite about {spelling.get(flipped[-1], flipped[-1])}"]


def _senses(text: str, vocabulary: set[str]) -> tuple[dict[str, set[bool]], int]:
    """Whether each term's clauses deny it, and how many clauses deny something."""
    senses: defaultdict[str, set[bool]] = defaultdict(set)
    denials = 0
    for clause in CLAUSE_END.split(fold(text)):
        rest, negations = NEGATION.subn(" ", clause)
        terms = []
        for word in words(rest):
            term, is_negative = _SENSE_OF.get(stem_of(word), (word, False))
            if (prefixed := _NEGATIVE_PREFIX.fullmatch(word)) and prefixed[1] in vocabulary:
                term, is_negative = _SENSE_OF.get(stem_of(prefixed[1]), (prefixed[1], False))
                is_negative = not is_negative
            negations += is_negative
            terms.append(term)
        for term in [term for term in terms if is_content(term)] or terms:
            senses[stem_of(term)].add(negations % 2 == 1)
        denials += bool(terms) and negations % 2
    return senses, denials


def _relapses(expected: str, actual: str, failed: str, question: str) -> list[str]:
    """What the answer keeps of the one that was corrected. This needs no list of words."""
    right, wrong = _figures(expected), _figures(failed, "one")
    if right - wrong and (stale := (wrong - right - _figures(question)) & _figures(actual)):
        return [f"it still has {figure}, which was corrected" for figure in sorted(stale)]
    wanted, old, said = map(content_stems, (expected, failed, actual))
    if len(said ^ old) < len(said ^ wanted):
        return ["it is closer to the answer that failed than to its correction"]
    return []
