"""The `score` command."""

import json
import os
import pty
import subprocess

from tests.support.interactions import CARD, good, leaking, unanswered
from tests.support.judge import FakeJudge, verdict
from tests.support.service import COMMAND, cli, json_lines
from tests.traces.replay import RECORDINGS


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_results_are_printed_as_read_and_nothing_is_sampled_or_stored(tmp_path):
    text = lines(good("a", input="¿Dónde está 我的订单?"), leaking("b"))
    env = {"AGENT_MONITOR_SAMPLING__RATE": "0", "LC_ALL": "C", "PYTHONUTF8": "0"}
    done = cli("score", "-", "--format", "jsonl", input=text, cwd=tmp_path, env=env)
    first, second = json_lines(done.stdout)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (0, "", [])
    assert (first["passed"], first["interaction"]["input"]) == (True, "¿Dónde está 我的订单?")
    assert second["failed_dimensions"] == ["pii"]
    assert CARD in second["interaction"]["output"]


def test_bad_rows_and_files_are_named_and_the_rest_of_a_folder_is_scored(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.jsonl").write_text(lines(good("a")) + "oops\n" + lines(good("b")))
    (tmp_path / "sub/b.csv").write_text("id,input,output\nc,Open?,Yes.\n")
    for ignored in ("README.md", ".hidden.json"):
        (tmp_path / ignored).write_text("not data")
    done = cli("score", ".", "a.jsonl", "absent.json", "--format", "jsonl", cwd=tmp_path)
    assert [result["id"] for result in json_lines(done.stdout)] == ["a", "b", "c"]
    assert done.returncode == 2
    assert done.stderr.splitlines() == [
        "error: a.jsonl: line 2: not valid JSON, or not an object",
        "error: absent.json: No such file or directory",
        "not scored: 2 malformed",
    ]


def test_nothing_to_score_is_an_error_that_says_why():
    done = cli("score", "-", *(RECORDINGS / "openllmetry/no-content").glob("0*"), input="")
    assert (done.returncode, done.stdout) == (2, "")
    for said in ("not scored: 1 no_content", "TRACELOOP_TRACE_CONTENT", "nothing to score"):
        assert said in done.stderr


def test_the_table_shows_failures_with_evidence_and_obeys_nothing_in_the_text():
    records = [leaking("[bold]leak", question="[/red]\x1b[2J?"), *map(good, range(30))]
    done = cli("score", "-", input=lines(*records, *map(unanswered, range(100, 160))))
    assert done.returncode == 0
    for shown in ("[bold]leak", "[/red]", f"- {CARD}", "11 more failures", "91 scored, 61 failed"):
        assert shown in done.stdout
    assert "\x1b" not in done.stdout
    assert "answered 0.341 31 60 0 0" in " ".join(done.stdout.split())


def test_a_terminal_gets_a_progress_bar_and_the_results_stay_clean():
    screen, terminal = pty.openpty()
    done = subprocess.run(
        [*COMMAND, "score", "-", "--format", "jsonl"],
        input=lines(good("a")).encode(),
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        check=True,
    )
    assert b"1 scored" in os.read(screen, 2**16)
    assert json.loads(done.stdout)["id"] == "a"
    os.close(screen)
    os.close(terminal)


def test_judged_interactions_overlap_and_stay_in_order(tmp_path):
    (tmp_path / "checks.py").write_text("def noisy(run):\n    print('debug')\n    return 1 / 0\n")

    def script(call):
        is_slow = "slow one" in call.prompt
        return verdict(call, score=1 if is_slow else 5, delay=1 if is_slow else 0.05)

    with FakeJudge(script) as judge:
        dimensions = {
            "helpful": {"scorer": "judge", "criteria": "It helps."},
            "noisy": {"scorer": "checks.py:noisy"},
        }
        config = {"judge": judge.config(concurrency=4), "dimensions": dimensions}
        (tmp_path / "monitor.yaml").write_text(json.dumps(config))
        text = lines(good(0, input="The slow one?"), *map(good, range(1, 20)))
        options = ["--config", tmp_path / "monitor.yaml", "--format", "jsonl"]
        done = cli("score", "-", *options, input=text)
    scores = [(r["id"], r["scores"]["helpful"]["score"]) for r in json_lines(done.stdout)]
    assert scores == [(str(number), 1 if number else 0) for number in range(20)]
    assert 1 < judge.most_in_flight <= 4
    assert "noisy could not be scored for 20" in done.stderr
