"""What an alert blames. `benchmarks/alert_causes.py` measures how often it is right."""

import random
import time

import pytest

from monitor.alerts.cause import Observed, causes_of, in_words
from monitor.alerts.watcher import AlertUpdater
from monitor.failure_kinds import kind_of_failure
from monitor.series import Sums
from monitor.store import alerts
from monitor.store.erasure import forget
from scorers import Evaluator, Interaction, ToolCall
from tests.alerts.scores import this_minute
from tests.alerts.test_watch import update
from tests.support.service import wait_for
from tests.support.session_traffic import SessionTraffic
from tests.support.stored import entry, put


def observed(count, chance_of_failure, tenants="abc", seed=0):
    """`region` follows `tenant` most of the time, and `plan` is independent of both."""
    rng, found = random.Random(seed), []
    for _ in range(count):
        tenant = rng.choice(tenants)
        region = tenant if rng.random() < 0.8 else rng.choice("abc")
        labels = {"tenant": tenant, "region": region, "plan": rng.choice("xy")}
        score = float(rng.random() >= chance_of_failure(labels))
        found.append(Observed(labels, Sums(1, score, score)))
    return found


def blamed(during, before):
    baseline = sum(each.sums.total for each in before) / len(before)
    return [(c.kind, c.value, c.mix) for c in causes_of(during, before, baseline)]


def usual(labels):
    return 0.3 if labels["tenant"] == "c" else 0.02


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("harm", "tenants", "expected"),
    [
        (lambda x: 0.8 * (x["tenant"] == "a"), "abc", [("tenant", "a", False)]),
        (lambda _: 0.3, "abc", []),
        (lambda _: 0, "abcccccccc", [("tenant", "c", True)]),
        (
            lambda x: (x["tenant"], x["plan"]) == ("b", "y"),
            "abc",
            [("tenant", "b", False), ("plan", "y", False)],
        ),
    ],
)
def test_only_the_guilty_labels_are_named(harm, tenants, expected, seed):
    during = observed(600, lambda labels: usual(labels) + harm(labels), tenants, seed + 10)
    assert blamed(during, observed(2000, usual, seed=seed)) == expected


def test_a_label_that_records_the_outcome_is_no_change_of_mix():
    def outcomes(good, bad):
        passed = Observed({"status": "ok"}, Sums(good, good, good))
        return [passed, Observed({"status": "failed"}, Sums(bad, 0, 0))]

    assert "mix" not in in_words(causes_of(outcomes(50, 50), outcomes(950, 50), 0.95))


@pytest.mark.parametrize(
    ("errors", "summary"),
    [
        (["502 Bad Gateway"], "502 Bad Gateway"),
        (
            ["HTTP 503 from https://a.example/1", "HTTP 503 from https://b.example"],
            "HTTP 503 from …",
        ),
        (["Timeout after 30s (req_8f3a)", "Timeout after 2.5s (req_11)"], "Timeout after … (…)"),
        (['{"error": "db timeout on \'ana\'", "id": 4}'], "db timeout on …"),
    ],
)
def test_an_error_is_told_without_its_ids(errors, summary):
    for error in errors:
        calls = [ToolCall("get_v2", {}, error=error)]
        result = Evaluator().evaluate(Interaction(input="Hi", output="Sorry.", tool_calls=calls))
        assert kind_of_failure(result.scores["tool_success"]) == ("get_v2", summary, True)


def test_a_label_leaves_the_causes_with_the_last_result_that_has_it(store):
    put(store, [entry({"answered": 0}, id=key, labels={"tenant": "globex"}) for key in "ab"])
    causes = [alerts.Cause("tenant", "globex", 1), alerts.Cause("tool", "get_invoice", 1)]
    alert = alerts.Alert(
        agent="default", dimension="answered", fingerprint="", began=0, started=0,
        baseline=1, mean=0, scored=2, causes=causes,
    )  # fmt: skip
    with store.write() as conn:
        alert = alerts.save(conn, alert)
    for key, left in (("a", causes), ("b", causes[1:])):
        forget(store, None, key)
        with store.read() as conn:
            assert alerts.get(conn, alert.id).causes == left


def invoice_request(number, time, is_broken):
    tenant = ("acme", "globex", "initech")[number % 3]
    fails = is_broken and tenant == "globex"
    call = {"error": "502 Bad Gateway"} if fails else {"result": "paid"}
    return {
        "id": f"{time}-{number}",
        "agent": "billing",
        "version": "v1",
        "timestamp": time,
        "labels": {"tenant": tenant, "region": "eu" if number % 2 else "us"},
        "input": "Is my invoice paid?",
        "tool_calls": [{"name": "get_invoice", **call}],
        "output": "Sorry, I could not look it up." if fails else "It is paid.",
    }


def test_a_tool_that_breaks_for_one_tenant_is_named_on_one_page(serve, store_config):
    service, now = serve(store_config), this_minute()
    service.send(
        *(invoice_request(n, now - 60 * ago, ago < 8) for ago in range(40) for n in range(12))
    )
    service.wait_metric("score_drop", 2)
    service.wait_metric("confirmed_drop", 1)
    said = "get_invoice fails with 502 Bad Gateway, 100% in tenant globex"
    wait_for(lambda: f'cause="{said}"' in service.http.get("/metrics").text)
    for listed in service.http.get("/api/alerts").json()["items"]:
        assert service.http.get(f"/api/alerts/{listed['id']}").json()["causes"] == [
            {"kind": "tenant", "value": "globex", "share": 1},
            {"kind": "tool", "value": "get_invoice", "share": 1},
            {"kind": "error", "value": "502 Bad Gateway", "share": 1},
        ]
        assert "502 Bad Gateway" in service.http.get(f"/alerts/{listed['id']}").text
    assert "get_invoice" in service.cli("alerts", "list").stdout


def test_a_drop_in_sessions_names_its_label_and_lists_its_lowest_sessions(store):
    traffic, now = SessionTraffic(store), time.time()
    handoff = [{"name": "transfer_to_human_agents", "result": "Transfer successful"}]
    traffic.send(
        {
            "agent": "bot",
            "session_id": f"s{number}",
            "timestamp": now - 10 * number,
            "input": "Where is my order?",
            "output": "One moment, please.",
            "labels": {"tenant": ("acme", "globex", "initech")[number % 3]},
            "tool_calls": handoff if number < 60 and number % 3 == 1 else [],
        }
        for number in range(1, 200)
    )
    traffic.wait()
    (alert,) = (one for one in update(AlertUpdater(store)) if one.dimension == "handoff")
    assert in_words(alert.causes) == "100% in tenant globex"
    with store.read() as conn:
        lowest = alerts.worst_sessions(conn, alert)
    assert [session.scores["handoff"].score for session in lowest] == [0] * 10
