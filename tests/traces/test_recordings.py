"""Every recorded emitter is read as its expected.json says."""

import random
from datetime import UTC

import pytest

from monitor.config.sections import AssemblyConfig
from monitor.formats.otlp import Export, OtlpBatch
from monitor.formats.outcome import Run
from monitor.traces.assembly import Assembler
from scorers.jsontext import as_text
from tests.traces.replay import SCENARIOS, assemble, expected, exports

WITH_CONTENT = [scenario for scenario in SCENARIOS if not scenario.endswith("no-content")]
LOSES_A_RESULT = "openlit-openai/responses-api"
# These list two parallel calls as they finished. The model asked for them the other way round.
LISTED_AS_FINISHED = {
    "openai-agents-openinference/tools",
    "openai-agents-otel/tools",
    "strands/tools",
}


def text(value):
    return (value or "").strip()


@pytest.mark.parametrize("scenario", WITH_CONTENT)
def test_a_recording_is_read_exactly(scenario):
    outcomes = assemble(exports(scenario))
    assert [outcome for outcome in outcomes if not isinstance(outcome, Run)] == []
    runs = {run.interaction.trace_id: run for run in outcomes}
    assert len(outcomes) == len(expected(scenario))
    for want in expected(scenario):
        got = runs[want["trace_id"]].interaction
        assert text(got.input) == text(want["input"])
        assert text(got.output) == text(want["output"])
        assert got.session_id == want["session_id"]
        assert want["model"] in got.model if want["model"] else got.model is None
        assert bool(got.error) == want["error"]
        assert got.timestamp.tzinfo is UTC
        assert got.latency_seconds > 0
        if scenario in LISTED_AS_FINISHED:
            want["tool_calls"].reverse()
        assert [(c.name, c.args) for c in got.tool_calls] == [
            (c["name"], c["args"]) for c in want["tool_calls"]
        ]
        for call, wanted in zip(got.tool_calls, want["tool_calls"], strict=True):
            assert (wanted["result_contains"] or "") in as_text(call.result) + (call.error or "")
            assert wanted["error"] in (None, bool(call.error))
        source = want.get("context_source")
        assert got.context == (want["context_contains"] if source == "retriever" else [])
        elsewhere = {
            "prompt": got.instructions,
            "tool": as_text([c.result for c in got.tool_calls]),
        }
        if source in elsewhere:
            assert all(document in elsewhere[source] for document in want["context_contains"])


@pytest.mark.parametrize("scenario", [s for s in SCENARIOS if s.endswith("multi-turn")])
def test_an_earlier_turn_is_history(scenario):
    first, second = expected(scenario)
    runs = {run.interaction.trace_id: run.interaction for run in assemble(exports(scenario))}
    assert runs[first["trace_id"]].history == []
    later = runs[second["trace_id"]]
    assert [(message.role, text(message.content)) for message in later.history] == [
        ("user", first["input"]),
        ("assistant", first["output"]),
    ]
    assert later.instructions.startswith("You are a concise")


@pytest.mark.parametrize("scenario", sorted(set(SCENARIOS) - set(WITH_CONTENT)))
def test_without_content_the_switch_is_named(scenario):
    switches = {
        "openinference": "OPENINFERENCE_HIDE_INPUTS",
        "openllmetry": "TRACELOOP_TRACE_CONTENT",
        "google-adk-legacy": "ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS",
        "langsmith": "LANGSMITH_HIDE_INPUTS",
        "": "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT",
    }
    (outcome,) = assemble(exports(scenario))
    assert outcome.reason == "no_content"
    assert next(v for k, v in switches.items() if scenario.startswith(k)) in outcome.detail


@pytest.mark.parametrize("scenario", [s for s in WITH_CONTENT if s != LOSES_A_RESULT])
def test_a_whole_recording_is_released_after_the_grace(scenario):
    assembler = Assembler(AssemblyConfig())
    for export in exports(scenario):
        assembler.add(export, 0, "receipt")
    assert assembler.due(1.9) == []
    assert [run.whole for run in assembler.due(2)] == [True] * len(expected(scenario))
    assert (len(assembler), assembler.held()) == (0, set())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_order_batching_and_repeats_never_change_the_result(scenario):
    items = [
        OtlpBatch(batch.origin, [trace_id], [item])
        for export in exports(scenario)
        for batch in export.batches
        for trace_id, item in zip(batch.trace_ids, batch.items, strict=True)
    ]
    in_order = sorted(assemble(exports(scenario)), key=repr)
    for seed in range(5):
        rng = random.Random(seed)
        shuffled = items + rng.sample(items, len(items) // 3)
        rng.shuffle(shuffled)
        assembler, outcomes = Assembler(AssemblyConfig()), []
        for now in sorted(rng.uniform(0, 1.99) for _ in shuffled):
            size = rng.randint(1, 4)
            assembler.add(Export(shuffled[:size]), now, now)
            shuffled = shuffled[size:]
            outcomes += assembler.due(now)
        assert sorted(outcomes + assembler.due(1000), key=repr) == in_order
