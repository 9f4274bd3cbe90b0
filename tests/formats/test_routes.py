"""One table of examples, which every way in must read alike."""

import json

import msgspec
import pytest

from monitor.regression import evaluate, load_cases
from scorers import Interaction
from tests.formats.shapes import ANSWER, CALLS, HISTORY, QUESTION, RULES, SHAPES
from tests.support.kafka import shared_broker
from tests.support.service import cli, json_lines
from tests.traces.build import document, span

RECORDS = [{"id": name, "messages": messages} for name, messages in SHAPES.items()]
RECORDS += [
    {
        "id": "gemini request",
        "contents": SHAPES["gemini"][1:-1],
        "systemInstruction": {"parts": [{"text": RULES}]},
        "response": {"candidates": [{"content": SHAPES["gemini"][-1]}]},
    },
    {
        "id": "bedrock request",
        "messages": SHAPES["bedrock"][1:-1],
        "system": [{"text": RULES}],
        "response": {"output": {"message": SHAPES["bedrock"][-1]}},
    },
    {
        "id": "history apart",
        "history": SHAPES["vercel"][:5],
        "input": QUESTION,
        "output": SHAPES["vercel"][6:],
    },
    {
        "id": "own fields",
        "instructions": RULES,
        "history": msgspec.to_builtins(HISTORY),
        "input": QUESTION,
        "tool_calls": msgspec.to_builtins(CALLS),
        "output": ANSWER,
    },
]


def trace_of(number, messages):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": messages[:-1],
        "gen_ai.output.messages": messages[-1:],
    }
    return document(span(1, None, attributes, traceId=f"{number:032x}"))


TRACES = {f"{n:032x}": trace_of(n, messages) for n, messages in enumerate(SHAPES.values(), 1)}


def assert_read(result):
    run = msgspec.convert(result["interaction"], Interaction)
    assert (run.instructions, run.history, run.input) == (RULES, HISTORY, QUESTION), run.id
    assert (run.tool_calls, run.output, run.ending) == (CALLS, ANSWER, "answered"), run.id


def write_lines(path, values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))
    return path


def test_through_score(tmp_path):
    lines = write_lines(tmp_path / "runs.jsonl", [*RECORDS, *TRACES.values()])
    results = json_lines(cli("score", lines, "--format", "jsonl").stdout)
    assert len(results) == len(RECORDS) + len(TRACES)
    for result in results:
        assert_read(result)


@pytest.mark.parametrize("route", ["http", "kafka"])
def test_through_the_service(serve, route):
    config, traces = {"assembly": {"grace_seconds": 0}}, [json.dumps(t) for t in TRACES.values()]
    if route == "kafka":
        broker = shared_broker()
        topic = broker.fresh_topic()
        broker.produce(topic, [body.encode() for body in (*map(json.dumps, RECORDS), *traces)])
        service = serve(config | {"kafka": broker.config(topic)})
    else:
        service = serve(config)
        service.send(*RECORDS)
        for body in traces:
            service.send_otlp(body, media_type="application/json").raise_for_status()
    for key in (*(record["id"] for record in RECORDS), *TRACES):
        assert_read(service.result(key))


def test_as_an_eval_set(tmp_path):
    cases = load_cases([write_lines(tmp_path / "runs.test.jsonl", RECORDS)])
    assert [case.id for case in cases] == [record["id"] for record in RECORDS]
    for case in cases:
        last = case.turns[-1]
        assert (case.instructions, case.history) == (RULES, HISTORY), case.id
        assert (last.input, last.tool_results) == (QUESTION, CALLS), case.id


@pytest.mark.parametrize("key", ["messages", "output"])
@pytest.mark.parametrize("shape", SHAPES)
def test_as_what_a_target_returns(shape, key):
    expected = [{"name": call.name, "args": call.args} for call in CALLS]
    case = {"input": QUESTION, "expected_output": ANSWER, "expected_tool_calls": expected}
    report = evaluate([case], lambda _: {key: SHAPES[shape]})
    assert report.ok, str(report)
    assert report.cases[0].scores["tool_trajectory_avg_score"] == 1


def test_score_and_test_follow_the_same_field_names(tmp_path):
    config = tmp_path / "monitor.yaml"
    config.write_text("records: {fields: {input: ask.text, expected_output: wanted}}")
    record = {"ask": {"text": "Open?"}, "wanted": "Until five.", "output": "Yes."}
    lines = write_lines(tmp_path / "a.jsonl", [record])
    [scored] = json_lines(cli("score", lines, "--config", config, "--format", "jsonl").stdout)
    assert scored["interaction"]["input"] == "Open?"
    assert evaluate(
        lines, lambda said: "Until five." * (said[-1]["content"] == "Open?"), config=config
    )
