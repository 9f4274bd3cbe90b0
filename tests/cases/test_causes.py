"""Failures are grouped by cause, and a cause is decided as a whole."""

import time
from itertools import count

import pytest
from sqlalchemy import delete

from benchmarks.real_runs import runs
from monitor.cases import causes as deciding
from monitor.cases.harvest import FailedInteraction, group_older_cases, harvest, make_case
from monitor.config import load_config
from monitor.config.sections import RetentionConfig
from monitor.errors import ConflictError, InputError
from monitor.failure_kinds import cause_of
from monitor.store import alerts, case_causes, cases, causes, erasure, retention
from monitor.store.causes import DAY, Among
from monitor.store.decisions import Signature
from monitor.store.results import Stored
from scorers import Evaluator, Interaction, ToolCall
from tests.support.stored import entry, put

CONFIG = load_config()
EVALUATOR = CONFIG.evaluator()
QUESTIONS = ("Send my invoice.", "What do I owe?", "Is the bill paid?")
_numbers = count()


def failing(question=QUESTIONS[0], error="502 Bad Gateway", tool="get_invoice", **fields):
    call = ToolCall(tool, {}, error=f"{error} for request {next(_numbers)}a7")
    fields = {"time": time.time(), "output": "Here you are.", "tool_calls": [call]} | fields
    return EVALUATOR.evaluate(entry({}, input=question, **fields).result.interaction)


def failure_of(result):
    failed = {name: result.scores[name] for name in result.failed_dimensions}
    return FailedInteraction(result.interaction, failed)


def record(store, *results):
    put(store, [Stored(result, True) for result in results])
    with store.write() as conn:
        harvest(conn, list(map(failure_of, results)), 100)
    return listed(store)


def listed(store):
    with store.read() as conn:
        return causes.listing(conn, Among(), 50)


def decide(store, cause, status, revision=None):
    return deciding.decide(store, CONFIG, cause.id, status, Signature("me", "Why."), revision)


def test_failures_are_counted_by_tool_and_error_without_ids(store):
    now = time.time()
    gateway, *others = record(
        store,
        *map(failing, QUESTIONS),
        failing(time=now - 3 * 3600),
        failing(error="timed out"),
        failing(tool="get_\0plan"),
        failing(agent="other"),
    )
    assert (gateway.tool, gateway.summary) == ("get_invoice", "502 Bad Gateway for request …")
    assert (gateway.count, gateway.cases["pending"], sum(gateway.trend)) == (4, 3, 4)
    assert gateway.first_seen == pytest.approx(now - 3 * 3600, abs=0.01)
    assert sum(gateway.trend[-2:]) == 3
    assert {example.question for example in gateway.examples} == set(QUESTIONS)
    assert [one.count for one in others] == [1, 1, 1]
    assert (
        len({one.examples[0].case_id for one in others} - {e.case_id for e in gateway.examples})
        == 3
    )


def test_made_up_tools_are_one_cause(store):
    made_up = [failing(error=f"{name} is not a valid tool", tool=name) for name in ("ab", "cd")]
    assert [(one.tool, one.count) for one in record(store, *made_up)] == [(None, 2)]


def test_a_fixed_cause_is_reopened_only_by_a_later_failure(store):
    [cause] = record(store, failing())
    decide(store, cause, "fixed")
    [fixed] = record(store, failing(time=time.time() - 60))
    assert (fixed.status, fixed.count, fixed.decisions[0].by) == ("fixed", 2, "me")
    [back] = record(store, failing(time=time.time() + 1))
    assert (back.status, back.reopened_at) == ("open", back.last_seen)
    with pytest.raises(ConflictError):
        decide(store, cause, "ignored", fixed.revision)


def test_an_ignored_cause_queues_nothing_and_reopening_brings_its_cases_back(store):
    also_leaks = failing(QUESTIONS[1], output="Your card is 4539 1488 0343 6467.")
    cause, *_ = record(store, failing(), also_leaks)
    assert len(decide(store, cause, "ignored").changed) == 1
    ignored, *_ = record(store, failing(QUESTIONS[2]))
    assert (ignored.status, ignored.count) == ("ignored", 3)
    assert ignored.cases == {"pending": 1, "accepted": 0, "rejected": 1}
    with store.write() as conn:  # a person's wish is no new failure, and is never ignored
        assert cases.get(conn, make_case(conn, failure_of(failing("Any news?")), 100))
    decide(store, cause, "open")
    assert (listed(store)[0].count, listed(store)[0].cases["pending"]) == (3, 3)


def test_accepting_holds_back_what_would_make_no_test(store):
    refused = failing(tool_calls=[], output="I'm sorry, but I can't help with that request.")
    gateway, refusal = record(store, *map(failing, QUESTIONS), refused)
    assert len(decide(store, gateway, "accepted").changed) == 3
    with pytest.raises(InputError, match="a refusal may have been right"):
        decide(store, refusal, "accepted")
    after = [(one.status, one.cases["pending"]) for one in record(store, failing("Any news?"))]
    assert after == [("accepted", 1), ("open", 1)]


def test_forget_and_retention_take_a_causes_words(store):
    private, decided = (failing(error=f"no such {w}", session_id="s") for w in ("pet", "boat"))
    record(store, private, decided, failing(session_id="s"), failing(QUESTIONS[1]))
    decide(store, next(one for one in listed(store) if "boat" in one.summary), "ignored")
    erasure.forget(store, "s", None)
    left = [(one.summary, one.count, sum(one.trend)) for one in listed(store)]
    assert left == [("502 Bad Gateway for request …", 1, 1), (None, 0, 0)]

    assert record(store, failing(error="no such boat"))[0].summary == "no such boat for request …"
    with store.write() as conn:
        cases.expire(conn, time.time())
        causes.expire(conn, time.time(), time.time())
    assert [(one.status, one.summary) for one in listed(store)] == [("ignored", None)]


def test_forget_and_retention_take_the_errors_that_an_alert_quotes(store):
    record(store, failing(error="no such pet", session_id="s"), failing(session_id="s"), failing())
    private, shared = (alerts.Cause("error", one.summary, 0.5) for one in reversed(listed(store)))
    tool = alerts.Cause("tool", "get_invoice", 1)
    alert = alerts.Alert(
        agent="default", dimension="tool_success", fingerprint="", began=0, started=0, baseline=1,
        mean=0, scored=3, causes=[tool, shared, private], ended=int(time.time()) - DAY,
    )  # fmt: skip
    with store.write() as conn:
        alert = alerts.save(conn, alert)
    erasure.forget(store, "s", None)
    for text_days, left in ((2, [tool, shared]), (0.5, [tool])):
        list(retention.apply(store, RetentionConfig(text_days=text_days)))
        with store.read() as conn:
            assert alerts.get(conn, alert.id).causes == left


def test_an_earlier_releases_cases_get_their_causes(store):
    [before] = record(store, failing(), failing(), failing(QUESTIONS[1]))
    with store.write() as conn:
        for table in (causes.causes, causes.hours, case_causes.links):
            conn.execute(delete(table))
    for _ in range(2):
        group_older_cases(store)
    [after] = listed(store)
    assert (after.id, after.count, after.cases) == (before.id, 3, before.cases)


def test_the_causes_of_the_airline_runs_fit_on_a_screen():
    results = map(Evaluator().evaluate, runs("runs/airline.jsonl.gz"))
    found = [cause_of("", n, one.scores[n]) for one in results for n in one.failed_dimensions]
    assert 1 < len(set(found)) <= 15


FRAMES = "Traceback (most recent call last):\n" + '  File "/a.py", line 4, in f\n    g()\n' * 20


@pytest.mark.parametrize(
    ("error", "summary"),
    [
        (f"{FRAMES}httpx.ReadTimeout: timed out", "httpx.ReadTimeout: timed out"),
        (f"{FRAMES}OSError\n\nDuring that:\n\n{FRAMES}KeyError: 'total'\n", "KeyError: …"),
        (
            "Server error '502 Bad Gateway' for url 'https://billing/7'",
            "Server error 502 Bad Gateway for url …",
        ),
        (
            "Error code: 429 - {'error': {'message': 'Rate limit of 30 reached', 'type': 'x'}}",
            "Error code: 429 - Rate limit of … reached",
        ),
        ('{"status": 503, "error": "upstream \'eu\' is down"}', "upstream … is down"),
        ("TimeoutError('no reply in 30 s')", "TimeoutError: no reply in … s"),
        ("KeyError('quokka')", "KeyError(…)"),
        ("HTTP 500 订单12345已超时", "HTTP 500 订单…已超时"),
    ],
)
def test_a_cause_keeps_the_message_of_an_error_as_libraries_print_it(error, summary):
    of_tool = failing(tool_calls=[ToolCall("get_invoice", {}, error=error)]).scores["tool_success"]
    of_run = EVALUATOR.evaluate(Interaction(input="Hi", output=None, error=error)).scores[
        "answered"
    ]
    assert [cause_of("bot", "any", one).summary for one in (of_tool, of_run)] == [summary] * 2
