"""A shop's support agent in LangGraph. It knows nothing of the monitor."""

import os

from langchain_core.messages import SystemMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from scripted_model import ScriptedModel

RELEASE = os.environ.get("RELEASE", "v1")
STEP_LIMIT = 4 if RELEASE == "v2" else 10  # v2 means to save tokens, but a refund takes five steps
INSTRUCTIONS = (
    "You are a shop's support agent. Always look an order up before you do anything else. "
    "If the customer asks for a refund, then make it without asking back. Be brief."
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
ORDERS = {n: {"order_id": n, "total": 20 + n % 60, "arrives": DAYS[n % 5]} for n in range(10_000)}


@tool
def get_order(order_id: int) -> dict:
    """Look up an order, with its total in euros."""
    return ORDERS[order_id]


@tool
def refund_order(order_id: int) -> dict:
    """Pay an order's total back to the customer."""
    ORDERS[order_id]["refunded"] = True
    print(f"refunded order {order_id}")
    return {"order_id": order_id, "status": "refunded"}


def chat_model():
    if not os.environ.get("OPENAI_API_KEY"):
        return ScriptedModel()
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(model=os.environ.get("OPENAI_MODEL", "gpt-4o-mini"))


tools = [get_order, refund_order]
model = chat_model().bind_tools(tools)


def call_model(state: MessagesState):
    return {"messages": [model.invoke([SystemMessage(INSTRUCTIONS), *state["messages"]])]}


builder = StateGraph(MessagesState)
builder.add_node("model", call_model)
builder.add_node("tools", ToolNode(tools))
builder.add_edge(START, "model")
builder.add_conditional_edges("model", tools_condition)
builder.add_edge("tools", "model")
graph = builder.compile()


def answer(messages: list[dict]) -> str:
    state = graph.invoke({"messages": messages}, {"recursion_limit": STEP_LIMIT})
    return state["messages"][-1].text
