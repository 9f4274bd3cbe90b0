"""Fuzzes one parser with atheris, which you install yourself.

    python -m scripts.fuzz dialects|otlp|records|verdicts|eval-sets [-max_total_time=60]

Anything but a result or a clear refusal is a finding. Keep each as an ordinary test.
"""

import contextlib
import json
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["monitor", "scorers"]):
    from monitor.config import Config
    from monitor.errors import InputError
    from monitor.formats.otlp import decode
    from monitor.formats.outcome import Run
    from monitor.formats.records import read_records
    from monitor.regression.evalsets.files import read_cases
    from monitor.traces.assembly import Assembler
    from scorers.judge.verdicts import read_ratings

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

ROOT = Path(__file__).parents[1]
CONFIG = Config()
EVALUATOR = CONFIG.evaluator()
SCENARIOS = sorted({path.parent for path in ROOT.glob("tests/traces/recordings/*/*/*.traces.pb")})
RUNS = [b"".join(p.read_bytes() for p in sorted(one.glob("*.traces.pb"))) for one in SCENARIOS]
EVAL_SETS = [path.read_text("utf-8") for path in sorted(ROOT.glob("examples/**/*.test.json"))]
ODD_VALUES = (
    None,
    True,
    0,
    -1,
    1e308,
    "",
    "x",
    "{",
    [],
    {},
    [None],
    [[]],
    [{}],
    {"": {}},
    ["x", 1],
)
KEYS = "role content parts type text name id arguments tool_calls function messages args".split()


def altered(value, data):
    """The JSON value with one of its parts replaced, removed or added to."""
    if isinstance(value, dict | list) and value and data.ConsumeIntInRange(0, 5):
        key = data.PickValueInList([*(value if isinstance(value, dict) else range(len(value)))])
        if data.ConsumeIntInRange(0, 7):
            value[key] = altered(value[key], data)
        else:
            del value[key]
        return value
    odd = json.loads(json.dumps(data.PickValueInList(list(ODD_VALUES))))
    if isinstance(value, dict) and data.ConsumeBool():
        return value | {data.PickValueInList(KEYS): odd}
    return odd if data.ConsumeIntInRange(0, 3) else data.ConsumeUnicode(20)


def check(outcomes):
    """Whatever is read can be scored and redacted."""
    for outcome in outcomes:
        if isinstance(outcome, Run):
            scores = EVALUATOR.evaluate(outcome.interaction).scores.values()
            assert not [score.reasoning for score in scores if score.outcome == "error"]
            CONFIG.redactor.start().interaction(outcome.interaction)


def assembled(body, encoding):
    assembler = Assembler(CONFIG.assembly)
    assembler.add(decode(body, "traces", encoding), 0, "receipt")
    return assembler.flush()


def dialects(raw):
    """Valid OTLP from a real emitter, with odd values in it."""
    data = atheris.FuzzedDataProvider(raw)
    request = ExportTraceServiceRequest.FromString(data.PickValueInList(RUNS))
    spans = [s for one in request.resource_spans for scope in one.scope_spans for s in scope.spans]
    pairs = [pair for span in spans for owner in (span, *span.events) for pair in owner.attributes]
    structured = [pair for pair in pairs if pair.value.string_value[:1] in ("[", "{")]
    for _ in range(data.ConsumeIntInRange(1, 4)):
        value = data.PickValueInList(
            structured if structured and data.ConsumeBool() else pairs
        ).value
        try:
            value.string_value = json.dumps(altered(json.loads(value.string_value), data))
        except ValueError:
            field = data.PickValueInList(["int_value", "bool_value", "double_value", "array_value"])
            if field == "array_value":
                value.array_value.values.add(string_value=data.ConsumeUnicodeNoSurrogates(9))
            else:
                setattr(value, field, data.ConsumeBool() if field == "bool_value" else 7)
    outcomes = assembled(request.SerializeToString(), "protobuf")
    assert not [one for one in outcomes if getattr(one, "reason", "") == "malformed"], outcomes
    check(outcomes)


def otlp(raw):
    data = atheris.FuzzedDataProvider(raw)
    body = bytearray(data.PickValueInList(RUNS))
    while data.remaining_bytes():
        body[data.ConsumeIntInRange(0, len(body) - 1)] = data.ConsumeIntInRange(0, 255)
    with contextlib.suppress(InputError):
        check(assembled(bytes(body), "protobuf"))
    with contextlib.suppress(InputError):
        check(assembled(raw, "json"))


def records(raw):
    data = atheris.FuzzedDataProvider(raw)
    record = {
        "input": "Fee?", "output": data.ConsumeUnicode(60), "timestamp": 1.8e9, "error": None,
        "history": [{"role": "user", "content": "Hi"}], "context": ["It is 40."], "metadata": {},
        "tool_calls": [{"name": "fee", "args": {"id": 1}, "result": "40"}], "messages": None,
    }  # fmt: skip
    for body in (raw, json.dumps(altered(record, data)).encode()):
        with contextlib.suppress(InputError):
            check(read_records(body, CONFIG.records))


def verdicts(raw):
    data = atheris.FuzzedDataProvider(raw)
    verdict = json.dumps(altered({"tone": {"reasoning": "Fine.", "score": 4}}, data))
    reply = data.ConsumeUnicodeNoSurrogates(40) + verdict + data.ConsumeUnicodeNoSurrogates(40)
    value, _ = read_ratings(reply, ["tone"], "")["tone"]
    assert value is None or 1 <= value <= 5


def eval_sets(raw):
    data = atheris.FuzzedDataProvider(raw)
    with contextlib.suppress(InputError):
        read_cases(altered(json.loads(data.PickValueInList(EVAL_SETS)), data), "fuzzed")


if __name__ == "__main__":
    target = globals()[sys.argv.pop(1).replace("-", "_")]
    atheris.Setup([*sys.argv, "-len_control=0", "-max_len=256"], target)
    atheris.Fuzz()
