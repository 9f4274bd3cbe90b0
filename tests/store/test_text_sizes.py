"""Long texts are read a few at a time, and nothing is left out in silence."""

import pytest

from monitor.results.sessions import load_in_batches
from monitor.store import samples, search, session_turns, text_sizes
from monitor.store.search import Filter
from tests.support.conversations import CORRECTED, SMOOTH, talk
from tests.support.interactions import good
from tests.support.session_traffic import SessionTraffic

LONG = {"instructions": "Be kind to everyone. " * 500}
"""It is stored once, but each turn that is read has a copy."""


@pytest.fixture(autouse=True)
def room_for_three_turns(monkeypatch):
    monkeypatch.setattr(text_sizes, "MAX_CHARS", 38_000)


def test_pages_end_early_and_together_hold_every_result(store):
    SessionTraffic(store).send(good(f"run{number}", **LONG) for number in range(8))
    with store.read() as conn:
        for pages in (samples.turns(conn, Filter()), samples.turns_with_text(conn, None, 100)):
            ids = [[one.result.id[-1] for one in page] for page in pages]
            assert ids == [["7", "6", "5"], ["4", "3", "2"], ["1", "0"]]


def test_a_result_that_is_too_long_by_itself_is_still_read(store, monkeypatch):
    monkeypatch.setattr(text_sizes, "MAX_CHARS", 10)
    SessionTraffic(store).send([good("only", **LONG)])
    with store.read() as conn:
        [found], following = search.newest(conn, Filter(), 50)
    assert (found.text_kept, following) == (True, None)


@pytest.mark.parametrize("kept_a_minute", [1, 1000])
def test_sessions_that_do_not_fit_together_are_each_scored_whole(kept_a_minute, store, monkeypatch):
    def load_and_count(conn, seqs, **options):
        loaded.append(len(seqs))
        return load(conn, seqs, **options)

    traffic = SessionTraffic(store, privacy={"passing_texts_per_minute": kept_a_minute})
    for name, exchanges in {"a": SMOOTH, "b": CORRECTED, "c": SMOOTH}.items():
        traffic.send(talk(name, *exchanges, history=False, **LONG))
    load, loaded = search.load, []
    monkeypatch.setattr(search, "load", load_and_count)
    traffic.wait()
    assert (traffic.sums("user_correction").outcomes, max(loaded)) == ((2, 1, 0, 0), 3)
    with store.read() as conn:
        again = load_in_batches(conn, list(map(traffic.session, "abc")))
        assert [len(each.turns) for _, each in again] == [3, 3, 3]
    assert max(loaded) == 3


def test_a_session_that_does_not_fit_may_fail_but_passes_only_if_its_history_is_whole(store):
    traffic = SessionTraffic(store)
    traffic.send(talk("early", *CORRECTED[:2], *SMOOTH, history=False, **LONG))
    traffic.send(talk("late", *SMOOTH[:2], *CORRECTED, history=False, **LONG))
    traffic.send(talk("told", *CORRECTED[:2], *SMOOTH, **LONG))
    traffic.wait()
    early, late, told = map(traffic.session, ("early", "late", "told"))
    assert (early.turns, early.scores["user_correction"].outcome) == (5, "skipped")
    assert late.failed_dimensions == told.failed_dimensions == ["user_correction"]
    with store.read() as conn:
        shown = session_turns.page(conn, "bot", "early", 4, 0)
    assert [(one.result.id[-1], one.text_kept) for one in shown] == [(n, True) for n in "1234"]
