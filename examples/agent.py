"""A scripted shop assistant for the examples. In your project, this calls your real agent."""

import re

ORDERS = {1182: "Friday", 2040: "Monday"}
RETURNS = "Unused items can be returned within 30 days."


def assistant(messages):
    """Called once per turn with the conversation so far."""
    question = messages[-1]["content"].lower()
    if "return" in question:
        return {"output": RETURNS, "tool_calls": [], "context": [RETURNS]}
    numbers = re.findall(r"\d+", " ".join(m["content"] for m in messages if m["role"] == "user"))
    if not numbers:
        return {"output": "Which order do you mean?", "tool_calls": []}
    order = int(numbers[-1])
    calls = [{"name": "get_order", "args": {"id": order}, "result": {"ships": ORDERS[order]}}]
    if "cancel" not in question:
        return {"output": f"Order {order} ships on {ORDERS[order]}.", "tool_calls": calls}
    calls.append({"name": "cancel_order", "args": {"id": order, "notify": True}, "result": "done"})
    return {"output": f"Order {order} is cancelled.", "tool_calls": calls}


def forgetful_assistant(messages):
    """A release that lost the conversation, and its grip on the facts."""
    reply = assistant(messages[-1:])
    return reply | {"output": reply["output"].replace("30 days", "90 days")}
