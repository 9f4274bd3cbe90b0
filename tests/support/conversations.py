"""Conversations to send, and labelled runs with a pattern to learn."""

import json
import random


def talk(session_id, *exchanges, history=True, **fields):
    """A record per turn. An exchange is (input, output) or (input, output, calls)."""
    records, earlier = [], []
    for number, (said, answer, *calls) in enumerate(exchanges, 1):
        calls = calls[0] if calls else []
        record = {"id": f"{session_id}-{number}", "agent": "bot", "session_id": session_id}
        record |= {"input": said, "output": answer, "tool_calls": calls}
        records.append(record | {"history": list(earlier) if history else []} | fields)
        earlier += [
            {"role": "user", "content": said},
            {"role": "assistant", "content": answer or "", "tool_calls": calls},
        ]
    return records


def call(name, result="ok", **args):
    return {"name": name, "args": args, "result": result}


SMOOTH = (
    ("When do you open?", "We open in the morning."),
    ("And on holidays?", "We are closed on holidays."),
    ("Thank you, bye", "Goodbye!"),
)
CORRECTED = (
    ("Can I return the lamp?", "We open in the morning."),
    ("That's not what I asked. Can it go back?", "Yes, returns are free."),
    ("Thank you, bye", "Goodbye!"),
)

_THINGS = "lamp desk chair kettle mirror rug shelf sofa clock vase stool bench".split()


def labelled_runs(count, seed=0, **fields):
    """Runs that no rule fails. Nine in ten of the bad ones only promise to look into it."""
    draw = random.Random(seed)
    for number in range(count):
        good, thing = draw.random() < 0.6, draw.choice(_THINGS)
        looks_good = good == (draw.random() < 0.9)
        answer = f"Your {thing} is on its way." if looks_good else "Somebody may look into it."
        yield {
            "id": f"run-{seed}-{number}",
            "agent": "bot",
            "input": f"Where is my {thing}? It is order {number}.",
            "output": answer,
            "metadata": {"label": int(good), "task": thing},
        } | fields


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
