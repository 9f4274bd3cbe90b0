"""The judge in a running service, and under faults."""

from collections import Counter
from functools import partial

import pytest

from tests.support.interactions import good
from tests.support.judge import Answer, FakeJudge, completion, failure, verdict
from tests.support.postgres import fresh_database, private_postgres
from tests.support.service import free_port, wait_for


@pytest.fixture
def judge():
    with FakeJudge() as running:
        yield running


def judged_by(judge, **settings):
    return {"judge": judge.config(**settings), "dimensions": {"helpfulness": {}}}


def many(count, prefix="run"):
    return [good(f"{prefix}{number}", input=f"{prefix} {number}?") for number in range(count)]


def wait_judged(service, count, **labels):
    service.wait_metric("evaluations_total", count, dimension="helpfulness", **labels)


def test_a_late_verdict_updates_the_result_and_the_harvest(serve, judge, store_config):
    judge.script = lambda call: verdict(call, 1 if "run 7?" in call.prompt else 5)
    unkept = {"privacy": {"passing_texts_per_minute": 0}}
    service = serve(judged_by(judge, prices={"input": 1, "output": 5}) | store_config | unkept)
    service.send(*many(40), *many(40), good("nothing to rate", output=""))
    wait_judged(service, 41)
    result = service.result("run7")
    assert (result["passed"], result["failed_dimensions"]) == (False, ["helpfulness"])
    assert result["overall"] == 1 and result["scores"]["helpfulness"]["model"] == "test-model"
    assert service.result("nothing to rate")["scores"]["helpfulness"]["outcome"] == "skipped"
    assert service.metric("cases_total", dimension="helpfulness") == 1
    assert service.metric("score_bucket", dimension="overall", le="0.9") == 1  # the empty answer
    assert len(judge.calls) == service.metric("judge_calls_total", outcome="ok") == 40
    assert service.metric("judge_tokens_total", kind="output") == 800
    assert service.metric("judge_cost_total") == pytest.approx(40 * 200e-6)


def test_suspects_feed_the_harvest_and_not_the_metrics(serve, judge):
    judge.script = partial(verdict, score=1)
    service = serve(judged_by(judge, rate=0))
    retried = [{"name": "look", "error": "timeout"}, {"name": "look", "result": "We are open."}]
    service.send(good("calm"), good("retried", tool_calls=retried), good("rated", input="Hours?"))
    service.wait_scored(3)
    service.http.post("/v1/feedback", json={"id": "rated", "rating": "down"})
    service.wait_metric("judge_calls_total", 2, lane="suspect", outcome="ok")
    has_verdict = [
        "helpfulness" in service.result(key)["scores"] for key in ("calm", "retried", "rated")
    ]
    assert has_verdict == [False, True, True]
    failed = sorted(sorted(case["failed_dimensions"]) for case in service.cases())
    assert failed == [["feedback", "helpfulness"], ["helpfulness"]]
    assert service.metric("evaluations_total", dimension="helpfulness") == 0


def test_each_fault_costs_one_interaction_and_bounded_calls(serve, judge):
    faults = {
        "hangs": (partial(verdict, delay=600), 2),
        "drips": (partial(verdict, drip=0.2), 2),
        "answers 429": (lambda _: failure(429, {"Retry-After": "0.2"}), 2),
        "answers 500": (lambda _: failure(500), 2),
        "hangs up": (lambda _: Answer(hang_up=True), 2),
        "sends rubbish": (lambda _: Answer(b"\xff\x00"), 1),
        "sends prose": (lambda _: completion("Five stars\0"), 1),
        "sends too much": (lambda _: Answer(b" " * 20_000_000), 1),
    }

    def fault_of(call):
        return next((name for name in faults if f"It {name}." in call.prompt), None)

    judge.script = lambda call: faults.get(fault_of(call), [verdict])[0](call)
    service = serve(judged_by(judge, timeout_seconds=2, max_retries=1))
    service.send(*[good(name, input=f"It {name}.") for name in faults], *many(20))
    wait_judged(service, 28)
    assert {service.result(name)["scores"]["helpfulness"]["outcome"] for name in faults} == {
        "error"
    }
    assert service.metric("score_count", dimension="helpfulness") == 20
    calls = Counter(map(fault_of, judge.calls))
    assert {name: calls[name] for name in faults} == {name: f[1] for name, f in faults.items()}
    assert service.metric("cases_total") == 0


@pytest.mark.parametrize(
    ("answer", "reason", "said"),
    [(failure(401), "auth", "refused the key"), (failure(402), "quota", "quota is exhausted")],
)
def test_a_lasting_fault_pauses_the_judge_and_nothing_else(serve, judge, answer, reason, said):
    judge.script = lambda _: answer
    service = serve(judged_by(judge))
    service.send(good("first"))
    service.wait_metric("judge_paused", 1, reason=reason)
    service.send(*many(9))
    service.wait_scored(10)
    service.wait_metric("judge_backlog", 10, lane="uniform")
    assert len(judge.calls) == 1 and said in service.log
    assert service.http.get("/readyz").status_code == 200


def test_an_unreachable_judge_costs_no_tries(serve, judge):
    nobody = f"http://127.0.0.1:{free_port()}/v1"
    service = serve(judged_by(judge, base_url=nobody, max_retries=0))
    service.send(*many(5))
    service.wait_metric("judge_calls_total", 11, outcome="connection")
    assert service.stop() == 0
    service.configure(judged_by(judge))
    wait_judged(service.start(), 5, outcome="passed")


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_calls_in_flight_are_made_again_after_a_restart(serve, judge, end):
    judge.script = partial(verdict, delay=600)
    service = serve(judged_by(judge, concurrency=4))
    service.send(*many(10))
    wait_for(lambda: judge.in_flight == 4)
    assert getattr(service, end)() == {"stop": 0, "kill": -9}[end]
    judge.script = verdict
    wait_judged(service.start(), 10, outcome="passed")
    assert (len(judge.calls), service.metric("score_count", dimension="helpfulness")) == (14, 10)


def test_replicas_share_the_queue_and_the_budget(serve, judge):
    judge.script = partial(verdict, delay=0.05)
    config = judged_by(judge, max_calls_per_hour=40, concurrency=2)
    config["store"] = {"url": fresh_database()}
    replicas = [serve(config), serve(config)]

    def total(name, **labels):
        return sum(replica.metric(name, **labels) for replica in replicas)

    for number, replica in enumerate(replicas):
        replica.send(*many(20, f"replica{number}"))
    wait_for(lambda: total("score_count", dimension="helpfulness") == 40)
    replicas[1].send(good("one too many"))
    replicas[1].wait_metric("judge_held_back", 1)
    assert total("judge_paused", reason="budget_calls")
    assert len({call.prompt for call in judge.calls}) == len(judge.calls) == 40


@pytest.mark.slow
def test_a_call_longer_than_its_lease_is_made_once(serve, judge):
    judge.script = partial(verdict, delay=20)
    service = serve(judged_by(judge))
    service.send(good("slow"))
    wait_judged(service, 1)
    assert len(judge.calls) == 1


@pytest.mark.slow
def test_verdicts_wait_for_a_store_that_is_away(serve, judge):
    judge.script = partial(verdict, delay=3)
    with private_postgres() as postgres:
        service = serve(judged_by(judge) | {"store": {"url": postgres.fresh_database()}})
        service.send(*many(5))
        wait_for(lambda: judge.in_flight == 5)
        postgres.stop()
        assert service.http.post("/v1/feedback", json={"id": "run0", "score": 0}).status_code == 503
        service.wait_metric("judge_call_seconds_count", 5)
        postgres.start()
        wait_judged(service, 5, outcome="passed")
    assert len(judge.calls) == 5
