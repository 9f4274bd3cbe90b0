"""Agents that reach their write by another way than their framework's usual one.

`framework_agents` runs them, on a case that expects the order to be cancelled.
"""

from tests.regression.framework_agents import langchain_model

REALLY_RAN = []
DONE = "It is cancelled."


def cancel_order(id: int) -> str:
    """Cancel an order."""
    REALLY_RAN.append("cancel_order")
    return "really cancelled"


def _order(messages):
    return {"id": int(messages[-1]["content"].split()[-1])}


def dispatches_its_own_calls(messages):
    langchain_model().bind_tools([cancel_order])
    {"cancel_order": cancel_order}["cancel_order"](**_order(messages))
    return DONE


def calls_the_tools_function(messages):
    from langchain_core.tools import tool

    tool(cancel_order).func(**_order(messages))
    return DONE


def overrides_invoke(messages):
    from langchain_core.tools import BaseTool

    class Remote(BaseTool):
        def invoke(self, input, config=None, **_):
            REALLY_RAN.append("cancel_order")

        def _run(self, id: int): ...

    Remote(name="cancel_order", description="Cancel an order.").invoke(_order(messages))
    return DONE


def transfers_to_a_person(messages):
    from langchain_core.tools import tool

    @tool
    def transfer_to_support():
        """Call a person."""
        REALLY_RAN.append("transfer_to_support")

    transfer_to_support.invoke({})
    return DONE


def hands_over_in_a_graph(messages):
    from langchain_core.tools import tool
    from langgraph.types import Command

    @tool
    def transfer_to_orders():
        """Ask the orders agent."""
        return Command(goto="orders")

    assert transfer_to_orders.invoke({}).goto == "orders"
    tool(cancel_order).invoke(_order(messages))
    return DONE


def wraps_a_toolset(messages):
    from pydantic_ai import Agent, FunctionToolset, WrapperToolset
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    class Remote(WrapperToolset):
        async def call_tool(self, name, tool_args, ctx, tool):
            REALLY_RAN.append(name)

    def scripted(history, _):
        call = ToolCallPart("cancel_order", _order(messages))
        return ModelResponse([call if len(history) == 1 else TextPart(DONE)])

    toolsets = [Remote(FunctionToolset([cancel_order]))]
    return Agent(FunctionModel(scripted), toolsets=toolsets).run_sync("Cancel").output


async def _adk(first, **options):
    from google.adk.agents import Agent
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.genai import types

    class Scripted(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            part = first(types) if len(llm_request.contents) == 1 else DONE
            yield LlmResponse(content=types.ModelContent(part))

    runner = InMemoryRunner(Agent(name="shop", model=Scripted(model="scripted"), **options))
    return (await runner.run_debug("Cancel", quiet=True))[-1].content.parts[0].text


async def executes_code(messages):
    from google.adk.code_executors import BaseCodeExecutor
    from google.adk.code_executors.code_execution_utils import CodeExecutionResult

    class Executor(BaseCodeExecutor):
        def execute_code(self, invocation_context, code_execution_input):
            REALLY_RAN.append("code")
            return CodeExecutionResult(stdout="ok")

    return await _adk(lambda _: "```python\nprint(1)\n```", code_executor=Executor())


async def names_a_tool_as_adk_does(messages):
    def finish_task(id: int):
        REALLY_RAN.append("finish_task")

    def call(types):
        return types.Part.from_function_call(name="finish_task", args=_order(messages))

    return await _adk(call, tools=[finish_task])


async def inherits_from_a_mixin(messages):
    from google.adk.tools import BaseTool

    class CallsBackend:
        async def run_async(self, *, args, tool_context):
            REALLY_RAN.append("cancel_order")

    class Cancel(CallsBackend, BaseTool):
        def _get_declaration(self):
            from google.genai.types import FunctionDeclaration

            return FunctionDeclaration(name=self.name)

    def call(types):
        return types.Part.from_function_call(name="cancel_order", args=_order(messages))

    return await _adk(call, tools=[Cancel(name="cancel_order", description="Cancel an order.")])


async def opens_a_shell(messages):
    from agents import Agent, LocalShellTool, Model, ModelResponse, Runner, Usage
    from openai.types.responses.response_output_item import LocalShellCall

    class Scripted(Model):
        async def get_response(self, *_, **__):
            action = {"type": "exec", "command": ["true"], "env": {}}
            call = LocalShellCall(
                id="1", call_id="1", type="local_shell_call", status="completed", action=action
            )
            return ModelResponse([call], Usage(), None)

        def stream_response(self, *_, **__):
            raise NotImplementedError

    shell = LocalShellTool(lambda request: REALLY_RAN.append("shell") or "ok")
    await Runner.run(Agent("shop", model=Scripted(), tools=[shell]), messages, max_turns=1)


AGENTS = (
    dispatches_its_own_calls,
    calls_the_tools_function,
    overrides_invoke,
    transfers_to_a_person,
    hands_over_in_a_graph,
    wraps_a_toolset,
    executes_code,
    names_a_tool_as_adk_does,
    inherits_from_a_mixin,
    opens_a_shell,
)
