"""A root that comes after its run was scored has the last word, and the run counts once."""

import json

import pytest

from monitor.config import load_config
from monitor.series import OVERALL
from monitor.store import Store, series
from tests.support.judge import FakeJudge
from tests.support.service import wait_for
from tests.traces.build import TRACE, agent, asks, chat, document, exchange, span, tool

WAITS = {"grace_seconds": 0.1, "missing_wait_seconds": 0.5, "root_wait_seconds": 1.5}
PAST = -10_000_000


def send(service, *spans):
    body = json.dumps(document(*spans)).encode()
    assert service.send_otlp(body, media_type="application/json").status_code == 200


def stored(service):
    return service.http.get("/api/interactions").json()["items"]


def overall_sums(service, config):
    store = Store.open(load_config(None, config), service.data, create=False)
    with store.read() as conn:
        rows = [series.query(conn, {"dimension": OVERALL}, hourly=h) for h in (False, True)]
    store.close()
    return [(row.sums.scored, row.sums.failed) for (row,) in rows]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_failing_root_replaces_the_plan_that_was_scored(serve, store_config, restarts):
    service = serve({"assembly": WAITS} | store_config)
    parent = 9 if restarts else 1  # a step between them gives the provisional result another id
    plan = chat(3, parent, "Move it.", "I will plan first.", start=PAST + 1)
    send(service, tool(2, parent, "get_plan", start=PAST), plan)
    first = service.result(TRACE)
    assert (first["passed"], first["interaction"]["metadata"]) == (True, {"root_missing": True})
    service.http.post("/v1/feedback", json={"trace_id": TRACE, "score": 1})
    assert service.metric("evaluations_total", dimension="answered") == 0
    if restarts:
        service.stop()
        service.start()

    times = {"start": PAST, "end": PAST + 308}
    send(service, span(9, 1, **times), agent(1, None, "Move it.", error="crashed", **times))
    wait_for(lambda: not service.result(TRACE)["passed"])
    final = service.result(TRACE)
    assert (final["id"], final["interaction"]["error"]) == (f"{TRACE}-{1:016x}", "crashed")
    assert len(final["interaction"]["tool_calls"]) == (0 if restarts else 1)
    assert final["interaction"]["metadata"] == ({"sources_missing": True} if restarts else {})
    assert final["scores"]["feedback"]["score"] == 1
    assert len(stored(service)) == 1
    assert overall_sums(service, store_config) == [(1, 1), (1, 1)]
    service.wait_metric("evaluations_total", 1, dimension="answered", outcome="failed")
    assert service.metric("evaluations_total", dimension="answered") == 1
    assert service.metric("interactions_scored_total") == (0 if restarts else 1)


@pytest.mark.parametrize("texts", [100, 0])
def test_a_failing_request_fails_its_plan_after_a_restart(serve, store_config, texts):
    privacy = {"passing_texts_per_minute": texts}
    service = serve({"assembly": WAITS, "privacy": privacy} | store_config)
    send(service, chat(3, 9, "My name is Tendai.", "I will plan first.", start=PAST + 1))
    assert service.result(TRACE)["passed"]
    service.stop()

    times = {"start": PAST, "end": PAST + 308}
    request = [span(9, 1, **times), span(1, None, error="no seat for Tendai", **times)]
    send(service.start(), *request)
    wait_for(lambda: not service.result(TRACE)["passed"])
    final = service.result(TRACE)
    assert (final["id"], final["failed_dimensions"]) == (f"{TRACE}-{1:016x}", ["answered"])
    assert final["interaction"]["output"] == ("I will plan first." if texts else None)
    assert not texts or final["interaction"]["error"].startswith("no seat for <NAME_")
    assert len(stored(service)) == 1
    assert overall_sums(service, store_config) == [(1, 1), (1, 1)]


def test_a_result_whose_root_never_comes_reaches_the_metrics_once(serve):
    service = serve({"assembly": WAITS | {"root_wait_seconds": 0.2}})
    reply = exchange("chat", "Open?", "Yes.") | {"session.id": "s-1"}
    send(service, span(2, 1, reply, start=PAST))
    service.wait_metric("evaluations_total", 1, dimension="answered")
    send(service, agent(1, None, "Open?", "Yes, we are.", start=PAST))
    wait_for(lambda: service.result(TRACE)["interaction"]["output"] == "Yes, we are.")
    assert service.metric("evaluations_total", dimension="answered") == 1
    assert [one["turns"] for one in service.http.get("/api/sessions").json()["items"]] == [1]


def in_trace(number, *spans):
    return [{**one, "traceId": f"{number:032x}"} for one in spans]


def test_a_plan_is_not_passed_where_runs_have_roots_also_after_a_restart(serve, store_config):
    service = serve({"assembly": WAITS | {"root_wait_seconds": 0.5}} | store_config)
    send(service, *in_trace(1, agent(1, None, "Open?", "Yes.", start=PAST)))
    service.wait_scored(1)
    service.stop()
    send(service.start(), tool(2, 1, "look", start=PAST), chat(3, 1, "Go.", "A plan.", start=PAST))
    service.wait_metric("not_scored_total", 1, reason="incomplete")
    reply = service.http.get(f"/api/interactions/{TRACE}")
    assert (reply.json()["reason"], "killed" in reply.text) == ("incomplete", True)

    service.stop()  # it was only slow, and its steps are gone
    send(service.start(), agent(1, None, "Go.", "It costs $40.", start=PAST, end=PAST + 308))
    assert service.result(TRACE)["interaction"]["metadata"] == {"sources_missing": True}


def test_a_root_that_replaces_two_results_is_one_interaction(serve):
    service = serve({"assembly": WAITS})
    steps = [agent(n, 1, f"Part {n}?", "Done.", start=PAST + n) for n in (2, 3)]
    send(service, *steps)
    wait_for(lambda: len(stored(service)) == 2)
    send(service, agent(1, None, "All?", "All done.", start=PAST, end=PAST + 9))
    service.wait_metric("evaluations_total", 1, dimension="answered")
    assert (len(stored(service)), service.metric("interactions_scored_total")) == (1, 1)


def test_an_agent_that_never_sends_roots_is_not_kept_from_the_metrics(serve):
    service = serve({"assembly": WAITS | {"root_wait_seconds": 0.4}})
    send(service, *in_trace(1, chat(2, 1, "Open?", "Yes.", start=PAST)))
    service.wait_metric("evaluations_total", 1, dimension="answered")
    send(service, chat(2, 1, "Open?", "Yes.", start=PAST + 1))
    service.wait_scored(2)
    service.wait_metric("evaluations_total", 2, 0.5, dimension="answered")


def test_a_run_that_is_judged_before_and_after_its_root_counts_once(serve):
    with FakeJudge() as judge:
        service = serve(
            {"assembly": WAITS, "judge": judge.config(), "dimensions": {"helpfulness": {}}}
        )
        send(service, chat(2, 1, "Open?", "I will check.", start=PAST))
        service.wait_metric("evaluations_total", 1, dimension="helpfulness")
        send(service, agent(1, None, "Open?", "Yes, we are.", start=PAST))
        wait_for(lambda: service.result(TRACE)["interaction"]["output"] == "Yes, we are.")
        wait_for(lambda: "helpfulness" in service.result(TRACE)["scores"])
        service.wait_metric("evaluations_total", 1, dimension="answered")
        assert service.metric("evaluations_total", dimension="helpfulness") == 1


def test_a_second_failed_run_of_a_trace_is_new_and_a_replayed_half_is_not(serve):
    service = serve({"assembly": WAITS})
    half = chat(2, 1, "Open?", "Yes.", start=PAST + 1)
    send(service, half, agent(1, None, "Open?", "Yes.", start=PAST, end=PAST + 3))
    service.wait_scored(1)
    later = {"start": PAST + 60}
    send(
        service,
        chat(4, 3, "Pay.", asks("pay"), **later),
        agent(3, None, "Pay.", error="no", **later),
    )
    service.wait_scored(2)

    service.stop()
    send(service.start(), half)
    service.wait_metric("not_scored_total", 1, reason="duplicate")
    assert sorted(item["passed"] for item in stored(service)) == [False, True]
