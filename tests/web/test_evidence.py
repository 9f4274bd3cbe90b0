"""Marking evidence in an answer."""

import random

from monitor.web.pages.evidence import marked
from scorers import Score


def marks(answer, **quotes):
    scores = {name: Score(0, evidence=evidence, passed=False) for name, evidence in quotes.items()}
    return [(piece.text, piece.dimensions) for piece in marked(answer, scores)]


def test_a_number_is_not_marked_inside_another():
    assert marks("In 2025, 5 days", a=["5"]) == [("In 2025, ", []), ("5", ["a"]), (" days", [])]
    assert marks("共30天", a=["30"])[1] == ("30", ["a"])


def test_overlaps_join_and_other_evidence_is_left_alone():
    found = marks("one two three", a=["one two"], b=["two three", "a tool's error", " ", ""])
    assert found == [("", []), ("one two three", ["a", "b"]), ("", [])]


def test_the_pieces_are_always_the_whole_answer():
    rng = random.Random(3)
    for _ in range(500):
        answer, *quotes = ("".join(rng.choices("ab ", k=size)) for size in (30, 2, 3, 5))
        found = marks(answer, a=quotes[:2], b=quotes[2:])
        assert "".join(text for text, _ in found) == answer
        for quote in filter(str.strip, quotes):
            assert (quote in answer) == any(quote in text for text, names in found if names)
