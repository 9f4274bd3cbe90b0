"""Stands in for a language model when no key is set. It only understands `customers.py`."""

import json
import re

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class ScriptedModel(BaseChatModel):
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        return ChatResult(generations=[ChatGeneration(message=next_message(messages))])


def next_message(messages) -> AIMessage:
    question = next(m.text for m in reversed(messages) if m.type == "human")
    results = {m.name: json.loads(m.text) for m in messages if m.type == "tool"}
    order_id = int(re.search(r"\d+", question)[0])

    def call(name):
        request = {"name": name, "args": {"order_id": order_id}, "id": f"call-{len(results)}"}
        return AIMessage("", tool_calls=[request])

    if "get_order" not in results:
        return call("get_order")
    order = results["get_order"]
    if "refund" not in question:
        return AIMessage(f"Order {order_id} arrives on {order['arrives']}.")
    if "refund_order" not in results:
        return call("refund_order")
    return AIMessage(f"I have refunded {order['total']} euros for order {order_id}.")
