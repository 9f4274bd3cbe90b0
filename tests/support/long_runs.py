"""Runs of many steps, each of which repeats the conversation so far in its prompt."""

import json
import random
import time

from tests.support.interactions import spans

QUESTION = "Audit every invoice of last year."
ANSWER = "The audit is finished."
SUMMARY = "This page lists invoices."
CRASH = "RuntimeError: the ledger is locked"
ROOT = 1

_WORDS = "invoice paid open ledger amount supplier quarter net gross due note account".split()


def _message(role, **part):
    return json.dumps({"role": role, "parts": [part]})


def _chat(prompt, reply):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "m",
        "gen_ai.input.messages": f"[{', '.join(prompt)}]",
        "gen_ai.output.messages": f"[{reply}]",
    }


def page(trace, step, size):
    return " ".join(random.Random(trace * 1000 + step).choices(_WORDS, k=size // 6))[:size]


def requests(trace, steps, crashes=False, result_size=7000):
    """One OTLP body per step: a model call, its tool, and a summariser's call. Then the ending.

    Forty steps come to 6 MB, and 500 to 930 MB.
    """
    question = _message("user", type="text", content=QUESTION)
    prompt = [_message("system", type="text", content="You audit invoices."), question]
    summarise = _message("system", type="text", content="Summarise the page.")
    start = time.time_ns() - (3 * steps + 3) * 10**6

    def timed(number, attributes):
        begins = start + number * 10**6
        return trace, number, ROOT, attributes, {"start": begins, "end": begins + 10**6}

    for step in range(steps):
        call, text = f"c{step}", page(trace, step, result_size)
        asks = _message(
            "assistant", type="tool_call", id=call, name="get_page", arguments={"n": step}
        )
        tool = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": "get_page",
            "gen_ai.tool.call.id": call,
            "gen_ai.tool.call.result": text,
        }
        summary = _chat(
            [summarise, _message("user", type="text", content=text)],
            _message("assistant", type="text", content=SUMMARY),
        )
        three = enumerate((_chat(prompt, asks), tool, summary), 2 + 3 * step)
        yield spans(*(timed(number, attributes) for number, attributes in three))
        prompt += [asks, _message("tool", type="tool_call_response", id=call, response=text)]
    root = {"gen_ai.operation.name": "invoke_agent", "gen_ai.input.messages": f"[{question}]"}
    whole = {"start": start, "end": start + (3 * steps + 3) * 10**6}
    if crashes:
        yield spans((trace, ROOT, None, root, whole | {"error": CRASH}))
    else:
        last = _chat(prompt, _message("assistant", type="text", content=ANSWER))
        yield spans(timed(2 + 3 * steps, last), (trace, ROOT, None, root, whole))
