"""Small hand-made traces, as OTLP/JSON documents."""

import json

from monitor.config.sections import AssemblyConfig
from monitor.formats.otlp import from_document
from monitor.traces.assembly import Assembler

TRACE = "ab" * 16
EPOCH = 1_800_000_000
LOCAL, REMOTE = 0x100, 0x300


def pairs(attributes):
    def value(item):
        if isinstance(item, int):
            return {"intValue": str(item)}
        return {"stringValue": item if isinstance(item, str) else json.dumps(item)}

    return [{"key": key, "value": value(item)} for key, item in attributes.items()]


def span(number, parent=None, attributes=(), start=0, end=None, error=None, **fields):
    return {
        "traceId": TRACE,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "span",
        "flags": LOCAL,
        "startTimeUnixNano": str(int((EPOCH + start) * 1e9)),
        "endTimeUnixNano": str(int((EPOCH + (start + 1 if end is None else end)) * 1e9)),
        "attributes": pairs(dict(attributes)),
        "status": {"code": 2, "message": error} if error else {},
        **fields,
    }


def said(role, *parts):
    parts = [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts]
    return {"role": role, "parts": parts}


def asks(name, call_id="c1", **arguments):
    return {"type": "tool_call", "id": call_id, "name": name, "arguments": arguments}


def exchange(operation, question, answer):
    attributes = {"gen_ai.operation.name": operation}
    if question is not None:
        prompt = question if isinstance(question, list) else [said("user", question)]
        attributes["gen_ai.input.messages"] = prompt
    if answer is not None:
        attributes["gen_ai.output.messages"] = [said("assistant", answer)]
    return attributes


def agent(number, parent=None, question=None, answer=None, **fields):
    return span(number, parent, exchange("invoke_agent", question, answer), **fields)


def chat(number, parent=None, question=None, answer=None, **fields):
    usage = {"gen_ai.usage.input_tokens": 10, "gen_ai.usage.output_tokens": 37}
    return span(number, parent, exchange("chat", question, answer) | usage, **fields)


def tool(number, parent, name, result="done", **fields):
    attributes = {"gen_ai.tool.name": name, "gen_ai.tool.call.result": result}
    return span(number, parent, {"gen_ai.operation.name": "execute_tool", **attributes}, **fields)


def document(*spans, service="shop", scope="test"):
    resource = {"attributes": pairs({"service.name": service, "service.version": "v7"})}
    scopes = [{"scope": {"name": scope}, "spans": list(spans)}]
    return {"resourceSpans": [{"resource": resource, "scopeSpans": scopes}]}


def export(*spans, **origin):
    return from_document(document(*spans, **origin))


def logs(number, *events):
    records = [
        {
            "traceId": TRACE,
            "spanId": f"{number:016x}",
            "timeUnixNano": index + 1,
            "attributes": pairs({"event.name": name}),
            "body": {"stringValue": json.dumps(body)},
        }
        for index, (name, body) in enumerate(events)
    ]
    return from_document({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]})


def assembler(keep=None, **config):
    return Assembler(AssemblyConfig(**config), keep)


def play(*timeline, until=1000, into=None, scattered=False):
    """Deliver (second, export) pairs, and return (second, outcome) pairs."""
    into = assembler() if into is None else into
    outcomes = []
    for now in range(until):
        for second, request in timeline:
            if second == now:
                into.add(request, now, now, scattered)
        outcomes += [(now, outcome) for outcome in into.due(now)]
    return outcomes


def read(*spans):
    ((_, run),) = play((0, export(*spans)))
    return run.interaction
