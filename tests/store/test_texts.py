"""Which texts are kept, how what they repeat is stored once, and how all of it expires."""

import random
import time

import pytest
from msgspec.structs import replace
from sqlalchemy import func, select

from monitor.config import load_config
from monitor.config.sections import RetentionConfig
from monitor.errors import ConflictError
from monitor.results.text_sampling import TextSampler
from monitor.store import cases, deferred, erasure, passages, results, retention
from scorers import Message, ToolCall
from tests.faults.ledger import dump, opened
from tests.support.interactions import distinct_questions, good, unanswered
from tests.support.stored import entry, put

DEFAULT_ALLOWANCE = load_config().privacy.passing_texts_per_minute
INSTANT = 1e-9


def conversation(rng, session_id, turns):
    history = []
    for number in range(turns):
        question = f"{session_id} asks {number} " + "é\0\n],[" * rng.randrange(60)
        documents = rng.choices(["Opening hours. " * 30, "Returns. " * 30, ""], k=rng.randrange(4))
        fields = {"instructions": "Be kind. " * 100, "context": documents, "history": [*history]}
        yield entry({}, session_id=session_id, input=question, **fields)
        calls = [ToolCall("find", {"n": number}, {"found": [1, None]})]
        history += [Message("user", question), Message("assistant", "Here.", calls)]


def passage_bodies(store):
    with store.read() as conn:
        return conn.scalars(select(passages.passages.c.body)).all()


def test_what_repeats_is_stored_once_read_back_whole_and_erased_with_its_last_use(store):
    rng = random.Random(1)
    turns = [turn for name in ("ann", "bob") for turn in conversation(rng, name, 15)]
    put(store, turns[:7])
    put(store, turns[7:])
    bodies = passage_bodies(store)
    assert [sum(word in body for body in bodies) for word in ("Be kind", "ann asks 0")] == [1, 1]

    erasure.forget(store, "ann", None)
    assert not any("ann asks" in body for body in passage_bodies(store))
    with store.read() as conn:
        for turn in turns[15:]:
            read = results.get(conn, "default", turn.result.id).result
            assert read.interaction == turn.result.interaction
    list(retention.apply(store, RetentionConfig(text_days=INSTANT)))
    assert passage_bodies(store) == []


def draws(per_minute, minutes, turns=1):
    sampler, total = TextSampler(DEFAULT_ALLOWANCE), per_minute * minutes
    return [
        sampler.draw(
            entry(
                {}, time=n * 60 / per_minute, id=f"i{n}", session_id=f"s{n // turns}"
            ).result.interaction
        )
        for n in range(total)
    ]


def test_twenty_a_second_are_all_kept_even_as_a_backlog():
    assert set(draws(20 * 60, minutes=5)) == {1}


@pytest.mark.parametrize("minutes", [1, 3])
def test_weights_make_up_for_what_is_left_out(minutes):
    chances = [chance for chance in draws(6000, minutes) if chance]
    assert len(chances) <= DEFAULT_ALLOWANCE * minutes
    assert sum(1 / chance for chance in chances) == pytest.approx(6000 * minutes, rel=0.1)


def test_a_session_is_kept_whole_or_not_at_all():
    chances = draws(6000, minutes=2, turns=7)
    sessions = [set(chances[start : start + 7]) for start in range(0, len(chances), 7)]
    assert {len(session) for session in sessions} == {1}
    assert 0.2 < sessions.count({None}) / len(sessions) < 0.8


def test_a_late_complaint_finds_its_conversation_by_default(serve):
    service = serve()
    questions = distinct_questions(1300)
    service.send(*(good(f"i{n}", input=question) for n, question in enumerate(questions)))
    service.wait_scored(1300)
    service.http.post("/v1/feedback", json={"id": "i1299", "score": 0, "comment": "Wrong."})
    [case] = service.cases()
    assert case["interaction"]["input"] == questions[-1]
    with opened(service) as store, store.read() as conn:
        assert conn.scalar(select(func.sum(1 / results.texts.c.chance))) == 1300


def test_a_comment_is_kept_without_the_text_and_expires_with_all_reasoning(serve, store_config):
    service = serve(store_config | {"privacy": {"passing_texts_per_minute": 0}})
    service.send(good("a", session_id="s"), unanswered("b", session_id="s"))
    service.wait_scored(2)

    def rate_and_read(**fields):
        service.http.post("/v1/feedback", json={"id": "a"} | fields).raise_for_status()
        return service.result("a")["scores"]["feedback"]["evidence"]

    def words_after_expiry():
        with opened(service) as store:
            list(retention.apply(store, RetentionConfig(text_days=INSTANT)))
        scores = [score for key in "ab" for score in service.result(key)["scores"].values()]
        return [words for s in scores for words in (s["reasoning"], s["evidence"]) if words]

    assert rate_and_read(score=0, comment="Wombats!") == ["Wombats!"]
    assert rate_and_read(score=0.25) == ["Wombats!"]
    assert rate_and_read(score=1, comment="Sorry.") == ["Wombats!", "Sorry."]
    reasoning = service.result("b")["scores"]["answered"]["reasoning"]
    assert words_after_expiry() == []
    assert rate_and_read(score=0, comment="Weeks later.") == ["Weeks later."]
    assert words_after_expiry() == []
    assert service.result("b")["failed_dimensions"] == ["answered"]
    assert reasoning not in service.http.get("/api/sessions").text


def test_a_comment_on_what_was_never_scored_can_be_read_until_text_expires(serve):
    service = serve({"feedback": {"max_early": 2}})
    for fields in ({"id": "a", "comment": "Wombats!"}, {"id": "a"}, {"id": "b"}):
        service.http.post("/v1/feedback", json={"score": 0} | fields)
    with opened(service) as store:
        with store.write() as conn:
            conn.execute(deferred.jobs.update().values(queued_at=time.time() - 2 * 86_400))
        list(retention.apply(store, RetentionConfig()))
        assert "Wombats!" in service.http.get("/api/interactions/a").json()["error"]
        for key in "cd":
            assert service.http.post("/v1/feedback", json={"id": key, "score": 0}).is_success
        list(retention.apply(store, RetentionConfig(text_days=1)))
    assert "Wombats!" not in service.http.get("/api/interactions/a").text


def test_a_rejected_case_loses_its_conversation_and_stays_rejected(serve, store_config):
    service = serve(store_config)
    service.result(service.send(unanswered("a", "Do wombats dig?"))[0])
    [case] = service.cases()
    service.cli("cases", "reject", case["id"])
    service.stop()
    with opened(service) as store:
        list(retention.apply(store, RetentionConfig(text_days=INSTANT)))
    assert b"wombat" not in dump(service).lower()

    service.start().result(
        service.send(unanswered("b", "Do wombats dig?", timestamp=time.time()))[0]
    )
    [same] = service.cases("--status", "all")
    assert (same["id"], same["status"], same["count"]) == (case["id"], "rejected", 2)
    assert service.http.get(f"/cases/{case['id']}").status_code == 200
    assert service.cli("cases", "accept", case["id"]).returncode == 2
    with opened(service) as store, store.write() as conn:
        reopened = replace(cases.get(conn, case["id"]), status="pending")
        with pytest.raises(ConflictError, match="expired"):
            cases.save_review(conn, reopened, time.time())
