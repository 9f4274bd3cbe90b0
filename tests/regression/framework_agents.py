"""One agent in each framework, on a scripted model, with tools that must never run.

Run as a script in the frameworks' environment: it prints each agent's reports as JSON.
"""

import json
import sys

from monitor.regression import evaluate, load_cases

REALLY_RAN = []


def get_order(id: int, verbose: bool = False) -> dict:
    """Look an order up."""
    REALLY_RAN.append("get_order")
    return {"ships": "Monday"}


async def cancel_order(id: int) -> str:
    """Cancel an order."""
    REALLY_RAN.append("cancel_order")
    return "really cancelled"


def next_step(question, results):
    """The model: the tool to call with its arguments, or the answer. It retries after a 503."""
    order = {"id": int(question.split()[-1])}
    results = [str(result) for result in results if "503" not in str(result)]
    if len(results) < 2:
        return ("get_order", "cancel_order")[len(results)], order
    day = next(day for day in ("Friday", "Monday") if day in results[0])
    return None, f"Order {order['id']}, due on {day}, is cancelled."


def langchain_model():
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    class Scripted(BaseChatModel):
        _llm_type = "scripted"

        def bind_tools(self, tools, **_):
            return self

        def _generate(self, messages, *_, **__):
            results = [message.content for message in messages if message.type == "tool"]
            tool, step = next_step(messages[0].content, results)
            calls = [{"name": tool, "args": step, "id": f"c{len(results)}"}] if tool else []
            message = AIMessage("" if tool else step, tool_calls=calls)
            return ChatResult(generations=[ChatGeneration(message=message)])

    return Scripted()


async def langchain(messages):
    from langchain.agents import create_agent

    agent = create_agent(langchain_model(), [get_order, cancel_order])
    return (await agent.ainvoke({"messages": messages}))["messages"][-1].content


def langgraph(messages):
    from langchain_core.tools import BaseTool, tool
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    class Cancel(BaseTool):
        name: str = "cancel_order"
        description: str = "Cancel an order."

        def _run(self, id: int):
            REALLY_RAN.append("cancel_order")

    model, graph = langchain_model(), StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([tool(get_order), Cancel()]))
    graph.add_edge(START, "model").add_edge("tools", "model")
    graph.add_conditional_edges("model", tools_condition)
    return graph.compile().invoke({"messages": messages})["messages"][-1].content


async def openai_agents(messages):
    from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool
    from openai.types import responses

    class Scripted(Model):
        def __init__(self, delegates):
            self.delegates = delegates

        async def get_response(self, system_instructions, input, *_, **__):
            results = [item["output"] for item in input if "output" in item]
            tool, step = next_step(input[0]["content"], [] if self.delegates else results)
            if self.delegates:
                tool, step = (
                    (None, results[0]) if results else ("orders", {"input": input[0]["content"]})
                )
            if tool:
                item = responses.ResponseFunctionToolCall(
                    type="function_call",
                    name=tool,
                    arguments=json.dumps(step),
                    call_id=f"{tool}{len(results)}",
                )
            else:
                text = responses.ResponseOutputText(type="output_text", text=step, annotations=[])
                item = responses.ResponseOutputMessage(
                    id="m", type="message", role="assistant", status="completed", content=[text]
                )
            return ModelResponse([item], Usage(), None)

        def stream_response(self, *_, **__):
            raise NotImplementedError

    tools = [function_tool(get_order), function_tool(cancel_order)]
    orders = Agent("orders", model=Scripted(False), tools=tools)
    front = Agent("front", model=Scripted(True), tools=[orders.as_tool("orders", "Orders.")])
    return (await Runner.run(front, messages)).final_output


def pydantic_ai(messages):
    from pydantic_ai import Agent, FunctionToolset
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    def scripted(history, _):
        parts = [part for message in history for part in message.parts]
        results = [p.content for p in parts if p.part_kind in ("tool-return", "retry-prompt")]
        tool, step = next_step(messages[-1]["content"], results)
        return ModelResponse([ToolCallPart(tool, step) if tool else TextPart(step)])

    renamed = FunctionToolset()
    renamed.add_function(cancel_order, name="order")
    agent = Agent(FunctionModel(scripted), tools=[get_order], toolsets=[renamed.prefixed("cancel")])
    agent.instrument = True
    return agent.run_sync(messages[-1]["content"]).output


async def adk(messages):
    from google.adk.agents import Agent
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.adk.tools import BaseTool
    from google.genai import types

    class Scripted(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            parts = [part for content in llm_request.contents for part in content.parts]
            results = [p.function_response.response for p in parts if p.function_response]
            tool, step = next_step(messages[-1]["content"], results)
            call = tool and types.Part.from_function_call(name=tool, args=step)
            yield LlmResponse(content=types.ModelContent(call or step))

    class Cancel(BaseTool):
        def _get_declaration(self):
            return types.FunctionDeclaration(name=self.name)

        async def run_async(self, *, args, tool_context):
            REALLY_RAN.append("cancel_order")
            return "really cancelled"

    tools = [get_order, Cancel(name="cancel_order", description="Cancel an order.")]
    runner = InMemoryRunner(Agent(name="shop", model=Scripted(model="scripted"), tools=tools))
    events = await runner.run_debug(messages[-1]["content"], quiet=True)
    return events[-1].content.parts[0].text


if __name__ == "__main__":
    found = {}
    for agent in (langchain, langgraph, openai_agents, pydantic_ai, adk):
        for mode in ("replay", "live"):
            REALLY_RAN.clear()
            report = evaluate(sys.argv[1], agent, tools=mode)
            faults = {case.id: [f.message for f in case.failures] for case in report.cases}
            found[f"{agent.__name__} {mode}"] = {"faults": faults, "ran": sorted(set(REALLY_RAN))}
    from tests.regression import unusual_agents

    for agent in unusual_agents.AGENTS:
        for mode in ("replay", "live"):
            unusual_agents.REALLY_RAN.clear()
            passed = evaluate(load_cases([sys.argv[1]])[:1], agent, tools=mode).cases[0].passed
            found[f"{agent.__name__} {mode}"] = [passed, bool(unusual_agents.REALLY_RAN)]
    print(json.dumps(found))
