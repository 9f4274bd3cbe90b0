"""An expected answer is checked for its figures, names and sense, beyond its wording."""

import pytest

from tests.regression.sets import exported, faults, harvested, run_one

TAIL = " Please keep the receipt and the original packaging, since the courier will ask for both."
CHANGED = [
    ("Returns are accepted within 30 days.", "Returns are accepted within 90 days."),
    ("Returns are accepted within 30 days.", "Returns are accepted within 30 weeks."),
    ("Returns are accepted within thirty days.", "Returns are accepted within ninety days."),
    ("The fee is $12.50.", "The fee is €12.50."),
    ("The balance is -20 euros.", "The balance is 20 euros."),
    ("Your refund was approved.", "Your refund was not approved."),
    ("Your refund wasn't approved.", "Your refund was approved."),
    ("Your refund was approved.", "Your refund was denied."),
    ("The item is available.", "The item is unavailable."),
    ("Bags are free, but seats are not.", "Bags are not free, but seats are."),
    ("Cancel before the flight.", "Cancel after the flight."),
    ("It ships on Friday.", "It ships on Monday."),
    ("Alice is your contact.", "Bob is your contact."),
    ("It flies from Paris to Rome.", "It flies from Rome to Paris."),
    ("Die Erstattung wurde genehmigt.", "Die Erstattung wurde nicht genehmigt."),
    ("退款已经批准。", "退款没有批准。"),
]
KEPT = [
    ("The fee is $1,200.00.", "The fee is 1200 dollars."),
    ("It takes five days.", "It takes 5 days."),
    ("Your refund was denied.", "Your refund was not approved."),
    ("The item is not available.", "The item is unavailable."),
    ("You cannot return it.", "A return is not possible."),
    ("Your refund was approved.", "Sure! Your refund was approved. Don't hesitate to ask."),
    ("We fly to Paris and Rome.", "We fly to Rome and Paris."),
    ("It ships on Friday.", "Your parcel ships on friday."),
]


def verdict(expected, answer, **recorded):
    failed = harvested(["feedback"], correction=expected + TAIL, input="And?", **recorded)
    return faults(run_one(exported(failed), answer + TAIL, criteria={"response_match_score": 0.6}))


@pytest.mark.parametrize(("expected", "answer"), CHANGED)
def test_a_changed_figure_name_or_sense_fails(expected, answer):
    assert "correction" in verdict(expected, answer)


@pytest.mark.parametrize(("expected", "answer"), KEPT)
def test_a_rewording_passes(expected, answer):
    assert "correction" not in verdict(expected, answer)


def test_whatever_was_corrected_must_not_come_back():
    old, new = "Use the blue cable for 90 minutes.", "Use the green cable for 90 minutes."
    assert list(verdict(new, old, output=old + TAIL)) == ["correction"]
    assert not verdict(new, new, output=old + TAIL)
    hedged = "Use the blue cable for 30 or 90 minutes."
    assert "correction" in verdict(old.replace("90", "30"), hedged, output=old + TAIL)


def test_a_written_case_is_checked_so_unless_it_has_criteria_of_its_own():
    expected, answer = (text + TAIL for text in CHANGED[0])
    cases = [{"input": "Returns?", "expected_output": expected}]
    assert list(faults(run_one(cases, answer))) == ["correction"]
    assert run_one(cases, answer, criteria={"response_match_score": 0.8}).passed
