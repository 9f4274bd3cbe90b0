import json
import random

import msgspec
import pytest

from monitor.config import load_config
from monitor.errors import InputError
from monitor.scoring.learning.examples import from_runs
from monitor.scoring.learning.validation import learn
from scorers import Interaction, ToolCall
from scorers.learned import Learned
from scorers.learned.features import features_of
from scorers.redaction import Redactor
from tests.support.conversations import labelled_runs, talk, write_jsonl
from tests.support.service import cli, json_lines


def runs_of(records):
    return [msgspec.convert(record, Interaction) for record in records]


def learned(records, group=None, scope="turn"):
    return learn(from_runs(runs_of(records), "label", group, scope, Redactor()))


def scorer_of(report, folder):
    (folder / "model.json").write_bytes(report.model.encode())
    return Learned(str(folder / "model.json"))


@pytest.fixture(scope="module")
def report():
    return learned(labelled_runs(200), "task")


def test_a_model_learned_from_files_scores_new_runs_and_names_its_signs(tmp_path):
    train = write_jsonl(tmp_path / "train.jsonl", labelled_runs(200))
    done = cli("learn", train, "--label", "label", "--group", "task", "--out", tmp_path / "m.json")
    assert done.returncode == 0, done.stderr
    assert 'the agent says "somebody"' in done.stdout and "12 groups" in done.stdout
    assert "somebody" not in (tmp_path / "m.json").read_text().lower()

    config = tmp_path / "monitor.yaml"
    config.write_text("dimensions: {success: {scorer: learned, model: m.json, threshold: 0.5}}")
    new = write_jsonl(tmp_path / "new.jsonl", labelled_runs(50, seed=1))
    results = json_lines(cli("score", new, "--config", config, "--format", "jsonl").stdout)
    by_answer = {True: [], False: []}
    for result in results:
        by_answer["Somebody" in result["interaction"]["output"]].append(result["scores"]["success"])
    assert max(s["score"] for s in by_answer[True]) < min(s["score"] for s in by_answer[False])
    assert all(score["evidence"][0].startswith("the agent says") for score in by_answer[True])


def test_random_labels_exit_1_and_write_nothing_unless_forced(tmp_path):
    draw = random.Random(0)
    noise = [run | {"metadata": {"label": draw.random() < 0.5}} for run in labelled_runs(100)]
    out = tmp_path / "m.json"
    command = ("learn", write_jsonl(tmp_path / "n.jsonl", noise), "--label", "label", "--out", out)
    done = cli(*command)
    assert (done.returncode, out.exists()) == (1, False) and "no better than chance" in done.stdout
    assert (cli(*command, "--force").returncode, out.exists()) == (0, True)


def test_what_only_tells_the_groups_apart_does_not_beat_chance():
    good_tasks = ("lamp", "desk", "chair", "kettle", "mirror", "rug")
    runs = [run | {"output": "Soon."} for run in labelled_runs(200)]
    for run in runs:
        run["metadata"]["label"] = run["metadata"]["task"] in good_tasks
    assert learned(runs).beats_chance
    assert not learned(runs, "task").beats_chance


def test_a_word_of_one_group_alone_has_no_weight(tmp_path):
    runs = list(labelled_runs(200))
    for run in runs:
        if run["metadata"]["task"] == "lamp" and not run["metadata"]["label"]:
            run["output"] += " Zanzibar."
    scorer = scorer_of(learned(runs, "task"), tmp_path)
    plain, marked = (Interaction(input="Hi", output=text) for text in ("Soon.", "Soon. Zanzibar."))
    assert scorer(plain).score == scorer(marked).score


def test_where_a_written_value_came_from_carries_over_to_other_tools(tmp_path):
    def run(number, tool, is_found):
        found = ToolCall("find_user", {"name": "Ann"}, {"email": f"ann{number}@acme.org"})
        address = f"ann{number}@acme.org" if is_found else "ann@example.com"
        calls = [found, ToolCall(tool, {"to": address}, "OK")]
        return {"id": str(number), "input": "Tell Ann.", "output": "Done.", "tool_calls": calls}

    runs = [
        run(n, f"send_{'abcdefg'[n % 7]}", n % 2) | {"metadata": {"label": n % 2, "task": n % 7}}
        for n in range(70)
    ]
    scorer = scorer_of(learned(msgspec.to_builtins(runs), "task"), tmp_path)
    bad, good = (scorer(Interaction(**run(99, "forward_note", found))) for found in (False, True))
    assert bad.score < 0.5 < good.score
    assert "a write had an address from nowhere" in bad.evidence


@pytest.mark.parametrize(
    ("count", "metadata", "message"),
    [
        (20, None, "too few labels"),
        (60, {"label": 1}, "all 60 labels are good"),
        (60, {"label": 4}, "from 0 to 1"),
        (60, {"lable": 1}, "the keys there are: lable"),
    ],
)
def test_labels_that_cannot_teach_are_refused(count, metadata, message):
    with pytest.raises(InputError, match=message):
        learned(labelled_runs(count, **{"metadata": metadata} if metadata else {}))


def test_a_model_of_sessions_scores_sessions(tmp_path):
    records = [
        turn
        for run in labelled_runs(80)
        for turn in talk(
            run["id"], (run["input"], run["output"]), ("Bye", "Bye."), metadata=run["metadata"]
        )
    ]
    report = learned(records, scope="session")
    assert report.beats_chance and report.model.examples == 80
    entry = {"scorer": "learned", "model": scorer_of(report, tmp_path).model}
    config = load_config(None, {"dimensions": {"success": entry}})
    assert config.session_dimensions[-1].threshold == report.model.threshold


def test_raw_and_redacted_text_score_alike_and_ids_change_nothing(tmp_path):
    runs = list(labelled_runs(120))
    for run in runs:
        address = f"{'ann' if run['metadata']['label'] else 'bob'}@{run['metadata']['task']}.org"
        run["input"] += f" Write to {address} or call +44 20 7946 0958."
        run["tool_calls"] = [ToolCall("send_note", {"to": address}, f"Sent to {address}")]
    scorer = scorer_of(learned(msgspec.to_builtins(runs)), tmp_path)
    for run in runs_of(msgspec.to_builtins(runs[:10])):
        redacted = Redactor().start().interaction(run)
        other = msgspec.structs.replace(redacted, id="x", version="9", model="m", metadata={})
        assert redacted.input != run.input and scorer(other).score == scorer(run).score


def test_an_amount_does_not_come_from_the_number_of_a_placeholder():
    refund = ToolCall("send_refund", {"amount": 50}, "Sent")
    run = Interaction(input="I am <NAME_1502>.", output="Done.", tool_calls=[refund])
    assert features_of(run, ())["written"] == {b"the amount of a write came from nowhere"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"threshold": "x"}), "is damaged"),
        (lambda text: json.dumps({"agent_monitor_model": 99}), "newer agent-monitor"),
        (lambda text: json.dumps(json.loads(text) | {"checks": ["x"]}), "unknown here"),
    ],
)
def test_a_bad_model_file_gives_one_line(report, tmp_path, change, message):
    path = tmp_path / "m.json"
    path.write_text(change(report.model.encode().decode()))
    with pytest.raises(InputError, match=message) as raised:
        load_config(None, {"dimensions": {"success": {"scorer": "learned", "model": str(path)}}})
    assert "\n" not in str(raised.value)
