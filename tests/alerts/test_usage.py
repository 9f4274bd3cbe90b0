"""Latency, tokens, cost and tool calls: what is summed, what is bounded, and what alerts."""

import random
import time

import pytest

from monitor.alerts.watcher import AlertUpdater
from monitor.formats.outcome import ROOT_MISSING
from monitor.store import alerts, erasure, series
from monitor.usage import LATENCY, TOKENS
from monitor.web.usage import ToolUsage, agent_usage
from tests.support.session_traffic import SessionTraffic
from tests.traces.build import TRACE, exchange, export, play, span
from tests.traces.replay import SCENARIOS, assemble, exports

PRICES = {"gpt-4o": {"input": 2, "output": 10}, "local": {"input": 0, "output": 0}}


def run(**fields):
    return {"id": str(random.random()), "agent": "bot", "input": "Hi", "output": "Hello."} | fields


def shown(store, *versions, labels=()):
    with store.read() as conn:
        return agent_usage(conn, "bot", versions, labels, 0)


def exported(traffic, name, by):
    samples = (sample for family in traffic.metrics.collect() for sample in family.samples)
    return {s.labels[by]: s.value for s in samples if s.name == f"agent_monitor_{name}"}


def test_a_model_without_a_price_is_unpriced_and_never_free(store):
    traffic = SessionTraffic(store, prices=PRICES)
    models = ("gpt-4o-2024-08-06", "gpt-4o-mini", "local")
    traffic.send(run(version=m, model=m, input_tokens=1000, output_tokens=100) for m in models)
    both = {"gpt-4o": [1000, 100], "other-model": [5, 5]}
    traffic.send([run(version="both", metadata={"tokens_by_model": both}), run(version="silent")])
    found = shown(store, *models, "both", "silent")
    assert [(row.cost, row.unpriced, row.input_tokens) for row in found.versions] == [
        (0.003, 0, 1000), (None, 1, 1000), (0, 0, 1000), (0.003, 1, 1005), (None, 0, None)
    ]  # fmt: skip
    assert [row.runs_with_tokens for row in found.versions] == [1, 1, 1, 1, 0]
    assert found.unpriced_models == ["gpt-4o-mini", "other-model"]
    assert exported(traffic, "cost_total", "model") == {
        models[0]: 0.003,
        "local": 0,
        "gpt-4o": 0.003,
    }
    assert exported(traffic, "unpriced_total", "model")["gpt-4o-mini"] == 1


def counted(number, parent, operation, model, tokens, **fields):
    usage = {"gen_ai.request.model": model}
    if tokens:
        usage |= {"gen_ai.usage.input_tokens": tokens, "gen_ai.usage.output_tokens": 1}
    return span(number, parent, exchange(operation, "Hi", f"Answer {number}") | usage, **fields)


@pytest.mark.parametrize(("first", "second"), [(100, 20), (None, None)])
def test_tokens_that_outer_spans_repeat_count_once(first, second):
    spans = [
        counted(1, None, "invoke_agent", "large", 120, end=9),
        counted(2, 1, "invoke_agent", "small", 100, end=3),
        counted(3, 2, "chat", "small", first, start=1),
        counted(4, 1, "chat", "large", second, start=5),
    ]
    ((_, found),) = play((0, export(*spans)))
    assert found.interaction.input_tokens == 120
    by_model = {"small": [100, 1], "large": [20, 1]} if first else None
    assert found.interaction.metadata.get("tokens_by_model") == by_model


GENAI_READ = "gen_ai.usage.cache_read.input_tokens"
GENAI_WRITTEN = "gen_ai.usage.cache_creation.input_tokens"


def langfuse_usage(**counts):
    prefix = "langfuse.observation"
    said = {"type": "generation", "model.name": "m", "input": "Hi", "output": "Hello."}
    return {f"{prefix}.{key}": value for key, value in (said | {"usage_details": counts}).items()}


def genai_usage(prompted, **cached):
    counts = {"gen_ai.usage.input_tokens": prompted, "gen_ai.usage.output_tokens": 5}
    return exchange("chat", "Hi", "Hello.") | {"gen_ai.request.model": "m"} | counts | cached


@pytest.mark.parametrize(
    ("attributes", "counts"),
    [
        (genai_usage(1000, **{GENAI_READ: 0}), None),
        (genai_usage(1000, **{GENAI_READ: 300, GENAI_WRITTEN: "100"}), [1000, 5, 300, 100]),
        (genai_usage(100, **{GENAI_READ: 900}), [1000, 5, 900, 0]),
        (langfuse_usage(input=700, output=5, input_cache_read=300), [1000, 5, 300, 0]),
        (
            langfuse_usage(input=1000, output=5, prompt_tokens_details={"cached_tokens": 300}),
            [1000, 5, 300, 0],
        ),
    ],
)
def test_cached_tokens_are_part_of_the_input_however_they_are_reported(attributes, counts):
    ((_, found),) = play((0, export(span(1, None, attributes))))
    assert found.interaction.input_tokens == 1000
    assert found.interaction.metadata.get("tokens_by_model", {}).get("m") == counts


def test_cached_tokens_have_their_own_price_or_count_as_unpriced(store):
    plain = {"input": 2, "output": 10}
    prices = {"both": plain | {"cache_read": 0.2, "cache_write": 3}, "plain": plain}
    traffic = SessionTraffic(store, prices=prices)
    traffic.send(
        run(version=model, metadata={"tokens_by_model": {model: [1000, 100, 800, 100]}})
        for model in prices
    )
    found = shown(store, *prices)
    assert [row.cost for row in found.versions] == pytest.approx([0.00166, 0.0012])
    assert [(row.unpriced, row.input_tokens) for row in found.versions] == [(0, 1000), (1, 1000)]
    assert found.unpriced_models == ["plain"]


def test_every_recorded_emitter_gives_the_tokens_that_its_model_wrote():
    """The emitters were recorded against one of two scripted models."""
    recorded = (assemble(exports(name)) for name in SCENARIOS if name.endswith("/tools"))
    assert {one.interaction.output_tokens for runs in recorded for one in runs} == {54, 20}


def test_a_replay_or_a_late_root_counts_a_run_once(store):
    traffic = SessionTraffic(store, metrics={"labels": ["tenant"]}, prices=PRICES)
    call = {"name": "look", "result": "ok"}
    first = run(trace_id=TRACE, timestamp=time.time() - 99, model="gpt-4o", labels={"tenant": "a"})
    early = {"input_tokens": 7, "latency_seconds": 1, "metadata": {ROOT_MISSING: True}}
    traffic.send([first | early | {"tool_calls": [call, {"name": "gone"}]}])
    for _ in range(2):
        traffic.send([first | {"input_tokens": 500, "latency_seconds": 9, "tool_calls": [call]}])
    found = shown(store, labels=["tenant"])
    for (row,) in (found.versions, found.labels["tenant"]):
        assert (row.interactions, row.input_tokens, row.tool_calls) == (1, 500, 1)
        assert (row.typical_seconds, row.cost) == pytest.approx((9, 0.001))
    assert found.versions[0].tools == {"look": ToolUsage(1, 0)}
    assert exported(traffic, "tool_calls_total", "tool") == {"look": 1}


def test_tools_and_label_values_are_bounded_and_redacted(store):
    limits = {"labels": ["tenant"], "max_tools": 3, "max_label_values": 2}
    traffic = SessionTraffic(store, metrics=limits)
    names = ["ana@example.com", "x" * 5000, *(f"tool_{n}" for n in range(40))]
    traffic.send(
        run(
            labels={"tenant": n[:60], "plan": "gold"},
            tool_calls=[{"name": n, "result": "Error: no"}],
        )
        for n in names
    )
    found = shown(store, labels=["tenant", "plan"])
    tools = {name: used.errors for name, used in found.versions[0].tools.items()}
    assert tools == exported(traffic, "tool_errors_total", "tool")
    assert (len(tools), tools["other"], max(map(len, tools)) <= 101) == (4, 39, True)
    values = {row.value: row.tool_calls for row in found.labels.pop("tenant")}
    assert values == exported(traffic, "label_tool_calls_total", "value")
    assert (len(values), values["other"], found.labels) == (3, 40, {})
    assert "ana@" not in str([tools, values])
    assert "gold" not in str(list(traffic.metrics.collect()))


def test_forget_removes_the_sums_of_a_label_that_no_result_has(store):
    traffic = SessionTraffic(store, metrics={"labels": ["tenant"]})
    traffic.send(run(id=key, labels={"tenant": key[0]}) for key in ("a1", "b1", "b2"))
    for key in ("a1", "b1"):
        erasure.forget(store, None, key)
    assert [row.value for row in shown(store, labels=["tenant"]).labels["tenant"]] == ["b"]


def watched(store, change, minutes=15):
    """The alerts, and those that page, after an hour whose last minutes have the change."""
    rng, now, watch = random.Random(2), time.time(), AlertUpdater(store)

    def draw(ago):
        seconds, tokens = rng.paretovariate(1.5), round(rng.lognormvariate(7, 0.4))
        one = run(timestamp=now - ago, latency_seconds=seconds, input_tokens=tokens)
        one["labels"] = {"tenant": rng.choice("ab")}
        return one | change(one) if ago < 60 * minutes else one

    SessionTraffic(store).send(map(draw, range(3600, 0, -6)))
    watch.update(now)
    firing = watch.update(now + 200)
    return firing, watch.confirmed(firing)


def test_a_rise_in_tokens_alerts_with_its_cause_and_its_largest_runs(store):
    (alert,), _ = watched(
        store, lambda one: {"input_tokens": 9000} if "b" in one["labels"].values() else {}
    )
    assert (alert.dimension, [c.value for c in alert.causes]) == (TOKENS, ["b"])
    assert alert.public()["baseline"] == pytest.approx(1100, rel=0.1)
    with store.read() as conn:
        assert {one.result.interaction.input_tokens for one in alerts.worst(conn, alert)} == {9000}
        assert LATENCY not in series.dimensions(conn, "bot")


@pytest.mark.parametrize("store_config", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("factor", "minutes", "fires", "pages"),
    [(5, 30, True, True), (20, 15, True, False), (0.1, 20, False, False)],
)
def test_only_a_lasting_rise_in_latency_pages(store, factor, minutes, fires, pages):
    found = watched(
        store, lambda one: {"latency_seconds": one["latency_seconds"] * factor}, minutes
    )
    assert [[a.dimension for a in some] for some in found] == [[LATENCY] * fires, [LATENCY] * pages]
