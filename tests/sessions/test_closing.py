import json
import time

from sqlalchemy import func, select, update

from monitor.config.sections import RetentionConfig
from monitor.errors import AmbiguousError
from monitor.store import erasure, retention, session_turns
from monitor.store.cases import cases
from monitor.store.results import held_texts, texts
from tests.support.conversations import CORRECTED, SMOOTH, talk
from tests.support.interactions import good
from tests.support.session_traffic import SessionTraffic

COMPLAINT = ("No, that's wrong.", "I am sorry about that.")


def case_questions(store):
    with store.read() as conn:
        return [json.loads(row)["input"] for row in conn.scalars(select(cases.c.interaction))]


def held(store):
    with store.read() as conn:
        return len(conn.execute(select(held_texts)).all())


def test_a_quiet_session_is_scored_once_by_whichever_replica_is_up(store):
    first = SessionTraffic(store)
    first.send(talk("s", *CORRECTED))
    first.wait(60)
    assert (first.session("s").turns, first.session("s").scores) == (3, {})

    second = SessionTraffic(store)
    second.now += 700
    assert second.scorer.claim()  # and it is killed
    first.wait()
    second.wait()

    assert first.session("s").failed_dimensions == ["user_correction"]
    assert first.sums("user_correction").outcomes == (0, 1, 0, 0)
    assert first.exported("user_correction") + second.exported("user_correction") == 1
    assert case_questions(store) == ["Can I return the lamp?"]


def test_a_session_that_resumes_is_scored_again_and_counts_once(store):
    traffic, turns = SessionTraffic(store), talk("s", *SMOOTH[:2], COMPLAINT, version="1")
    traffic.send(turns[:2])
    traffic.wait()
    assert traffic.sums("user_correction").outcomes == (1, 0, 0, 0)
    traffic.send([*turns[:2], turns[2] | {"version": "2"}])
    assert traffic.session("s").closes_at is not None
    traffic.wait()
    assert traffic.sums("user_correction").outcomes == (0, 1, 0, 0)
    assert traffic.sums("user_correction", version="2").scored == 1
    assert (traffic.exported("user_correction"), traffic.session("s").turns) == (1, 3)


def test_a_session_that_cannot_be_read_is_an_error_and_holds_up_no_other(store):
    traffic = SessionTraffic(store)
    traffic.send([*talk("damaged", SMOOTH[0]), *talk("fine", *SMOOTH)])
    with store.write() as conn:
        first = select(func.min(texts.c.seq)).scalar_subquery()
        conn.execute(update(texts).where(texts.c.seq == first).values(interaction="{"))
    traffic.wait()
    assert traffic.sums("user_correction").outcomes == (1, 0, 0, 1)


def test_text_outside_the_sample_is_held_until_the_end_and_kept_if_the_session_failed(store):
    traffic = SessionTraffic(store, privacy={"passing_texts_per_minute": 1})
    traffic.send(good(f"filler-{number}") for number in range(5))
    traffic.send([*talk("fine", *SMOOTH, history=False), *talk("bad", *CORRECTED, history=False)])
    assert held(store) == 6
    traffic.wait()
    assert (held(store), traffic.sums("user_correction").outcomes) == (0, (1, 1, 0, 0))
    with store.read() as conn:
        for name, is_kept in (("fine", False), ("bad", True)):
            assert {t.text_kept for t in session_turns.latest(conn, "bot", name)} == {is_kept}


def test_without_passing_text_nothing_is_held_and_no_success_is_claimed(store):
    traffic = SessionTraffic(store, privacy={"passing_texts_per_minute": 0})
    traffic.send(talk("s", *CORRECTED))
    assert held(store) == 0
    traffic.wait()
    assert "not kept" in traffic.session("s").scores["user_correction"].reasoning
    assert traffic.sums("user_correction").outcomes == (0, 0, 1, 0)


def test_outcomes_count_at_once_early_or_late_and_the_last_one_stands(store):
    traffic = SessionTraffic(store)
    early = [{"session_id": "s", "name": name, "score": 0} for name in ("resolved", "paid")]
    assert traffic.rate(*early, {"id": "s-1", "name": "clicked", "score": 0}) == [None] * 3
    traffic.send(talk("s", *SMOOTH))
    assert set(traffic.session("s").failed_dimensions) == {"resolved", "paid", "clicked"}
    assert traffic.exported("resolved") == 1

    changed = [{"session_id": "s", "name": name, "score": 1} for name in ("resolved", "paid")]
    of_turn = {"id": "s-1", "session_id": "s", "name": "clicked", "score": 1}
    assert traffic.rate(*changed, of_turn) == ["s", "s", "s-1"]
    traffic.wait()
    assert traffic.session("s").failed_dimensions == []
    for name in ("resolved", "clicked"):
        assert (traffic.sums(name).outcomes, traffic.sums(name).total) == ((1, 0, 0, 0), 1)
        assert traffic.exported(name) == 1


def test_an_outcome_makes_no_case_of_a_goodbye(store):
    traffic = SessionTraffic(store)
    traffic.send(talk("s", *SMOOTH))
    bad = {"name": "resolved", "score": 0}
    traffic.rate(bad | {"session_id": "s"}, bad | {"id": "s-3"})
    assert case_questions(store) == []
    traffic.rate(bad | {"id": "s-2"})
    assert case_questions(store) == ["And on holidays?"]


def test_names_are_capped_and_no_scorers_and_a_shared_id_needs_its_agent(store):
    traffic = SessionTraffic(store)
    traffic.send([*talk("s", *SMOOTH), *talk("s", *SMOOTH, agent="other")])
    rating = {"session_id": "s", "score": 1, "agent": "bot"}
    outcomes = traffic.rate(*[rating | {"name": f"n{number}"} for number in range(21)])
    assert outcomes[:20] == ["s"] * 20 and "max_names" in str(outcomes[20])
    again = SessionTraffic(store).rate(*[rating | {"name": n} for n in ("n3", "feedback", "pii")])
    assert again[:2] == ["s", "s"] and "name of a scorer" in str(again[2])
    assert isinstance(traffic.rate({"session_id": "s", "score": 1})[0], AmbiguousError)


def test_erasure_and_expiry_remove_what_a_session_quotes(store, monkeypatch):
    traffic = SessionTraffic(store)
    traffic.send(turn for name in "abc" for turn in talk(name, *CORRECTED))
    traffic.wait()
    erasure.forget(store, "a", None)
    erasure.forget(store, None, "b-2")
    assert traffic.session("a") is None
    assert "not what I asked" not in repr(traffic.session("b"))
    assert "not what I asked" in repr(traffic.session("c"))

    start = time.time()
    for days, remains in ((15, True), (91, False)):
        monkeypatch.setattr(time, "time", lambda days=days: start + days * 86_400)
        list(retention.apply(store, RetentionConfig()))
        assert "not what I asked" not in repr(traffic.session("c"))
        assert (traffic.session("c") is not None) == remains
