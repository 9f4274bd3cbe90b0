"""Reading eval sets."""

import json
import random

import pytest

from monitor.errors import InputError
from monitor.regression import load_cases
from tests.regression.sets import call, case, rubric, turn, write, write_set
from tests.support.needs import shared
from tests.support.service import cli, json_lines

HELLO = case("hello", turn("Hi", "Hello"))


def test_every_public_variant_has_its_counts():
    folder = shared("data/evalsets")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        cases = load_cases([folder / name])
        assert expected == {
            "cases": len(cases),
            "turns": sum(len(found.turns) for found in cases),
            "tool_calls": sum(found.expected_tool_call_count for found in cases),
        }, name


def test_public_look_alikes_are_refused_by_name():
    with pytest.raises(InputError, match=r"case_id\.json: .*`eval_id`.*trpc_math.*`tools`"):
        load_cases([shared("data/evalsets")])


def test_list_prints_counts_and_needs_no_agent(tmp_path):
    question = "¿Dónde está 我的订单?"
    path = write_set(tmp_path / "a.json", case(question, turn("a", calls=[call("x")]), turn("b")))
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = cli("test", path, "--list", "--format", "jsonl", env=locale)
    assert json_lines(done.stdout) == [{"id": question, "turns": 2, "tool_calls": 1}]


def test_a_turn_is_read_whole(tmp_path):
    events = [
        {"content": {"parts": [{"functionCall": {"id": n, "name": "get", "args": {"userId": n}}}]}}
        for n in "12"
    ] + [
        {"content": {"parts": [{"functionCall": {"name": "adk_request_confirmation"}}]}},
        {"content": {"parts": [{"functionResponse": {"id": "2", "name": "get", "response": 2}}]}},
    ]
    written = {
        "userContent": {"parts": [{"text": "One"}, {"text": "Two"}]},
        "finalResponse": {"parts": [{"text": "Hmm", "thought": True}, {"text": "Done"}]},
        "intermediateData": {"invocationEvents": events},
    }
    whole = case(7, written, rubrics=[rubric("kind", "It is kind.")], sessionInput=None)
    (found,) = load_cases([write_set(tmp_path / "a.json", whole)])
    (read,) = found.turns
    assert (found.id, read.input, read.expected_output) == ("7", "One\nTwo", "Done")
    assert [(c.args, c.result) for c in read.expected_tool_calls] == [
        ({"userId": "1"}, None),
        ({"userId": "2"}, 2),
    ]
    assert [r.text for r in read.rubrics] == ["It is kind."]


def test_a_folder_gives_its_eval_sets_once_and_passes_over_other_json(tmp_path):
    write_set(tmp_path / "b" / "plain.json", case("b", turn("q")))
    write_set(tmp_path / "a.test.json", case("a", turn("q")))
    write_set(tmp_path / ".adk" / "old.test.json", case("hidden", turn("q")))
    write(tmp_path / "all.json", {"test_files": ["a.test.json", "all.json", "b/plain.json"]})
    write(tmp_path / "package.json", {"name": "x"})
    write(tmp_path / "b" / "test_config.json", {"criteria": {"pii": 1}})
    cases = load_cases([tmp_path, tmp_path / "a.test.json"])
    assert [(c.id, c.criteria and c.criteria.entries) for c in cases] == [
        ("a", None),
        ("b", {"pii": 1}),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_files_as_windows_saves_them(tmp_path, encoding, name):
    lines = ['{"prompt": "Wo\u2028ist é?", "expectedOutput": "Da"}', '{"input": "b", "id": 5}']
    text = "\r\n\r\n".join(lines) if name == "a.jsonl" else f"[{','.join(lines)}]\r\n"
    (tmp_path / name).write_bytes(text.encode(encoding))
    if (encoding, name) == ("utf-16", "a.jsonl"):
        with pytest.raises(InputError, match="not UTF-8"):
            load_cases([tmp_path / name])
        return
    first, second = load_cases([tmp_path / name])
    assert (first.turns[0].input, first.turns[0].expected_output) == ("Wo\u2028ist é?", "Da")
    assert (first.id, second.id) == (f"{name}:1", "5")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not valid JSON"),
        ("", "not valid JSON"),
        ("[" * 5000, "nested more than"),
        ("3", "must be an object"),
        ({"cases": []}, "no `eval_cases`"),
        ([{"question": "Hi"}], r"\[0\] is not a test case"),
        ({"eval_cases": [HELLO, HELLO]}, "2 cases have the id 'hello'"),
        ({"eval_cases": [{"eval_id": "a"}]}, "no `conversation`"),
        ({"eval_cases": [case("a", {"user_content": "Hi"})]}, "user_content must be an object"),
        ({"eval_cases": [case("a", turn("q", final_reponse={}))]}, "`final_reponse`"),
        ({"eval_cases": [case("a", turn("q", final_response={"content": "x"}))]}, "`content`"),
        ({"eval_cases": [case("a", turn("q", final_response={"parts": [{"txt": "x"}]}))]}, "`txt`"),
        ({"eval_cases": [case("a", turn("q", calls=[{"name": "f", "input": {}}]))]}, "`input`"),
        ([{"query": "q", "referense": "a"}], "`referense`"),
        ([{"input": "q", "expected_ouput": "a"}], "`expected_ouput`"),
        ({"test_files": ["gone.json"]}, "No such file"),
        ({"test_files": ["a\0b"]}, "null"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_cause(tmp_path, content, cause):
    path = tmp_path / "bad.test.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(InputError, match=cause) as refusal:
        load_cases([tmp_path])
    assert str(tmp_path) in str(refusal.value)


def test_any_damage_gives_cases_or_a_refusal(tmp_path):
    recorded = {"failed_dimensions": ["pii"], "history": [{"role": "user", "content": "q"}]}
    recorded |= {"context": ["c"], "tool_calls": [call("f")]}
    full = turn("q", "a", [call("f", x=1)], rubrics=[rubric("r", "t")])
    documents = [
        {"eval_cases": [case("a", full, metadata={"agent_monitor": recorded}, session_input={})]},
        [{"name": "n", "data": [{"query": "q", "expected_tool_use": [{"tool_name": "f"}]}]}],
        [{"input": "q", "expected_tool_calls": [call("f")], **recorded}],
    ]
    rng, refused = random.Random(7), 0
    for _ in range(600):
        document = node = json.loads(json.dumps(rng.choice(documents)))
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list)) or rng.random() < 0.2:
                break
            node = node[key]
        node[key] = rng.choice([None, 1, 1.5, True, "", "x", [], {}, [[]], [None], {"a": {}}])
        try:
            load_cases([write(tmp_path / "a.json", document)])
        except InputError:
            refused += 1
    assert 100 < refused < 600
