"""When a run is released, and what is made of resent, late and missing spans."""

import pytest

from monitor.errors import InputError
from scorers import Evaluator
from tests.traces.build import (
    REMOTE,
    TRACE,
    agent,
    asks,
    assembler,
    chat,
    export,
    logs,
    play,
    said,
    span,
    tool,
)

QUESTION, ANSWER = "Opening hours?", "9 to 5."
WHOLE = (chat(2, 1, QUESTION, ANSWER), agent(1, None, QUESTION, ANSWER))
EVENTS = (
    ("gen_ai.user.message", {"content": QUESTION}),
    ("gen_ai.choice", {"message": {"content": ANSWER}}),
)


def summary(outcomes):
    return [(now, getattr(o, "reason", None) or o.interaction.output) for now, o in outcomes]


def traced(number, *spans):
    return export(*({**one, "traceId": f"{number:032x}"} for one in spans))


def test_a_root_that_comes_90_seconds_after_a_tool_is_scored_once():
    outcomes = play((0, export(tool(2, 1, "look"))), (90, export(agent(1, None, QUESTION, ANSWER))))
    assert summary(outcomes) == [(92, ANSWER)]
    interaction = outcomes[0][1].interaction
    assert interaction.id == f"{TRACE}-{1:016x}"
    assert [call.name for call in interaction.tool_calls] == ["look"]


def test_without_its_root_an_answer_is_scored_late_under_the_id_of_the_root():
    holder = assembler()
    outcomes = play((0, export(WHOLE[0])), (400, export(WHOLE[1])), into=holder)
    assert summary(outcomes) == [(300, ANSWER), (402, ANSWER)]
    assert {run.interaction.id for _, run in outcomes} == {f"{TRACE}-{1:016x}"}
    assert [run.interaction.metadata for _, run in outcomes] == [{"root_missing": True}, {}]
    assert holder.late_spans == 0


@pytest.mark.parametrize(
    "fragment",
    [chat(2, 1, QUESTION, asks("slow")), chat(2, 1, QUESTION, error="429"), tool(2, 1, "look")],
)
def test_without_root_or_answer_a_run_is_incomplete_and_never_a_failure(fragment):
    assert summary(play((0, export(fragment)))) == [(300, "incomplete")]


def test_a_tool_slower_than_the_wait_does_not_cost_the_answer():
    rest = export(tool(3, 1, "slow", start=1), chat(4, 1, QUESTION, ANSWER, start=2), agent(1))
    outcomes = play((0, export(chat(2, 1, QUESTION, asks("slow")))), (500, rest))
    assert summary(outcomes) == [(300, "incomplete"), (502, ANSWER)]


def test_content_in_logs_is_waited_for_on_either_side_of_the_spans():
    spans = export(chat(2, 1), span(1, kind=2))
    assert summary(play((0, spans), (20, logs(2, *EVENTS)))) == [(22, ANSWER)]
    assert summary(play((0, logs(2, *EVENTS)), (20, spans))) == [(22, ANSWER)]
    assert summary(play((0, spans), (1, logs(2, EVENTS[1])), (9, logs(2, *EVENTS)))) == [
        (11, ANSWER)
    ]
    assert summary(play((0, logs(2, *EVENTS)))) == [(300, "incomplete")]
    holder = assembler()
    assert summary(play((0, spans), (60, logs(2, *EVENTS)), into=holder)) == [(30, "no_content")]
    assert holder.late_spans == 2


def test_a_requested_tool_is_waited_for():
    first = export(
        chat(2, 1, QUESTION, asks("look")), chat(4, 1, QUESTION, ANSWER, start=2), agent(1)
    )
    ((now, run),) = play((0, first), (10, export(tool(3, 1, "look", start=1))))
    assert (now, run.whole, run.interaction.tool_calls[0].result) == (12, True, "done")
    ((now, run),) = play((0, first))
    assert (now, run.whole, run.interaction.tool_calls[0].error) == (30, False, None)


def test_a_resent_trace_is_a_duplicate_and_a_straggler_is_late():
    holder = assembler()
    timeline = [(0, export(*WHOLE)), (10, export(*WHOLE)), (20, export(tool(3, 1, "look")))]
    assert summary(play(*timeline, into=holder)) == [(2, ANSWER), (12, "duplicate")]
    assert holder.late_spans == 1


@pytest.mark.parametrize(("flags", "wait"), [(REMOTE, 2), (0, 30), (0x100, 300)])
def test_runs_beneath_a_parent_that_never_comes_are_each_scored(flags, wait):
    runs = [(400 * n, export(agent(n + 1, 99, QUESTION, f"A{n}", flags=flags))) for n in range(2)]
    outcomes = play(*runs)
    assert summary(outcomes) == [(wait, "A0"), (400 + wait, "A1")]
    assert [(run.interaction.id[-1], run.whole) for _, run in outcomes] == [
        ("1", True),
        ("2", True),
    ]


def test_a_run_that_outlives_its_request_is_scored():
    outcomes = play((0, export(span(9, kind=2))), (60, export(agent(1, 9, QUESTION, ANSWER))))
    assert summary(outcomes) == [(2, "not_an_agent"), (62, ANSWER)]


def test_other_logs_and_the_monitors_own_events_open_nothing():
    holder = assembler()
    holder.add(logs(1, ("gen_ai.evaluation.result", {}), ("cache.miss", {})), 0, 0)
    assert (len(holder), holder.flush()) == (0, [])


def test_sampling_is_asked_once_per_trace_and_again_with_the_agent():
    asked = []
    refusing = assembler(lambda *question: asked.append(question))
    timeline = [(0, export(WHOLE[0])), (5, export(WHOLE[1]))]
    assert summary(play(*timeline, into=refusing)) == [(0, "sampled_out")]
    assert asked == [(bytes.fromhex(TRACE), None)]
    by_agent = assembler(lambda _, name: name != "shop")
    assert summary(play(*timeline, into=by_agent)) == [(7, "sampled_out")]


def test_an_unkeyed_trace_is_scored_if_one_record_holds_it_or_its_time_is_accounted_for():
    def outcome(*records):
        ((_, only),) = play(*enumerate(export(*spans) for spans in records), scattered=True)
        return only.interaction.metadata if hasattr(only, "interaction") else only.detail

    root = agent(1, None, QUESTION, ANSWER, end=2)
    result = {"type": "tool_call_response", "id": "c1", "response": "done"}
    prompt = [said("user", QUESTION), said("assistant", asks("look")), said("tool", result)]
    look, reply = tool(2, 1, "look"), chat(3, 1, prompt, ANSWER, start=1)
    with_pauses = (tool(2, 1, "look", start=0.1, end=0.5), reply)
    assert outcome([look], [reply, root]) == outcome([*with_pauses, root]) == {}
    assert outcome([chat(3, 1, QUESTION, ANSWER, start=1), root]) == {"sources_missing": True}
    for records in ([[root]], [[reply, root]], [[look, reply]], [with_pauses, [root]]):
        assert "partition_traces_by_id" in outcome(*records)


@pytest.mark.parametrize("has_sent_a_child", [False, True])
def test_unkeyed_runs_of_one_span_are_scored_if_their_service_writes_no_others(has_sent_a_child):
    timeline = [(number, traced(number, WHOLE[1])) for number in range(1, 6)]
    timeline += [(0, traced(9, WHOLE[0]))] * has_sent_a_child
    outcomes = {what for _, what in summary(play(*timeline, scattered=True))}
    assert outcomes == {"incomplete" if has_sent_a_child else ANSWER}


def test_a_snapshot_frees_its_receipts_and_survives_a_restart():
    before = assembler()
    before.add(export(tool(2, 1, "look")), 0, "a")
    before.add(traced(7, *WHOLE), 0, "a")
    before.add(export(chat(3, 1, QUESTION, ANSWER, start=1)), 0, "b")
    assert len(before.due(2)) == 1
    assert (before.held(), before.is_open(TRACE)) == ({"a", "b"}, True)
    data = before.snapshot({"a"}, "c")
    assert before.held() == {"c"}
    after = assembler()
    after.restore(data, 0, "c")
    for holder in (before, after):
        holder.add(export(agent(1)), 5, "d")
        (run,) = holder.due(7)
        assert (run.interaction.output, len(run.interaction.tool_calls)) == (ANSWER, 1)
        assert holder.held() == set()
    for damaged in (b"\x09" + data[1:], data[:-5]):
        with pytest.raises(InputError):
            after.restore(damaged, 9, "e")


@pytest.mark.parametrize("limit", [{"max_open_traces": 10}, {"max_open_bytes": 15_000}])
def test_over_a_limit_complete_runs_go_before_unfinished_ones(limit):
    holder = assembler(**limit)
    holder.add(export(tool(2, 1, "look")), 0, 0)
    for number in range(1, 40):
        holder.add(traced(number, *WHOLE), 0, 0)
        assert all(run.whole for run in holder.due(0))
        assert len(holder) <= 10
    assert holder.is_open(TRACE)
    for number in range(40, 100):
        holder.add(traced(number, tool(2, 1, "look")), 1, 0)
    assert "incomplete" in {getattr(outcome, "reason", None) for outcome in holder.due(1)}
    assert len(holder) < 30
    assert not holder.is_open(TRACE)


def test_the_rest_of_a_trace_that_a_bug_stopped_is_kept_for_its_replay(monkeypatch):
    with monkeypatch.context() as bug:
        bug.setattr("monitor.traces.completeness.find_trees", None)
        outcomes = play((0, export(tool(3, 1, "look"))), (60, export(*WHOLE)))
    fixed = assembler()
    for _, outcome in outcomes:
        fixed.restore(outcome.unstored.content, 0, "letter")
    (run,) = fixed.flush()
    assert (run.interaction.output, len(run.interaction.tool_calls)) == (ANSWER, 1)


def test_a_trace_past_a_limit_is_too_large_and_reported_once():
    many = export(*(tool(number, 1, "look") for number in range(2, 9)))
    small = assembler(max_spans_per_trace=5)
    assert summary(play((0, many), (1, export(*WHOLE)), into=small)) == [(0, "too_large")]
    assert small.late_spans == len(WHOLE)
    assert summary(play((0, export(agent(1, None, "?", "a" * 4_000_001))))) == [(2, "too_large")]
    assert (
        summary(play((0, export(agent(1, None, "?", "語" * 1_000_000)))))[0][1] == "語" * 1_000_000
    )


@pytest.mark.parametrize(
    "spans", [[{**WHOLE[1], "events": [7]}], [agent(1, 2, "?", "!"), agent(2, 1, "?", "!")]]
)
def test_a_broken_trace_harms_no_other(spans):
    outcomes = play((0, export(*spans)), (0, traced(7, *WHOLE)))
    assert summary(outcomes) == [(2, "malformed"), (2, ANSWER)]


def test_spans_that_were_given_up_on_do_not_make_a_late_answer_look_invented():
    early = export(tool(2, 1, "fee", result="40 euros"))
    late = export(
        tool(3, 1, "days", result="3 days"), agent(1, None, "Fee?", "40 euros, in 3 days.")
    )
    for root_time, outcome in ((200, "scored"), (500, "scored"), (4000, "skipped")):
        _, run = play((0, early), (root_time, late), until=4010)[-1]
        result = Evaluator().evaluate(run.interaction)
        assert (result.passed, result.scores["factual_consistency"].outcome) == (True, outcome)
