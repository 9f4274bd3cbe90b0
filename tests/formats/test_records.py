"""Plain interaction records, as HTTP and Kafka bring them."""

import io
import json
import random
from datetime import UTC, datetime

import pytest

from monitor.config.sections import RecordsConfig
from monitor.errors import InputError
from monitor.formats import json_values
from monitor.formats.outcome import Run
from monitor.formats.records import read_records
from scorers import Message, ToolCall

BASE = {"input": "Open?", "output": "Yes."}
LINE = json.dumps(BASE)


def read(body, origin="", **fields):
    body = body if isinstance(body, str) else json.dumps(body)
    return read_records(body.encode(errors="surrogateescape"), RecordsConfig(fields=fields), origin)


def one(record, **fields):
    (outcome,) = read(record, **fields)
    assert isinstance(outcome, Run), outcome
    return outcome.interaction


@pytest.mark.parametrize(
    ("given", "field", "value"),
    [
        ({"id": 17}, "id", "17"),
        ({"id": 0}, "id", "0"),
        ({"version": 1.0}, "version", "1.0"),
        ({"sessionId": 5}, "session_id", "5"),
        ({"trace_id": "4BF9"}, "trace_id", "4bf9"),
        ({"agent": None}, "agent", "default"),
        ({"input": ""}, "input", ""),
        ({"input": None, "error": True}, "input", None),
        ({"prompt": "Other?"}, "input", "Open?"),
        ({"output": None}, "output", None),
        ({"output": 42}, "output", "42"),
        ({"output": {"total": 5}}, "output", '{"total":5}'),
        ({"output": {"role": "assistant", "content": "Hi"}}, "output", "Hi"),
        ({"output": "Booked \ud83d"}, "output", "Booked \ufffd"),
        ({"expectedOutput": "No."}, "expected_output", "No."),
        ({"context": "One."}, "context", ["One."]),
        ({"context": ["a", None, {"page_content": "b"}]}, "context", ["a", "b"]),
        ({"error": False}, "error", None),
        ({"error": ""}, "error", None),
        ({"error": "FALSE"}, "error", None),
        ({"error": True}, "error", "failed"),
        ({"error": {"message": "Timed out"}}, "error", "Timed out"),
        ({"expected_tool_calls": []}, "expected_tool_calls", []),
        ({"expected_tool_calls": ["f"]}, "expected_tool_calls", [ToolCall("f")]),
        ({"latency_seconds": "1.5"}, "latency_seconds", 1.5),
        ({"latency_seconds": "0,125"}, "latency_seconds", 0.125),
        ({"latency_seconds": "N/A"}, "latency_seconds", None),
        ({"input_tokens": "1.200"}, "input_tokens", 1200),
        ({"messages": 3}, "input", "Open?"),
        ({"formatRules": [{"type": "x"}]}, "metadata", {"format_rules": [{"type": "x"}]}),
        (
            {"tool_calls": [{"name": "f", "args": '{"id": 1}', "result": "[2]", "error": False}]},
            "tool_calls",
            [ToolCall("f", {"id": 1}, [2])],
        ),
    ],
)
def test_a_field_is_read_in_its_usual_forms(given, field, value):
    assert getattr(one(BASE | given), field) == value


def test_aliases():
    run = one({"prompt": "Open?", "actualOutput": "Yes."})
    assert (run.input, run.output) == ("Open?", "Yes.")


@pytest.mark.parametrize(
    "spelling",
    [
        "2027-01-31T14:05:00Z",
        "2027-01-31t14:05:00z",
        "2027-01-31T16:05:00.000000000+02:00",
        "2027-01-31 14:05",
        "2027-01-31 14:05:00 UTC",
        "2027-01-31 15:05:00 +0100",
        "2027/1/31 14:05:00",
        "31/01/2027 14:05",
        "1/31/2027 2:05 PM",
        "31.01.2027 14:05",
        "31-Jan-2027 14:05",
        "January 31st, 2027 at 2:05 pm",
        "Sun, 31 Jan 2027 14:05:00 GMT",
        "Sun Jan 31 14:05:00 UTC 2027",
        "46418.586806",
        "1801404300",
        1801404300,
        1801404300_000,
        1801404300_000_000_000,
    ],
)
def test_a_timestamp_is_read_in_its_usual_spellings(spelling):
    assert one(BASE | {"timestamp": spelling}).timestamp == datetime(2027, 1, 31, 14, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("record", "reason", "cause"),
    [
        ({"output": "SECRET"}, "malformed", "input is missing"),
        ({"input": "SECRET"}, "malformed", "output is missing"),
        ({"error": "SECRET"}, "malformed", "neither input nor output"),
        (BASE | {"input": None}, "malformed", "input is null"),
        (BASE | {"timestamp": "SECRET"}, "malformed", "timestamp is not a time"),
        (BASE | {"timestamp": "2027-01-31 14:05 EST"}, "malformed", "timestamp is not a time"),
        (BASE | {"timestamp": "01/02/2027"}, "malformed", "day first or month first"),
        (BASE | {"tool_calls": "SECRET"}, "malformed", "tool_calls must be a list"),
        (BASE | {"tool_calls": [{"args": "SECRET"}]}, "malformed", "needs a name"),
        (BASE | {"history": [{"content": "SECRET"}]}, "malformed", "needs a role"),
        (BASE | {"id": ["SECRET"]}, "malformed", "id must be"),
        (BASE | {"latency_seconds": "1,200"}, "malformed", "thousands or decimals"),
        ({"messages": [{"role": "user", "says": "SECRET"}]}, "malformed", "a role and content"),
        (BASE | {"input_tokens": -1}, "malformed", "input_tokens must be"),
        ({"messages": [{"role": "user", "content": "SECRET"}]}, "malformed", "does not end with"),
        ("SECRET", "malformed", "must be a JSON object"),
        (BASE | {"context": ["SECRET" * 400_000] * 2}, "too_large", "4,000,000 characters"),
    ],
)
def test_a_bad_record_names_its_place_and_cause_but_not_its_text(record, reason, cause):
    before, bad, after = read([BASE, record, BASE])
    assert (type(before), bad.reason, type(after)) == (Run, reason, Run)
    assert bad.detail.startswith("line 1, item 2: ")
    assert cause in bad.detail
    assert "SECRET" not in bad.detail


@pytest.mark.parametrize(
    "bad",
    [
        "not json",
        '{"input": "cut sho',
        '{"input": "a",',
        '{"tool_calls": [',
        '{"input": "a", "output": "b",}',
        '{"input": "caf\udce9", "output": ""}',
        "[1, 2]",
        "}",
        '{"a":' * 500 + "1" + "}" * 500,
        '{\n  "input": "cut\n  "output": {\n    "a": 1\n  }\n}',
    ],
)
def test_a_bad_line_costs_only_itself(bad):
    outcomes = read(f"{LINE}\n\n{bad}\n{LINE}\n{LINE}")
    assert [isinstance(outcome, Run) for outcome in outcomes] == [True, False, True, True]
    assert outcomes[1].detail.startswith("line 3: ")


def test_an_array_that_is_cut_short_is_reported():
    assert [type(outcome) is Run for outcome in read(f"[{LINE}, {LINE}")] == [True, True, False]


@pytest.mark.parametrize("body", ["", " \r\n", "[]", "\ufeff"])
def test_an_empty_body_is_an_error(body):
    with pytest.raises(InputError, match="no interaction"):
        read(body)


def test_a_body_of_countless_records_is_refused_whole():
    with pytest.raises(InputError, match="records are bad, from line 1"):
        read("x\n" * 10**7)


def test_made_ids_differ_between_records_and_come_again_in_a_replay():
    def ids(body, origin=""):
        return [outcome.interaction.id for outcome in read(body, origin)]

    assert ids([BASE, BASE]) == ids(f"{LINE}\r\n{LINE}\r\n")
    assert len({*ids([BASE, BASE]), *ids(BASE, "offset 5"), *ids(BASE | {"request_id": 1})}) == 4


def test_fields_are_mapped_by_path():
    record = {
        "request": {"question": "Open?"},
        "response": json.dumps({"choices": [{"text": "Maybe."}, {"text": "Yes."}]}),
        "attributes": {"service.name": "shop"},
        "input": "not this",
    }
    paths = {"output": "response.choices[-1].text", "agent": "attributes.service.name"}
    run = one(record, input="request.question", model="absent.too", **paths)
    assert (run.input, run.output, run.agent, run.model) == ("Open?", "Yes.", "shop", None)
    with pytest.raises(ValueError, match="question is not a field"):
        RecordsConfig(fields={"question": "input"})


def test_the_last_turn_of_messages_is_the_interaction():
    def call(key, name):
        return {"id": key, "type": "function", "function": {"name": name, "arguments": '{"n": 1}'}}

    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "content": None, "tool_calls": [call("0", "earlier")]},
        {"role": "tool", "tool_call_id": "0", "content": "x"},
        {"role": "assistant", "content": "Hi"},
        {"role": "user", "content": [{"type": "text", "text": "Open?"}, picture]},
        {"role": "assistant", "tool_calls": [call("a", "hours"), call("b", "holidays")]},
        {"role": "tool", "tool_call_id": "b", "content": "none"},
        {"role": "tool", "tool_call_id": "a", "content": '{"from": 9}'},
    ]
    answer = {"role": "assistant", "content": "Yes."}
    for record in (
        {"messages": [*messages, answer]},
        {"messages": messages, "output": "Yes."},
        {"messages": messages, "response": {"choices": [{"message": answer}]}},
        {"input": messages, "output": answer},
        {"input": messages, "output": [answer]},
    ):
        run = one(record)
        assert (run.instructions, run.input, run.output) == ("Be brief.", "Open?", "Yes.")
        assert run.metadata == {"attachments": ["image"]}
        assert run.history == [
            Message("user", "Hello"),
            Message("assistant", "Hi", [ToolCall("earlier", {"n": 1}, "x")]),
        ]
        assert run.tool_calls == [
            ToolCall("hours", {"n": 1}, {"from": 9}),
            ToolCall("holidays", {"n": 1}, "none"),
        ]


def test_a_tool_result_in_a_user_message_is_not_the_question():
    result = {"type": "tool_result", "tool_use_id": "a", "content": "down", "is_error": True}
    messages = [
        {"role": "user", "content": "Open?"},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "a", "name": "f", "input": {}}],
        },
        {"role": "user", "content": [result]},
        {"role": "assistant", "content": [{"type": "text", "text": "Unknown."}]},
    ]
    run = one({"messages": messages})
    assert (run.input, run.output) == ("Open?", "Unknown.")
    assert run.tool_calls == [ToolCall("f", {}, "down", "down")]


def random_value(rng, keys, depth=0):
    kind = rng.randrange(6 if depth < 3 else 4)
    if kind < 4:
        text = "".join(rng.choices('{}[]",:\\\n é.1', k=rng.randrange(8)))
        return [text, rng.choice(keys), rng.choice([0, -1.5, 10**30]), rng.choice([None, True])][
            kind
        ]
    values = [random_value(rng, keys, depth + 1) for _ in range(rng.randrange(4))]
    return values if kind == 4 else {rng.choice(keys): value for value in values}


@pytest.mark.parametrize("seed", range(20))
def test_layout_and_the_size_of_reads_never_change_the_values(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(json_values, "CHUNK_BYTES", rng.randint(1, 40))
    values = [{"v": random_value(rng, ["a", "]"])} for _ in range(20)]
    for indent in (None, 0, 2):
        documents = [json.dumps(value, indent=indent, ensure_ascii=False) for value in values]
        arrays = (
            json.dumps(values[:9], indent=indent) + "\n" + json.dumps(values[9:], indent=indent)
        )
        for text in ("\ufeff" + "\r\n".join(documents), "".join(documents), arrays):
            found = json_values.json_values(io.BytesIO(text.encode()))
            assert [value for _, value in found] == values


@pytest.mark.parametrize("seed", range(10))
def test_no_record_and_no_damage_raises(seed):
    rng = random.Random(seed)
    fields = "id timestamp input output history context tool_calls messages response error".split()
    keys = "role user assistant tool content name function type tool_calls choices message".split()
    records = [
        BASE | {field: random_value(rng, keys) for field in rng.sample(fields, 2)}
        for _ in range(300)
    ]
    assert len(read(records, model="output.0.name")) == 300
    damaged = "".join(c for c in json.dumps(records, indent=1) if rng.random() > 0.002)
    assert sum(isinstance(outcome, Run) for outcome in read(damaged)) > 0
