"""End users' ratings."""

import json

import pytest

from monitor.errors import InputError
from monitor.formats.feedback import read_feedback
from monitor.store import deferred
from monitor.store.deferred import Job
from tests.support.interactions import CARD, agent_span, good, hex_id, spans
from tests.support.placeholders import unnumbered


def rate(service, **fields):
    return service.http.post("/v1/feedback", json=fields)


@pytest.mark.parametrize(
    ("fields", "score"),
    [
        *[({"score": given}, 0) for given in (0, 0.0, False, "0", "false", "down")],
        *[({"rating": given}, 1) for given in (5, "5", "up", "Thumbs-Up", "👍", True)],
        ({"score": 1}, 1),
        ({"rating": 1}, 0),
        ({"Stars": 4, "score": None, "user": "ann"}, 0.75),
        ({"value": 0.25, "rating": 2}, 0.25),
    ],
)
def test_spellings(fields, score):
    for name in ("trace_id", "traceId", "id", "interaction_id"):
        assert read_feedback(json.dumps({name: "a"} | fields).encode()) == (
            "a",
            score,
            "",
            None,
            "feedback",
            False,
        )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "JSON object"),
        ("[" * 5000, "JSON object"),
        ('{"score": 1}', "trace_id or id"),
        ('{"id": ["a"], "score": 1}', "trace_id or id"),
        ('{"id": "a", "comment": "Bad."}', "give a score"),
        *[(f'{{"id": "a", "score": {x}}}', "0 to 1") for x in (4, -1, "NaN", '"nan"', [], 10**400)],
        ('{"id": "a", "rating": 0}', "1 to 5"),
        ('{"id": "a", "score": 1, "rating": "down"}', "disagree"),
        ('{"id": "a", "score": 1, "comment": 5}', "comment"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_rating_names_its_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        read_feedback(body.encode())


def test_a_rating_is_a_dimension_that_counts_once(serve, store_config):
    service = serve(store_config | {"feedback": {"weight": 0}})
    service.send(good("a"))
    service.wait_scored(1)
    for _ in range(2):
        answer = rate(service, id="a", rating="down", comment=f"Wrong! \0 My card is {CARD}.")
        assert (answer.status_code, answer.json()["id"]) == (200, "a")
    result = service.result("a")
    assert (result["failed_dimensions"], result["overall"]) == (["feedback"], 1)
    [comment] = result["scores"]["feedback"]["evidence"]
    assert unnumbered(comment) == "Wrong! \ufffd My card is <CARD>."
    assert [(case["failed_dimensions"], case["count"]) for case in service.cases()] == [
        (["feedback"], 1)
    ]
    rate(service, id="a", rating="up")
    assert service.result("a")["passed"]
    assert service.metric("evaluations_total", dimension="feedback") == 1
    assert rate(service, id="a", score=7).status_code == 400
    assert rate(service, id="a", score=1, comment="x" * 70_000).status_code == 413


def test_an_early_rating_waits_for_its_trace_through_a_kill(serve, store_config):
    service = serve(store_config | {"feedback": {"max_early": 2}})
    for score in (1, 0):
        assert rate(service, trace_id=hex_id(0xAB).upper(), score=score).status_code == 202
    assert rate(service, id="ann@mail.org", score=0.75).status_code == 202
    assert rate(service, id="one too many", score=0).status_code == 503
    service.kill()
    service.start().send_otlp(spans((0xAB, 1, None, agent_span("Open?", "We are open."))))
    service.send(good("ann@mail.org"))
    assert service.result(hex_id(0xAB))["failed_dimensions"] == ["feedback"]
    assert service.result("ann@mail.org")["scores"]["feedback"]["score"] == 0.75
    service.wait_metric("cases_total", 1, dimension="feedback")


def test_without_kept_text_only_an_early_rating_makes_a_case(serve):
    service = serve({"privacy": {"passing_texts_per_minute": 0}})
    rate(service, id="early", score=0)
    service.send(good("early"), good("late", input="Where are you?"))
    service.wait_scored(2)
    assert rate(service, id="late", score=0, comment="No.").status_code == 200
    assert service.result("late")["failed_dimensions"] == ["feedback"]
    assert service.metric("evaluations_total", dimension="feedback", outcome="failed") == 2
    assert service.metric("cases_total") == 1


def test_early_ratings_expire_and_can_be_forgotten(store):
    with store.write() as conn:
        for key, received_at in [("old", 0), ("erased", 90_000), ("kept", 90_000)]:
            deferred.add(conn, "feedback", [Job("", key)], received_at)
        assert (deferred.expire(conn, 90_000), deferred.forget(conn, ["erased"])) == (1, 1)
        assert deferred.with_keys(conn, "feedback", ["old", "erased", "kept"]) == [Job("", "kept")]
