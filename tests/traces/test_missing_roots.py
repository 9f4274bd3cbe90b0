"""A run without its root is scored only where its agent's runs normally lack one."""

import json

from monitor.traces.missing_roots import RootHistory
from tests.support.service import cli, json_lines
from tests.traces.build import REMOTE, agent, assembler, chat, document, export


def traced(number, *spans):
    return [{**one, "traceId": f"{number + 1:032x}"} for one in spans]


def rooted(number, minute):
    return traced(number, agent(1, None, "Open?", "Yes.", start=60 * minute))


def rootless(number, minute, **fields):
    return traced(number, chat(2, 1, "Go.", "A plan.", start=60 * minute, **fields))


def scored(*traces, history=None, service="shop"):
    history, holder, found = history or RootHistory(), assembler(), []
    for spans in traces:
        holder.add(export(*spans, service=service), 0, 0)
        found += history.without_cut_off_runs(holder.flush())
    return [not hasattr(one, "reason") for one in found]


def test_a_kill_that_cuts_off_many_runs_passes_none():
    killed = [rootless(n, n % 2 + 2) for n in range(2, 100)]
    assert scored(rooted(0, 0), rooted(1, 1), *killed) == [True] * 2 + [False] * 98


def test_emitters_that_send_no_root_are_scored_beside_those_that_do():
    history = RootHistory()
    scored(rooted(0, 0), history=history, service="another")
    assert all(scored(*(rootless(n, n // 3) for n in range(1, 12)), history=history))
    assert all(scored(rooted(0, 0), rootless(1, 0, flags=REMOTE)))
    assert all(scored(rooted(0, 0), traced(1, agent(2, 1, "Open?", "Yes."))))


def test_an_agent_that_stops_sending_roots_is_scored_again_after_half_an_hour():
    before = [rooted(n, n) for n in range(90)]
    after = scored(*before, *(rootless(n, n) for n in range(90, 130)))[90:]
    assert after == [False] * 31 + [True] * 9


def test_roots_that_always_come_late_are_roots_all_the_same():
    runs = [spans for n in range(5) for spans in (rootless(n, 2 * n), rooted(n, 2 * n + 1))]
    assert scored(*runs) == [True, True] + [False, True] * 4


def test_a_file_does_not_pass_a_killed_run(tmp_path):
    path = tmp_path / "traces.json"
    path.write_text(json.dumps(document(*rootless(0, 0), *rooted(1, 1))))
    done = cli("score", path, "--format", "jsonl")
    assert [one["interaction"]["output"] for one in json_lines(done.stdout)] == ["Yes."]
    assert "killed" in done.stderr
