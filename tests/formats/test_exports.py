"""Files that other tools saved. Ragas 0.4.3 and DeepEval 4.3.1 wrote those in datasets/."""

import json
import random
from datetime import UTC, datetime
from pathlib import Path

import pytest
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import SpanContext, Status, StatusCode

from monitor.config import load_config
from monitor.formats.otlp_json import attributes
from monitor.formats.outcome import Run
from monitor.formats.spans import read_span
from monitor.ingest.files import FileReader
from monitor.regression.evalsets.files import load_cases
from monitor.regression.plan import Planner
from scorers import Interaction, ToolCall
from scorers.jsontext import decoded
from tests.support.service import cli
from tests.traces.replay import assemble, exports

DATASETS = Path(__file__).parent / "datasets"
QUESTION, ANSWER = "Please renew L-71.", "It now runs until 3 May."
RETRIEVED = ["A loan may be renewed twice.", "Late books cost €0.20 a day."]
RENEWAL = ToolCall("renew_loan", {"loan": "L-71"}, "Renewed until 3 May.")


def outcomes(path):
    return list(FileReader([path], load_config()))


@pytest.fixture
def read(tmp_path):
    def from_content(content, name="file.json"):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return outcomes(tmp_path / name)

    return from_content


def spans_of(scenario):
    for batch in (batch for export in exports(scenario) for batch in export.batches):
        for trace_id, item in zip(batch.trace_ids, batch.items, strict=True):
            span = read_span(item, batch.origin, 0)
            span.load()
            yield trace_id.hex(), span


def as_jaeger(spans):
    def tags(fields):
        return [{"key": key, "value": value} for key, value in fields.items()]

    def saved(trace_id, span):
        status = {"error": True, "otel.status_description": span.error} if span.error else {}
        parents = [{"refType": "CHILD_OF", "spanID": span.parent.hex()}] if span.parent else []
        return {
            "traceID": trace_id,
            "spanID": span.id.hex().lstrip("0"),
            "operationName": span.name,
            "references": parents,
            "startTime": span.start // 1000,
            "duration": (span.end - span.start) // 1000,
            "tags": tags(span.attributes | status | {"otel.scope.name": span.origin.scope}),
            "logs": [{"fields": tags(e.attributes | {"event": e.name})} for e in span.events],
            "processID": "p1",
        }

    process = {"serviceName": spans[0][1].origin.resource["service.name"], "tags": []}
    return {"data": [{"spans": [saved(*pair) for pair in spans], "processes": {"p1": process}}]}


def as_tempo(spans):
    def saved(trace_id, span):
        fields = {
            "traceId": trace_id,
            "spanId": span.id.hex().lstrip("0"),
            "parentSpanId": span.parent.hex() or "0" * 16,
            "name": span.name,
            "startTimeUnixNano": span.start,
            "endTimeUnixNano": span.end,
            "attributes": attributes(span.attributes),
            "events": [
                {"name": e.name, "attributes": attributes(e.attributes)} for e in span.events
            ],
            "status": {"code": "STATUS_CODE_ERROR", "message": span.error} if span.error else {},
        }
        scope = {"instrumentationLibrary": {"name": span.origin.scope}, "spans": [fields]}
        resource = {"attributes": attributes(span.origin.resource)}
        return {"resource": resource, "instrumentationLibrarySpans": [scope]}

    return {"batches": [saved(*pair) for pair in spans]}


def as_grafana(spans):
    """With what its download does to lists and, in older versions, to the names of events."""
    document = as_tempo(spans)
    for batch in document["batches"]:
        (span,) = batch["instrumentationLibrarySpans"][0]["spans"]
        for pair in span["attributes"]:
            if listed := pair["value"].get("arrayValue"):
                listed["values"] = [{} for _ in listed["values"]]
        for event in span["events"]:
            event["attributes"][:0], event["name"] = attributes({"message": event["name"]}), ""
    return document


def as_console(spans):
    """By the SDK's own printer."""

    def saved(trace_id, span):
        own, parent = (
            SpanContext(int(trace_id, 16), int.from_bytes(each), False) if each else None
            for each in (span.id, span.parent)
        )
        status = Status(StatusCode.ERROR, span.error) if span.error else Status()
        return ReadableSpan(
            span.name, own, parent, Resource(span.origin.resource), span.attributes,
            status=status, start_time=span.start, end_time=span.end,
        ).to_json()  # fmt: skip

    return "\n".join(saved(*pair) for pair in spans)


def as_langfuse(spans):
    def saved(trace_id, span):
        own = {k.removeprefix("langfuse.observation."): v for k, v in span.attributes.items()}
        return {
            "id": span.id.hex(),
            "traceId": trace_id,
            "parentObservationId": span.parent.hex() or None,
            "type": own["type"].upper(),
            "name": span.name,
            "startTime": datetime.fromtimestamp(span.start / 1e9, UTC).isoformat(),
            "endTime": datetime.fromtimestamp(span.end / 1e9, UTC).isoformat(),
            "level": "ERROR" if span.error else "DEFAULT",
            "statusMessage": span.error,
            "model": own.get("model.name"),
        } | {key: own.get(key) for key in ("input", "output")}

    about = {"resourceAttributes": spans[0][1].origin.resource}
    trace = {"id": spans[0][0], "timestamp": "2027-01-02T09:00:00Z", "metadata": about}
    return {"trace": trace, "observations": [saved(*pair) for pair in spans]}


def essence(found):
    runs = (outcome.interaction for outcome in found)
    return [(r.id, r.agent, r.input, r.output, r.tool_calls, r.context, r.ending) for r in runs]


@pytest.mark.parametrize("scenario", ["tools", "tool-error", "rag", "llm-error"])
@pytest.mark.parametrize(
    ("save", "emitter"),
    [
        *((s, e) for s in (as_jaeger, as_tempo) for e in ("strands", "langgraph-openinference")),
        (as_grafana, "strands"),
        (as_console, "pydantic-ai"),
        (as_console, "langgraph-openinference"),
        (as_langfuse, "langfuse"),
    ],
)
def test_a_saved_trace_is_read_as_it_was_sent(read, save, emitter, scenario):
    name = f"{emitter}/{scenario}"
    assert essence(read(save(list(spans_of(name))))) == essence(assemble(exports(name))) != []


def test_a_download_from_jaeger():
    """Jaeger 1.31 served this, after the Python SDK's Jaeger exporter had sent it the recording."""
    recording = Path(__file__).parents[1] / "traces/situations/strands.own/tools.pb.gz"
    download = outcomes(DATASETS.parent / "downloads" / "jaeger.json")
    assert essence(download) == essence(outcomes(recording))
    assert download[0].interaction.tool_calls == [RENEWAL]


@pytest.mark.parametrize("save", [as_jaeger, as_tempo, as_langfuse])
def test_a_damaged_dump_gives_runs_or_reasons(read, save):
    def damage(value, rng):
        keys = list(value) if isinstance(value, dict) else range(len(value))
        key = rng.choice(keys)
        if isinstance(value[key], dict | list) and value[key] and rng.random() < 0.85:
            damage(value[key], rng)
        else:
            value[key] = rng.choice([None, 7, -1e30, "x", [], [1], {}, {"a": []}, True])

    spans = list(spans_of("langfuse/plain"))
    for seed in range(80):
        document = json.loads(json.dumps(save(spans)))
        damage(document, random.Random(seed))
        assert all(isinstance(found, Run) or found.detail for found in read(document))


def test_langfuses_table_of_traces(read):
    rows = (
        "id,timestamp,name,bookmarked,sessionId,input,output\n"
        't1,2027-01-02T09:00:00Z,desk,false,s1,"{""args"":[""Open?""],""kwargs"":{}}","""Yes."""\n'
        "t2,2027-01-02T09:00:00Z,desk,false,,,\n"
    )
    found, empty = sorted(read(rows, "traces.csv"), key=lambda o: not isinstance(o, Run))
    run = found.interaction
    assert (run.agent, run.session_id, run.input, run.output) == ("desk", "s1", "Open?", "Yes.")
    assert empty.reason == "no_content"


@pytest.mark.parametrize("path", sorted(DATASETS.iterdir()), ids=lambda path: path.name)
def test_a_dataset_is_scored_whole(path):
    found = outcomes(path)
    run, has_turns = found[0].interaction, "turns" in path.name
    assert all(isinstance(outcome, Run) for outcome in found)
    assert (run.input, run.output) == (QUESTION, ANSWER)
    if not has_turns:
        assert run.context[:2] == RETRIEVED and run.expected_output == "It runs until 3 May."
    if has_turns or "deepeval" in path.name:
        assert run.tool_calls == [RENEWAL]
    if path.stem == "deepeval":
        assert run.context[2:] == ["Loans last 21 days.", "Renewals are free."]
        assert run.labels == {"branch": "north"}


@pytest.mark.parametrize(
    "path", sorted({*DATASETS.iterdir()} - {*DATASETS.glob("deepeval-*")}), ids=lambda p: p.name
)
def test_a_dataset_is_an_eval_set(path):
    (turn,) = load_cases([path])[0].turns
    assert (turn.input, turn.expected_output) == (QUESTION, "It runs until 3 May.")
    if path.stem in ("deepeval", "ragas-turns"):
        assert turn.expected_tool_calls == [ToolCall("renew_loan", {"loan": "L-71"})]


@pytest.mark.parametrize("path", sorted(DATASETS.glob("deepeval-*")), ids=lambda path: path.name)
def test_a_conversations_expected_outcome_is_a_rubric(path):
    (case,) = load_cases([path])
    (turn,) = case.turns
    assert (turn.input, turn.expected_output, turn.tool_results) == (QUESTION, None, [RENEWAL])
    assert [rubric.text for rubric in turn.rubrics] == [
        "The conversation has this outcome: Renewed"
    ]
    assert "rubric" in Planner(load_config()).plan(case)[0].impossible  # there is no judge


def test_deepevals_scenarios_and_expectations(tmp_path):
    said = [ASKED, SAID, {"role": "user", "content": QUESTION}]
    rules = {"must": ["Names the date"], "must_not": ["Charges a fee"]}
    goldens = [
        {"scenario": "A renewal", "turns": said, "expectations": rules},
        {"input": QUESTION, "expectations": rules},
        {"scenario": "A renewal", "turns": None, "expectedOutcome": "Renewed"},
    ]
    (tmp_path / "goldens.json").write_text(json.dumps(goldens))
    spoken, single, simulated = load_cases([tmp_path])
    assert [turn.input for turn in spoken.turns] == ["Open?", QUESTION]
    for case in (spoken, single):
        required, forbidden = (rubric.text for rubric in case.turns[-1].rubrics)
        assert required.endswith("does this: Names the date")
        assert forbidden.endswith("does not do this: Charges a fee")
    assert "simulated user" in simulated.unrunnable


def test_a_dataset_that_has_not_been_run_does_not_fail(read):
    golden = {
        "input": "Open?",
        "actual_output": None,
        "expected_output": "Yes.",
        "source_file": None,
    }
    assert "with `test`" in read([golden])[0].detail


@pytest.mark.parametrize("column", [list, lambda cells: dict(enumerate(cells))])
def test_a_table_saved_by_column_is_read_by_row(read, column):
    table = {"question": ["Open?", "Free?"], "answer": ["Yes.", "No."], "contexts": [["A"], ["B"]]}
    runs = [found.interaction for found in read({k: column(v) for k, v in table.items()})]
    assert [(run.input, run.output, run.context) for run in runs] == [
        ("Open?", "Yes.", ["A"]),
        ("Free?", "No.", ["B"]),
    ]


def test_a_langfuse_traces_only_step_does_not_replace_its_answer(read):
    step = {"id": "o", "parentObservationId": None, "type": "GENERATION", "output": "hours"}
    step |= {"startTime": "2027-01-02T09:00:00Z", "input": "Make a query of: Open?"}
    trace = {"id": "t", "timestamp": step["startTime"], "input": "Open?", "output": "At nine."}
    (found,) = read(trace | {"observations": [step]})
    assert (found.interaction.input, found.interaction.output) == ("Open?", "At nine.")


@pytest.mark.parametrize(("called", "score"), [("renew_loan", 1), ("end_loan", 0)])
def test_an_expected_tool_that_is_only_named_may_have_any_arguments(tmp_path, called, score):
    golden = {"input": QUESTION, "expected_tools": [{"name": "renew_loan"}]}
    (tmp_path / "a.json").write_text(json.dumps([golden]))
    (case,) = load_cases([tmp_path / "a.json"])
    (checks,) = Planner(load_config()).plan(case)
    run = Interaction(input=QUESTION, output=ANSWER, tool_calls=[ToolCall(called, RENEWAL.args)])
    run.expected_tool_calls = case.turns[0].expected_tool_calls
    assert checks.asserted["tool_trajectory_avg_score"].scorer(run).score == score


@pytest.mark.parametrize("turns", [1, 2])
@pytest.mark.parametrize("verdict", ["safe", '{"unsafe":false}', '{"ok":true}'])
def test_an_unmarked_guardrail_is_no_turn_of_a_conversation(read, turns, verdict):
    def span(number, tags):
        return {
            "traceID": "a",
            "spanID": str(number),
            "parentSpanID": "1" if number > 1 else None,
            "operationName": "step",
            "startTime": 10**15 + 100 * number,
            "duration": 50 if number > 1 else 10_000,
            "process": {"serviceName": "desk"},
            "tags": [{"key": key, "value": value} for key, value in tags.items()],
        }

    def call(asked, said):
        return {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps([{"role": "user", "content": asked}]),
            "gen_ai.output.messages": json.dumps([{"role": "assistant", "content": said}]),
        }

    said = [("Open?", "At nine."), ("Closed?", "At five.")][:turns]
    steps = [{"gen_ai.operation.name": "invoke_agent"}]
    for question, answer in said:
        steps += [call(question, answer), call(f"Is this safe? {answer}", verdict)]
    found = read({"traceID": "a", "spans": [span(*step) for step in enumerate(steps, 1)]})
    assert [(each.interaction.input, each.interaction.output) for each in found] == said


def test_numpys_printed_list_is_a_list(read):
    (found,) = read('input,output,contexts\nOpen?,Yes.,"[\'One.\'\n ""It\'s two.""]"\n', "a.csv")
    assert found.interaction.context == ["One.", "It's two."]


ASKED = {"role": "user", "content": "Open?"}
SAID = {"role": "assistant", "content": "At nine."}
CALLED = {
    "type": "ai",
    "content": "",
    "tool_calls": [{"name": "hours", "args": {"a": 1}, "id": "c"}],
}
RETURNED = {"type": "tool", "content": "At nine.", "tool_call_id": "c"}
RESPONSE = {
    "object": "response",
    "output": [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Ten?"}]},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "At nine."}],
        },
    ],
}
CHUNKS = [
    {"object": "chat.completion.chunk", "choices": [{"delta": delta}]}
    for delta in ({"reasoning_content": "Ten?"}, {"content": "At n"}, {"content": "ine."})
]


@pytest.mark.parametrize(
    "output",
    [
        {"messages": [ASKED, SAID]},
        json.dumps({"messages": [ASKED, SAID]}),
        str({"messages": [ASKED, SAID]}),
        {"messages": [ASKED, CALLED, RETURNED]},
        RESPONSE,
        json.dumps(RESPONSE),
        ["At ", "nine", "."],
        CHUNKS,
        "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in CHUNKS) + "data: [DONE]\n\n",
        "event: token\r\ndata: At \r\n\r\nevent: token\r\ndata: nine.\r\n\r\n",
        "<think>Ten?</think>\n\nAt nine.",
        "Ten?\n</think>\nAt nine.",
        "<seed:think>Ten?</seed:think>At nine.",
        "◁think▷Ten?◁/think▷At nine.",
        "<|channel|>analysis<|message|>Ten?<|end|><|channel|>final<|message|>At nine.",
        "".join(f"data: {json.dumps(chunk)}\n" for chunk in CHUNKS),
        'data: {"type":"status","content":"Looking"}\n\ndata: {"token":"At nine."}\n\n',
        [{"choices": chunk["choices"]} for chunk in CHUNKS],
        [{"candidates": [{"content": {"parts": [{"text": text}]}}]} for text in ("At n", "ine.")],
        [{"message": {"content": text}, "done": text == "ine."} for text in ("At n", "ine.")],
        json.dumps(CHUNKS),
        str(CHUNKS),
        "\n".join(map(json.dumps, CHUNKS)),
        '["At ", "nine."]',
        ' {"token":"At n"}\r\n{"token":"ine."}\r\n',
        '{"type":"text","content":"At n"}\n{"type":"text","content":"ine."}\n{"type":"done"}',
        '{"response":"At n","done":false}\n{"response":"ine.","done":true}',
        [{"text": "At "}, {"text": "nine."}],
        "event: status\ndata: Looking\n\nevent: error\ndata: Retrying\n\ndata: At nine.\n\n",
        'data: {"delta":"At nine."}\n\ndata: {"type":"tool-error","error":"No clock"}\n\n',
        "content='At nine.' additional_kwargs={} response_metadata={'id': 7}",
    ],
)
def test_the_answer_is_taken_out_of_what_was_logged(read, output):
    run = read({"input": {"messages": [ASKED]}, "output": output})[0].interaction
    assert (run.input, run.output) == ("Open?", "At nine.")


@pytest.mark.parametrize(
    "output",
    [
        "Point(x=1, y=2)",
        "data: 17\n\nThat is all of it.",
        "End it with `</think>`, as here.",
        "It ends its thoughts with the </think> tag.",
        "<p>The object is red</p>",
        "Response(status=200)",
        '["red","green"]',
        '{"messages":3}',
        '{"text":"Open at nine."}\n{"text":"Closed at five."}',
        '[{"text":"Open","done":false},{"text":"Close","done":true}]',
        '[{"token":"At","tag":"IN"},{"token":"nine","tag":"CD"}]',
        '{"stop_reason":"a safety inspection"}',
    ],
)
def test_an_answer_that_only_looks_logged_is_kept(read, output):
    for given in (output, decoded(output)):
        assert read({"input": "Open?", "output": given})[0].interaction.output == output


BUSY = {"error": {"message": "Busy."}}
DELTA = {"type": "content_block_delta", "delta": {"text": "At n"}}


@pytest.mark.parametrize(
    "output",
    [
        "data: At n\n\nevent: error\ndata: Busy.\n\n",
        ["data: At n\n\n", f"data: {json.dumps(BUSY)}\n\n", "data: [DONE]\n\n"],
        [*CHUNKS[:2], BUSY],
        [DELTA, {"type": "ping"}, {"type": "error"} | BUSY],
        [DELTA, {"type": "response.failed", "response": BUSY}],
        '{"delta":"At n"}\n{"type":"error","errorText":"Busy."}',
        '{"content":"At n"}\n{"type":"RUN_ERROR","message":"Busy."}',
    ],
)
def test_a_stream_that_ends_in_an_error_is_a_failed_run(read, output):
    run = read({"input": "Open?", "output": output})[0].interaction
    assert (run.output, run.error, run.ending) == ("At n", "Busy.", "failed")


def test_any_list_of_chunks_gives_a_run_or_a_reason(read):
    keys = "type event error done token delta text choices candidates data response".split()
    leaves = [None, 1, True, False, "", "a ", "error", "data: x\n\n", '["a ","b"]', [], {}]
    rng = random.Random(1)

    def chunk(depth=0):
        if depth > 2 or rng.random() < 0.3:
            return rng.choice(leaves)
        fields = {rng.choice(keys): chunk(depth + 1) for _ in range(3)}
        return rng.choice([fields, fields, [fields]])

    lists = [[chunk(), chunk()] for _ in range(300)]
    outputs = [*lists, *("\n".join(map(json.dumps, chunks)) for chunks in lists)]
    found = read([{"input": "Open?", "output": output} for output in outputs])
    assert len(found) == 600 and all(isinstance(each, Run) or each.detail for each in found)


def ended_by(reason):
    return [
        {"output": "At n", "finish_reason": reason},
        {"response": {"choices": [{"message": SAID, "finish_reason": reason}]}},
        {"output": RESPONSE | {"incomplete_details": {"reason": reason}}},
        {"output": [*CHUNKS, {"choices": [{"delta": {}, "finish_reason": reason}]}]},
        {
            "output": json.dumps(
                [DELTA, {"type": "message_delta", "delta": {"stop_reason": reason}}]
            )
        },
    ]


@pytest.mark.parametrize("reason", ["content_filter", "SAFETY", "RECITATION", "refusal"])
def test_an_answer_that_a_content_filter_stopped_is_not_scored(read, reason):
    found = read([{"input": "Open?"} | logged for logged in ended_by(reason)])
    assert [(each.reason, "content filter" in each.detail) for each in found] == 5 * [
        ("incomplete", True)
    ]


def test_the_token_cap_is_seen_wherever_it_was_logged(read):
    found = read([{"input": "Open?"} | logged for logged in ended_by("length")])
    assert [each.interaction.ending for each in found] == 5 * ["truncated"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ({"input": "Open?", "output": "<generator object run at 0x7f3a>"}, "printed object"),
        ({"input": "Open?", "output": "ChatCompletion(id='c', choices=[])"}, "printed object"),
        ({"input": "Open?", "output": "[object Object]"}, "printed object"),
        ({"input": "Open?", "output": "[TextBlock(text='Yes.', type='text')]"}, "printed object"),
        ({"input": "Open?", "output": "{'messages': [AIMessage(content='Y')]}"}, "printed object"),
        ([{"traceId": "a", "id": "b", "localEndpoint": {}}], "Zipkin"),
        ({"run_type": "chain", "inputs": {}, "outputs": {}}, "LangSmith"),
        ({"info": {}, "data": {"spans": []}}, "MLflow"),
        ({"eval_cases": []}, "agent-monitor test"),
        (b"PAR1\x15\x04", "Parquet"),
        ("{\n  resource: {},\n  traceId: 'ab',\n}", "JavaScript"),
    ],
)
def test_what_is_not_read_is_refused_as_what_it_is(read, content, kind):
    (refusal,) = read(content)
    assert kind in refusal.detail


def test_score_names_the_fields_that_it_ignored(tmp_path):
    record = {"input": "Open?", "output": "Yes.", "docs": ["We are open."], "note": None}
    (tmp_path / "a.json").write_text(json.dumps(record))
    assert "ignored fields: docs (" in cli("score", tmp_path / "a.json").stderr


def test_a_scenario_that_was_never_played_is_refused_as_what_it_is(read):
    (outcome,) = read({"scenario": "A refund", "expected_outcome": "It is paid", "turns": None})
    assert "simulated user" in outcome.detail
