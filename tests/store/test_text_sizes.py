"""Long texts are read a few at a time, and nothing is left out in silence."""

import csv
import io
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from monitor.cases import review
from monitor.cases.exported import ExportedCases
from monitor.config import load_config
from monitor.errors import ConflictError, InputError
from monitor.results.sessions import load_in_batches
from monitor.store import (
    erasure,
    rejected_cases,
    results,
    rewriting,
    samples,
    search,
    session_turns,
    text_sizes,
)
from monitor.store.cases import cases, get
from monitor.store.decisions import Signature
from monitor.store.search import Filter
from tests.support.conversations import CORRECTED, SMOOTH, call, talk
from tests.support.interactions import good
from tests.support.service import json_lines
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


def with_long_results(turns):
    return [
        turn | {"tool_calls": [call("look", f"Fact {number}. " * 1200)]}
        for number, turn in enumerate(turns)
    ]


def case_ids(store):
    with store.read() as conn:
        return list(conn.scalars(select(cases.c.result_id)))


def test_what_the_turns_repeat_counts_once(store):
    traffic = SessionTraffic(store)
    traffic.send(talk("s", *CORRECTED[:2], *SMOOTH, **LONG))
    traffic.wait()
    assert case_ids(store) == ["s-1"]
    with store.read() as conn:
        runs = [turn.result.interaction for turn in session_turns.latest(conn, "bot", "s")]
    assert [len(run.history) for run in runs] == [0, 2, 4, 6, 8]
    assert runs[0].instructions is runs[4].instructions
    assert runs[1].history[0] is runs[4].history[0]


def test_a_session_that_does_not_fit_claims_no_success_and_blames_no_other_turn(store):
    traffic = SessionTraffic(store)
    traffic.send(with_long_results(talk("early", *CORRECTED[:2], *SMOOTH, history=False)))
    traffic.send(with_long_results(talk("late", *SMOOTH[:2], *CORRECTED, history=False)))
    traffic.send(with_long_results(talk("told", *CORRECTED[:2], *SMOOTH)))
    traffic.wait()
    early, late, told = map(traffic.session, ("early", "late", "told"))
    assert (early.turns, early.scores["user_correction"].outcome) == (5, "skipped")
    assert late.failed_dimensions == told.failed_dimensions == ["user_correction"]
    assert case_ids(store) == ["late-3"]
    with store.read() as conn:
        pages = [session_turns.page(conn, "bot", "early", 50, offset) for offset in (0, 3)]
    assert ["".join(one.result.id[-1] for one in page) for page in pages] == ["123", "45"]
    assert erasure.forget(store, "late", None)[:2] == (5, 1)


@pytest.mark.parametrize("rated", [{"session_id": "s"}, {"id": "s-6"}, {"id": "s-7"}])
def test_comments_lose_a_value_from_a_turn_that_does_not_fit(rated, store):
    found = ("Hello", "Hello.", [call("get_customer", {"name": "Zofia Kowalczyk"})])
    first, *rest = talk("s", found, *SMOOTH, *SMOOTH, history=False)
    *sent, last = with_long_results(rest)
    SessionTraffic(store).send([first, *sent])
    other, names = SessionTraffic(store), ("feedback", "resolved")
    other.rate(*(rated | {"name": name, "score": 0, "comment": "Kowalczyk here"} for name in names))
    other.send([last])
    with store.read() as conn:
        turns = session_turns.latest(conn, "bot", "s")
    scores = other.session("s").scores | turns[5].result.scores | turns[6].result.scores
    assert all(re.fullmatch(r"<NAME_\d+> here", *scores[name].evidence) for name in names)


def test_pages_of_long_cases_tasks_and_ratings_end_early_and_together_hold_them_all(serve):
    service, report = serve(), call("get_report", "line " * 700_000)
    animals = ["wombats", "herons", "geckos", "otters", "lemurs", "newts", "voles"]
    for animal in animals:
        service.send(good(animal, input=f"Any {animal}?", output="", tool_calls=[report]))
    service.wait_scored(len(animals))
    batch = service.http.post("/api/batches", json={"strategy": "uniform"}).json()["id"]
    rating = {"rater": "a", "scores": {"helpfulness": 5, "accuracy": 5}}
    while task := service.http.post(f"/api/batches/{batch}/claim", json={"rater": "a"}).json()[
        "task"
    ]:
        service.http.post(f"/api/tasks/{task['id']}/submit", json=rating).raise_for_status()
    for path in ("/api/cases", f"/api/batches/{batch}/tasks", "/api/ratings"):
        first = service.http.get(path).json()
        rest = service.http.get(path, params={"cursor": first["next"]}).json()
        assert (len(first["items"]), rest["next"]) == (5, None)
        found = [one["interaction"]["id"] for one in first["items"] + rest["items"]]
        assert sorted(found) == sorted(animals)
    for path in ("/cases?status=pending", f"/ratings/{batch}"):
        assert "cursor=5" in service.http.get(path).text

    lines = json_lines(service.http.get("/api/ratings.jsonl").text)
    sheet = service.http.get("/api/ratings.csv").content.decode("utf-8-sig")
    asked = [row["input"] for row in csv.DictReader(io.StringIO(sheet))]
    assert asked == [one["interaction"]["input"] for one in lines]
    assert sorted(asked) == sorted(f"Any {animal}?" for animal in animals)
    ids = [case["id"] for case in service.cases()]
    accepted = service.http.patch("/api/cases", json={"ids": ids, "status": "accepted"})
    assert accepted.json() == {"changed": ids, "held": []}
    downloaded, file = (
        service.http.get("/api/cases.test.json").text,
        service.folder / "cases.test.json",
    )
    assert sorted(case["eval_id"] for case in json.loads(downloaded)["eval_cases"]) == sorted(ids)
    for _ in ("a new file", "one that is brought up to date"):
        service.cli("cases", "export", "--out", file)
        assert file.read_text("utf-8") == downloaded


def failures(store):
    questions = [f"Any {word}?" for word in ["wombats", "herons", "geckos", "otters"]]
    SessionTraffic(store).send(
        good(f"run{n}", input=q, output="", **LONG) for n, q in enumerate(questions)
    )
    with store.read() as conn:
        return list(conn.scalars(select(cases.c.id)))


def test_an_export_holds_no_connection_and_leaves_out_what_goes_meanwhile(store):
    chosen = ExportedCases(store, failures(store))
    exported = iter(chosen)
    first = next(exported)
    assert store.engine.pool.checkedout() == 0
    with store.read() as conn:
        erased = get(conn, chosen.ids[1])
    erasure.forget(store, None, erased.interaction.id)
    review.decide_in_bulk(store, load_config(None), chosen.ids[2:3], "rejected", Signature("a"))
    assert [first.id, *(case.id for case in exported)] == [chosen.ids[0], chosen.ids[3]]


def test_a_comment_loses_a_value_that_was_shown_while_its_session_was_read(store, monkeypatch):
    found = ("Hello", "Hello.", [call("get_customer", {"name": "Zofia Kowalczyk"})])
    first, second = talk("s", SMOOTH[0], found, history=False)
    sender, other = SessionTraffic(store), SessionTraffic(store)
    sender.send([first])
    transaction = other.recorder.transaction

    def after_another_turn():
        sender.send([second])
        return transaction()

    monkeypatch.setattr(other.recorder, "transaction", after_another_turn)
    other.rate({"session_id": "s", "score": 0, "comment": "Kowalczyk here"})
    assert re.fullmatch(r"<NAME_\d+> here", *other.session("s").scores["feedback"].evidence)


def test_others_write_while_a_session_is_read_for_a_comment(store, monkeypatch):
    traffic, texts_of, writes = SessionTraffic(store), rewriting.texts_of, []
    traffic.send(talk("s", *SMOOTH))

    def write_and_read(conn, turns):
        if turns:
            writes.append(thread.submit(traffic.send, [good("other")]))
            writes[-1].result(10)
        return texts_of(conn, turns)

    monkeypatch.setattr(rewriting, "texts_of", write_and_read)
    with ThreadPoolExecutor(1) as thread:
        traffic.rate({"session_id": "s", "score": 0, "comment": "Slow."})
    assert (len(writes), traffic.session("s").scores["feedback"].evidence) == (1, ["Slow."])


def test_the_same_comment_on_two_turns_loses_what_each_has_shown(store, monkeypatch):
    monkeypatch.setattr(session_turns, "MAX_TURNS", 2)
    found = ("Hello", "Hello.", [call("get_customer", {"name": "Zofia Kowalczyk"})])
    last = ("Write to a@example.org", "Sure.")
    SessionTraffic(store).send(talk("s", found, *SMOOTH[:2], last, history=False))
    other = SessionTraffic(store)
    other.rate(*({"id": key, "score": 0, "comment": "Kowalczyk here"} for key in ("s-4", "s-1")))
    with store.read() as conn:
        score = results.get(conn, "bot", "s-1").result.scores["feedback"]
    assert re.fullmatch(r"<NAME_\d+> here", *score.evidence)


def test_a_bulk_decision_that_is_refused_changes_no_case(store):
    ids, config, by = failures(store), load_config(None), Signature("a")

    def statuses():
        with store.read() as conn:
            return set(conn.scalars(select(cases.c.status)))

    with store.read() as conn:
        first = get(conn, ids[0]).interaction.id
    SessionTraffic(store).rate({"id": first, "score": 0})
    with pytest.raises(InputError, match="'feedback' cannot be allowed"):
        review.decide_in_bulk(store, config, ids, "accepted", by, allow=["feedback"])
    assert statuses() == {"pending"}

    review.decide_in_bulk(store, config, ids[-1:], "rejected", by)
    with store.write() as conn:
        rejected_cases.expire_text(conn, time.time() + 1)
    review.decide_in_bulk(store, config, ids, "rejected", by)
    for status in ("pending", "accepted"):
        with pytest.raises(ConflictError, match=f"{ids[-1]} was rejected, and its conversation"):
            review.decide_in_bulk(store, config, ids, status, by)
    assert statuses() == {"rejected"}
