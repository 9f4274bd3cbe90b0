"""A value that a later turn gives away goes from the turns that are already stored."""

import json
import re
from unittest.mock import Mock

import pytest
from sqlalchemy import select

from monitor.errors import UnavailableError
from monitor.formats.records import read_records
from monitor.ratings.service import BatchPlan, RatingService
from monitor.results import revealed
from monitor.store import causes, erasure, results, rewriting, search, search_merging, text_sizes
from monitor.store.search_lookup import Lookup
from monitor.store.sql import metadata
from tests.support.conversations import CORRECTED, call, talk
from tests.support.session_traffic import SessionTraffic

PRIVATE = re.compile("zofia|kowalczyk|camden|4155550132", re.IGNORECASE)
FILLER = " We open in the morning." * 20
NOT_FOUND = {"name": "find", "args": {}, "error": "No booking for Zofia Kowalczyk"}
CUSTOMER = {"name": "Zofia Kowalczyk", "street": "88 Camden Row", "phone": "4155550132"}
TURNS = (
    ("Book it for Zofia Kowalczyk,\n88 Camden Row", "Done, I have booked it.", [NOT_FOUND]),
    ("Or try 4155550132", f"Is that for\nZofia?{FILLER}"),
    ("Yes", "One moment."),
    ("Well?", "I found the record.", [call("get_customer", CUSTOMER)]),
)


def leaking_tables(store):
    with store.read() as conn:
        return {
            name
            for name, table in metadata.tables.items()
            if PRIVATE.search(str(list(map(tuple, conn.execute(select(table))))))
        }


def stored(store, key):
    with store.read() as conn:
        return results.get(conn, "bot", key).result.interaction


def found(store, words):
    with store.read() as conn:
        lookup = Lookup(conn, words.split())
        seqs = [seq for some in lookup.matches(lookup.spans).values() for seq in some]
        return [turn.result.id for turn in search.load(conn, seqs)]


def read_runs(traffic, turns):
    lines = "\n".join(json.dumps({"timestamp": "2026-01-01T00:00:00Z"} | one) for one in turns)
    return [run.interaction for run in read_records(lines.encode(), traffic.config.records)]


def redact_ahead(traffic, turns):
    """As the queue of large runs does. Returns what then stores them."""
    runs = read_runs(traffic, turns)
    redacted = traffic.recorder.redact_ahead(runs)
    return lambda: traffic.recorder.record(traffic.config.evaluator().evaluate_many(runs), redacted)


@pytest.mark.parametrize("is_ahead", [False, True])
@pytest.mark.parametrize("chars_at_once", [text_sizes.MAX_CHARS, 10_000, 10])
def test_every_copy_loses_the_values_and_keeps_the_rest(
    chars_at_once, is_ahead, store, monkeypatch
):
    monkeypatch.setattr(text_sizes, "MAX_CHARS", chars_at_once)
    traffic, turns = SessionTraffic(store), talk("s", *TURNS)
    traffic.send([turns[0] | {"error": "Timed out on Zofia Kowalczyk"}, *turns[1:3]])
    traffic.wait()
    ratings = RatingService(traffic.config, store, traffic.config.redactor)
    ratings.create_batch(BatchPlan(strategy="uniform", size=3))
    with store.write() as conn:
        search_merging.merge(conn, lambda seqs: [])
    copies = {"texts", "passages", "postings", "cases", "case_members", "causes", "rating_items"}
    assert leaking_tables(store) >= copies

    if is_ahead:
        record = redact_ahead(traffic, [turns[3] | {"history": []}])
        assert leaking_tables(store) == set()
        record()
    else:
        traffic.send([turns[3] | {"history": []}])

    assert leaking_tables(store) == set()
    customer = stored(store, "s-4").tool_calls[0].result
    assert stored(store, "s-1").input == "Book it for {name},\n{street}".format(**customer)
    assert stored(store, "s-3").history[3].content.endswith(FILLER)
    assert found(store, "book") == ["s-1"]
    with store.read() as conn:
        listed = causes.listing(conn, causes.Among(), 9)
    assert {(cause.count, cause.cases["pending"]) for cause in listed} == {(1, 1)}
    erasure.forget(store, "s", None)
    with store.read() as conn:
        assert causes.listing(conn, causes.Among(), 9) == []


def test_turns_of_one_batch_and_text_that_is_only_held(store):
    traffic = SessionTraffic(store, privacy={"passing_texts_per_minute": 1})
    traffic.send(turn for n in range(3) for turn in talk(f"s{n}", *TURNS, history=False))
    assert leaking_tables(store) == set()


def test_a_batch_that_is_tried_again_still_reveals_its_values(store, monkeypatch):
    traffic, turns = SessionTraffic(store), talk("s", *TURNS)
    traffic.send(turns[:3])
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(results, "insert", Mock(side_effect=UnavailableError("down")))
        traffic.send(turns[3:])
    traffic.send(turns[3:])
    assert leaking_tables(store) == set()


@pytest.mark.parametrize("large, small", [(0, 3), (3, 0)])
def test_a_large_turn_that_was_overtaken_while_it_was_redacted(store, large, small):
    traffic, turns = SessionTraffic(store), talk("s", *TURNS, history=False)
    record = redact_ahead(traffic, [turns[large]])
    (SessionTraffic(store) if large else traffic).send([turns[small]])
    assert bool(leaking_tables(store)) == bool(large)
    record()
    assert leaking_tables(store) == set()


def test_turns_that_are_redacted_ahead_together(store):
    redact_ahead(SessionTraffic(store), talk("s", *TURNS, history=False))()
    assert leaking_tables(store) == set()


def test_a_comment_that_comes_between_redacting_a_turn_and_storing_it(store):
    traffic, turns = SessionTraffic(store), talk("s", *UNNAMED, history=False)
    traffic.send(turns[:1])
    record = redact_ahead(traffic, turns[1:2])
    SessionTraffic(store).rate({"id": "s-1"} | COMMENT)
    assert leaking_tables(store)
    record()
    assert leaking_tables(store) == set()


def test_storing_a_turn_that_was_redacted_ahead_reads_no_earlier_text(store, monkeypatch):
    traffic, turns = SessionTraffic(store), talk("s", *TURNS, history=False)
    traffic.send(turns[:3])
    record = redact_ahead(traffic, turns[3:])
    monkeypatch.setattr(rewriting, "texts_of", texts_of := Mock(return_value=[]))
    record()
    assert texts_of.call_args.args[1] == {}


def test_values_are_new_again_if_redacting_ahead_raises(store, monkeypatch):
    traffic, turns = SessionTraffic(store), talk("s", *TURNS, history=False)
    traffic.send(turns[:3])
    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr(rewriting, "reindex", Mock(side_effect=KeyError))
        redact_ahead(traffic, turns[3:])
    traffic.send(turns[3:])
    assert leaking_tables(store) == set()


def before_next_call(monkeypatch, owner, name, interruption):
    """Stands for another thread or replica that acts at just that moment."""
    function = getattr(owner, name)

    def interrupted(*arguments):
        monkeypatch.setattr(owner, name, function)
        interruption()
        return function(*arguments)

    monkeypatch.setattr(owner, name, interrupted)


OTHER_CUSTOMER = ("Hm", "Found.", [call("get_customer", {"name": "Bartholomew Wexford"})])


@pytest.mark.parametrize(
    "moment", [(rewriting, "turns_with"), (revealed, "_PreparedRewriter")], ids=["search", "save"]
)
def test_turns_that_are_rewritten_for_another_value_meanwhile(store, moment, monkeypatch):
    traffic, first = SessionTraffic(store), (f"For Zofia Kowalczyk, Wexford.{FILLER * 2}", "Yes.")
    traffic.send(talk("s", first, ("Yes", "Sure."), ("Go", "Okay."), ("On", "Fine.")))
    large, short = talk("s", TURNS[3], OTHER_CUSTOMER, history=False)
    before_next_call(monkeypatch, *moment, lambda: traffic.send([short | {"id": "short"}]))
    redact_ahead(traffic, [large | {"id": "large"}])
    assert leaking_tables(store) == set()
    assert "Wexford" not in str(stored(store, "s-4"))


def test_a_session_that_is_being_scored_makes_no_case_of_its_stale_text(store, monkeypatch):
    first = ("Can Zofia Kowalczyk return the lamp?", "We open in the morning.")
    traffic, turns = (
        SessionTraffic(store),
        talk("s", first, *CORRECTED[1:], TURNS[3], history=False),
    )
    traffic.send(turns[:3])
    waiting = []
    before_next_call(
        monkeypatch,
        traffic.scorer,
        "_scores",
        lambda: waiting.append(redact_ahead(traffic, turns[3:])),
    )
    traffic.wait()
    waiting[0]()
    assert leaking_tables(store) == set()


def test_a_turn_that_is_clear_of_one_turns_values_still_loses_those_of_another(store):
    traffic, turns = SessionTraffic(store), talk("s", *TURNS, OTHER_CUSTOMER, history=False)
    traffic.send(turns[:3])
    runs = read_runs(traffic, turns[:2:-1])
    redacted = traffic.recorder.redact_ahead(runs[:1])
    traffic.recorder.record(traffic.config.evaluator().evaluate_many(runs), redacted)
    assert leaking_tables(store) == set()


def test_nothing_is_rewritten_for_a_value_that_only_another_session_holds(store, monkeypatch):
    traffic = SessionTraffic(store)
    traffic.send([*talk("other", *TURNS[:2]), *talk("s", TURNS[2])])
    monkeypatch.setattr(rewriting, "rewrite_turns", Mock(side_effect=AssertionError))
    traffic.send(talk("s", *TURNS[2:])[1:])
    assert stored(store, "other-1").input == TURNS[0][0]


UNNAMED = (("Where is my order?", "One moment."), TURNS[3], ("Thank you", "Goodbye."))
COMMENT = {"score": 0, "comment": "Zofia Kowalczyk waited an hour"}


@pytest.mark.parametrize("rated", [{"session_id": "s"}, {"id": "s-1"}])
@pytest.mark.parametrize("name", ["feedback", "resolved"])
@pytest.mark.parametrize("waits", [False, True])
def test_a_name_that_only_a_comment_holds(store, rated, name, waits):
    traffic, turns = SessionTraffic(store), talk("s", *UNNAMED)
    if waits:
        traffic.rate(rated | COMMENT | {"name": name})
    traffic.send(turns[:1])
    if not waits:
        traffic.rate(rated | COMMENT | {"name": name})
    assert leaking_tables(store)

    traffic.send(turns[1:2])

    assert leaking_tables(store) == set()
    customer = stored(store, "s-2").tool_calls[0].result["name"]
    with store.read() as conn:
        scores = traffic.session("s").scores | results.get(conn, "bot", "s-1").result.scores
    assert list(scores[name].evidence) == [f"{customer} waited an hour"]


@pytest.mark.parametrize("rated", ["s-1", "s-3"], ids=["stored", "waiting"])
def test_a_comment_loses_what_another_replica_saw_in_another_turn(store, rated):
    turns = talk("s", *UNNAMED, history=False)
    SessionTraffic(store).send(turns[:2])
    other = SessionTraffic(store)
    other.rate({"id": rated} | COMMENT)
    other.send(turns[2:])
    assert leaking_tables(store) == set()
