"""Long runs, and runs among much other traffic, are read whole in bounded memory."""

import base64
import json
import random
import tracemalloc

import pytest

from monitor.config.sections import AssemblyConfig
from monitor.formats.otlp import decode
from monitor.formats.outcome import Run, is_provisional
from monitor.traces import assembly, completeness, loading, reducing
from monitor.traces.assembly import Assembler
from monitor.traces.packing import Pack
from tests.support import long_runs
from tests.support.interactions import agent_span, spans, tool_span
from tests.traces.build import agent, assembler, chat, export, play, span, tool
from tests.traces.replay import SCENARIOS, assemble, exports


def add(holder, body, now):
    holder.add(decode(body, "traces", "protobuf"), now, now)
    return holder.due(now)


def runs_in(outcomes):
    return [outcome.interaction for outcome in outcomes if isinstance(outcome, Run)]


def test_concurrent_runs_past_the_memory_limit_keep_their_real_endings(tmp_path):
    holder, outcomes = Assembler(AssemblyConfig(max_open_bytes=2_000_000), None, tmp_path), []
    each = [long_runs.requests(trace, 20, crashes=trace % 2) for trace in range(1, 11)]
    for now, bodies in enumerate(zip(*each, strict=True)):
        for body in bodies:
            outcomes += add(holder, body, now)
    assert outcomes == []
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}
    runs = sorted(runs_in(holder.due(30)), key=lambda run: run.trace_id)
    assert [run.error or run.output for run in runs] == [long_runs.CRASH, long_runs.ANSWER] * 5
    for trace, run in enumerate(runs, 1):
        pages = [long_runs.page(trace, step, 7000) for step in range(20)]
        assert ([call.result for call in run.tool_calls], run.metadata) == (pages, {})
    assert list(tmp_path.iterdir()) == []


def test_a_long_run_takes_a_small_part_of_what_it_sends_and_survives_a_restart(tmp_path):
    *steps, ending = long_runs.requests(1, 100)
    before, after = assembler(), assembler()
    tracemalloc.start()
    for now, body in enumerate(steps):
        add(before, body, now)
    after.restore(before.snapshot({0}, "saved"), 0, "saved")
    add(after, ending, 0)
    (run,) = runs_in(after.due(5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (run.output, len(run.tool_calls)) == (long_runs.ANSWER, 100)
    assert peak < 0.75 * sum(map(len, steps))


def test_a_summarisers_line_is_no_answer_of_a_run_that_crashed_or_was_killed():
    *steps, ending = long_runs.requests(1, 3, crashes=True, result_size=100)
    crashed, killed = assembler(), assembler()
    for body in steps:
        add(crashed, body, 0)
        add(killed, body, 0)
    add(crashed, ending, 0)
    (run,) = runs_in(crashed.due(5))
    assert (run.output, run.error, run.instructions) == (
        None,
        long_runs.CRASH,
        "You audit invoices.",
    )
    assert [outcome.reason for outcome in killed.due(1000)] == ["incomplete"]


@pytest.mark.parametrize("root_time", [0, 308])
def test_a_hand_written_loop_fails_if_the_span_around_it_does(root_time):
    plan, root = chat(2, 1, "Go.", "A plan."), span(1, end=308, error="out of memory")
    _, run = play((0, export(plan)), (root_time, export(root)))[-1]
    assert (run.interaction.error, run.interaction.metadata) == ("out of memory", {})


def test_a_disk_that_cannot_be_written_to_loses_no_ending(tmp_path):
    holder = Assembler(AssemblyConfig(max_open_bytes=200_000), None, tmp_path / "absent")
    bodies = long_runs.requests(1, 15, crashes=True)
    runs = runs_in([o for now, body in enumerate(bodies) for o in add(holder, body, 3 * now)])
    assert all(map(is_provisional, runs))
    assert runs_in(holder.flush())[-1].error == long_runs.CRASH


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_packing_changes_no_recording(scenario, monkeypatch):
    plain = assemble(exports(scenario))
    monkeypatch.setattr(assembly, "LONG_TRACE_BYTES", 0)
    monkeypatch.setattr(reducing, "SMALLEST_PACKED_SPAN", 0)
    assert assemble(exports(scenario)) == plain
    monkeypatch.setattr(completeness, "_LAZY_BYTES", 0)
    monkeypatch.setattr(loading, "LONGEST_RESIDENT_TEXT", 10)
    assert assemble(exports(scenario)) == plain


def test_documents_that_the_emitter_lost_are_marked_as_missing():
    (run,) = runs_in(assemble(exports("mlflow-genai/rag")))
    assert (run.context, run.metadata) == ([], {"sources_missing": True})


def test_a_pack_gives_back_any_bytes(tmp_path):
    rng, pack, added = random.Random(1), Pack(), []
    parts = [bytes(rng.choices(b"{\n ab\0", k=rng.randrange(3000))) for _ in range(20)]
    for _ in range(60):
        records = [b"".join(rng.choices(parts, k=rng.randrange(5))) for _ in range(3)]
        added.append((records, pack.add(records, rng.choice((0, 128)))))
        if rng.random() < 0.2:
            pack.spill(tmp_path)
    for holder in (pack, Pack(pack.content())):
        assert all(list(holder.records(place)) == records for records, place in added)


@pytest.mark.parametrize("in_own_traces", [True, False])
def test_a_flood_of_database_spans_does_not_close_a_small_run(in_own_traces):
    holder, outcomes = assembler(max_open_bytes=200_000, max_spans_per_trace=1000), []
    first, ending = long_runs.requests(1, 1, crashes=True, result_size=100)
    add(holder, first, 0)
    query = {"db.statement": "SELECT * FROM invoices WHERE id = ? " * 8}
    for now in range(1, 40):
        numbers = range(100 * now, 100 * now + 100)
        body = spans(*((n // 5 if in_own_traces else 1, n, 99, query) for n in numbers))
        outcomes += add(holder, body, now)
    outcomes += add(holder, ending, 40) + holder.due(100)
    (run,) = runs_in(outcomes)
    assert (run.error, len(run.tool_calls), run.metadata) == (long_runs.CRASH, 1, {})


def test_screenshots_are_listed_and_never_held():
    holder, rng = assembler(max_open_bytes=1_000_000), random.Random(1)
    for number in range(2, 13):
        data = base64.b64encode(rng.randbytes(400_000)).decode()
        result = {"content": [{"type": "image", "data": data, "mimeType": "image/png"}]}
        assert add(holder, spans((1, number, 1, tool_span("screenshot", result))), 0) == []
    assert len(holder.snapshot({0}, 1)) < 100_000
    add(holder, spans((1, 1, None, agent_span("Look.", "I see a form."))), 0)
    (run,) = runs_in(holder.due(5))
    assert run.metadata == {"attachments": ["image"] * 11}
    assert len(json.dumps([call.result for call in run.tool_calls])) < 1000


def test_slow_steps_give_provisional_results_of_one_id_and_the_root_gets_them_all():
    outcomes = play(
        (0, export(tool(2, 1, "first"), chat(3, 1, "Go.", "A plan.", start=1))),
        (320, export(tool(4, 1, "second", start=2), chat(5, 1, "Go.", "A note.", start=320))),
        (700, export(agent(1, None, "Go.", end=700, error="out of memory"))),
    )
    runs = [run.interaction for _, run in outcomes]
    assert [(is_provisional(run), len(run.tool_calls), run.error) for run in runs] == [
        (True, 1, None),
        (True, 2, None),
        (False, 2, "out of memory"),
    ]
    assert len({run.id for run in runs}) == 1


@pytest.mark.parametrize(
    ("make", "longest"),
    [
        (lambda n: span(n, 1), 10),
        (lambda n: span(n, 1, flags=0x300), 12),
        (lambda n: agent(n, 1, "Open?", "Yes.", start=n), 120),
        (lambda n: chat(n, 1, f"Question {n}?", "Yes.", start=n), 480),
    ],
)
def test_a_trace_that_never_falls_silent_lets_go_of_its_first_receipt(make, longest):
    holder = assembler(root_wait_seconds=10, missing_wait_seconds=1)
    for now in range(0, longest + 10, 1 if longest < 100 else 5):
        holder.add(export(make(now + 2)), now, now)
        holder.due(now)
    assert 0 not in holder.held()


def test_the_many_runs_of_a_workers_endless_trace_are_all_scored():
    timeline = [(n, export(agent(n, 1, "Open?", "Yes.", start=n))) for n in range(2, 102)]
    outcomes = play(*timeline, into=assembler(max_spans_per_trace=20))
    assert len({run.interaction.id for _, run in outcomes}) == len(outcomes) == 100
