"""Agents in situations other than a plain answer. Each function sets the model's script, yields
the situation's name, and then runs it."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pydantic import BaseModel
from scripted_model import CHECKING, TITLING, Reply, script

MODEL = "gpt-4o-mini"
INSTRUCTIONS = "You are a concise library assistant."
QUESTION, ANSWER, RESULT = "Please renew L-71.", "It now runs until 3 May.", "Renewed until 3 May."
RENEW, SAY = Reply(call=("renew_loan", {"loan": "L-71"})), Reply(ANSWER)
THINK = Reply(f"<think>Maybe 9 June?</think>\n\n{ANSWER}")
REASON = Reply(ANSWER, thought="Maybe 9 June?")
FILTERED, BROKEN = Reply(ANSWER[:12], is_filtered=True), Reply(ANSWER[:12], breaks=True)
SEARCH = {"type": "web_search_call", "id": "ws_1", "status": "completed"}
SEARCH["action"] = {"type": "search", "query": "loan L-71"}
MCP = {"type": "mcp_call", "id": "mcp_1", "server_label": "loans", "name": "renew_loan"}
MCP |= {"arguments": '{"loan": "L-71"}', "status": "failed", "error": "loan service timed out"}
HOSTED = {
    "hosted-search": Reply(ANSWER, hosted=(SEARCH,)),
    "hosted-mcp": Reply(ANSWER, hosted=(MCP,)),
}


class Triage(BaseModel):
    desk: str


class Check(BaseModel):
    unsafe: bool


def renew_loan(loan: str) -> str:
    """Renew a loan."""
    return RESULT


def situation(name, *replies):
    script[:] = replies
    return name


def openai_agents(_traced):
    import agents

    checker = agents.Agent(name="checker", instructions=CHECKING, model=MODEL, output_type=Check)

    def guardrail(trips):
        async def screen(_context, _agent, text):
            found = await agents.Runner.run(checker, text)
            return agents.GuardrailFunctionOutput(found.final_output, trips)

        return screen

    def run(**settings):
        agent = agents.Agent(name="desk", instructions=INSTRUCTIONS, model=MODEL, **settings)
        agents.Runner.run_sync(agent, QUESTION)

    yield situation("output-guardrail", SAY)
    run(output_guardrails=[agents.output_guardrail(guardrail(False))])
    yield situation("input-guardrail", SAY)
    run(input_guardrails=[agents.input_guardrail(guardrail(False))])
    yield situation("blocked-input", SAY)
    with contextlib.suppress(agents.InputGuardrailTripwireTriggered):
        run(input_guardrails=[agents.input_guardrail(guardrail(True), run_in_parallel=False)])
    yield situation("blocked-output", SAY)
    with contextlib.suppress(agents.OutputGuardrailTripwireTriggered):
        run(output_guardrails=[agents.output_guardrail(guardrail(True))])
    for name, reply in HOSTED.items():
        yield situation(name, reply)
        run(tools=[agents.WebSearchTool()])
    yield situation("pause", RENEW)
    run(tools=[agents.function_tool(renew_loan, needs_approval=True)])
    yield situation("direct-tool", RENEW)
    run(tools=[agents.function_tool(renew_loan)], tool_use_behavior="stop_on_first_tool")
    loans = agents.Agent(name="loans", instructions=INSTRUCTIONS, model=MODEL)
    yield situation("handoff", Reply(call=("transfer_to_loans", {})), SAY)
    run(handoffs=[loans], input_guardrails=[agents.input_guardrail(guardrail(False))])
    yield situation("structured", Reply('{"desk":"loans"}'))
    run(output_type=Triage)


def langgraph(_traced, callbacks=()):
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware, after_agent
    from langchain.agents.structured_output import ToolStrategy
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command, interrupt

    model = ChatOpenAI(model=MODEL, max_retries=0)
    state = {"messages": [{"role": "user", "content": QUESTION}]}
    config = {"configurable": {"thread_id": "reader-42"}, "callbacks": list(callbacks)}

    def agent(*tools, model=model, **settings):
        saver = InMemorySaver()
        return create_agent(
            model, tools, system_prompt=INSTRUCTIONS, checkpointer=saver, **settings
        )

    @tool("renew_loan")
    def renew_if_approved(loan: str) -> str:
        """Renew a loan."""
        interrupt("Approve this renewal?")
        return RESULT

    @after_agent
    def screen(state, _runtime):
        model.invoke([("system", CHECKING), ("user", state["messages"][-1].content)])

    yield situation("output-guardrail", SAY)
    agent(middleware=[screen]).invoke(state, config)
    yield situation("pause", RENEW)
    (paused := agent(renew_if_approved)).invoke(state, config)
    yield situation("resumed", SAY)
    paused.invoke(Command(resume="yes"), config)
    yield situation("pause-before-tool", RENEW)
    asking = HumanInTheLoopMiddleware({"renew_loan": True})
    agent(tool(renew_loan), middleware=[asking]).invoke(state, config)
    yield situation("direct-tool", RENEW)
    agent(tool(renew_loan, return_direct=True)).invoke(state, config)
    yield situation("structured", Reply(call=("Triage", {"desk": "loans"})))
    agent(response_format=ToolStrategy(Triage)).invoke(state, config)
    yield situation("thinking", THINK)
    agent().invoke(state, config)
    yield situation("left-at-the-end", SAY)
    with contextlib.closing(agent().stream(state, config, stream_mode="updates")) as stream:
        next(stream)
    yield situation("left-early", RENEW, SAY)
    with contextlib.closing(agent(tool(renew_loan)).stream(state, config)) as stream:
        next(stream)
    for name, reply in HOSTED.items():
        yield situation(name, reply)
        agent(model=ChatOpenAI(model=MODEL, use_responses_api=True)).invoke(state, config)


def openai(traced, wrap=lambda client: client):
    """Hand-written functions. `traced` is the emitter's decorator, or opens a plain span."""
    from openai import APIError, OpenAI

    client = wrap(OpenAI(max_retries=0))

    def chat(instructions, text, **settings):
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        return client.chat.completions.create(model=MODEL, messages=messages, **settings)

    @traced
    def checked(question):
        answer = chat(INSTRUCTIONS, question).choices[0].message.content
        chat(CHECKING, answer)
        return answer

    @traced
    def titled(question):
        answer = chat(INSTRUCTIONS, question).choices[0].message.content
        asked = {"role": "user", "content": f"{TITLING}\n{question}\n{answer}"}
        client.chat.completions.create(model=MODEL, messages=[asked])
        return answer

    @traced
    def relayed(question):
        try:
            for chunk in chat(INSTRUCTIONS, question, stream=True):
                yield f"data: {json.dumps({'token': chunk.choices[0].delta.content})}\n\n"
        except APIError as error:
            yield f"event: error\ndata: {error.message}\n\n"

    @traced
    def respond(question):
        request = {"model": MODEL, "instructions": INSTRUCTIONS, "input": question}
        return client.responses.create(**request).output_text

    def streaming(frame):
        @traced
        def stream(question):
            with chat(INSTRUCTIONS, question, stream=True) as chunks:
                for chunk in chunks:
                    yield frame(chunk.choices[0].delta.content or "")

        return stream(QUESTION)

    yield situation("output-guardrail", SAY)
    checked(QUESTION)
    for name, reply in HOSTED.items():
        yield situation(name, reply)
        respond(QUESTION)
    yield situation("chunks", SAY)
    list(streaming(str))
    yield situation("frames", SAY)
    list(streaming(lambda text: f"data: {json.dumps({'token': text})}\n\n"))
    yield situation("json-lines", SAY)
    list(streaming(lambda text: json.dumps({"token": text}) + "\n"))
    yield situation("title", SAY)
    titled(QUESTION)
    yield situation("filtered", FILTERED)
    traced(lambda asked: chat(INSTRUCTIONS, asked).choices[0].message.content)(QUESTION)
    yield situation("filtered-stream", FILTERED)
    list(streaming(str))
    yield situation("broken-stream", BROKEN)
    list(relayed(QUESTION))
    yield situation("left-midway", SAY)
    with contextlib.closing(streaming(str)) as stream:
        next(stream)


def pydantic_ai(_traced):
    from pydantic_ai import Agent, DeferredToolRequests, Tool

    def run(api="openai-chat", **settings):
        Agent(f"{api}:{MODEL}", instructions=INSTRUCTIONS, **settings).run_sync(QUESTION)

    Agent.instrument_all()
    yield situation("structured", Reply(call=("final_result", {"desk": "loans"})))
    run(output_type=Triage)
    yield situation("pause", RENEW)
    run(tools=[Tool(renew_loan, requires_approval=True)], output_type=[str, DeferredToolRequests])
    yield situation("thinking", THINK)
    run()
    for name, reply in HOSTED.items():
        yield situation(name, reply)
        run("openai-responses")


def anthropic(_traced):
    from anthropic import Anthropic

    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search"}
    page = {"type": "web_search_result", "url": "https://example.org/loans", "title": "Loans"}
    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1"}
    call = {
        "type": "mcp_tool_use",
        "id": "mcptoolu_1",
        "name": "renew_loan",
        "server_name": "loans",
    }
    failed = {"type": "mcp_tool_result", "tool_use_id": "mcptoolu_1", "is_error": True}
    blocks = {
        "hosted-search": (
            search | {"input": {"query": "loan L-71"}},
            found | {"content": [page | {"encrypted_content": "EqgfCioIARgB"}]},
        ),
        "hosted-mcp": (
            call | {"input": {"loan": "L-71"}},
            failed | {"content": [{"type": "text", "text": MCP["error"]}]},
        ),
        "thinking": ({"type": "thinking", "thinking": "Maybe 9 June?", "signature": "c2ln"},),
    }
    for name, hosted in blocks.items():
        yield situation(name, Reply(ANSWER, hosted=hosted))
        Anthropic().beta.messages.create(
            model=MODEL,
            max_tokens=100,
            system=INSTRUCTIONS,
            messages=[{"role": "user", "content": QUESTION}],
        )


def litellm(traced):
    import litellm

    async def loop():
        messages = [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": QUESTION},
        ]
        try:
            while True:
                response = await litellm.acompletion(model=MODEL, messages=messages, max_retries=0)
                if not (message := response.choices[0].message).tool_calls:
                    return
                result = {"role": "tool", "tool_call_id": message.tool_calls[0].id}
                messages = [*messages, message.model_dump(), result | {"content": RESULT}]
        except litellm.InternalServerError:
            pass
        finally:
            await asyncio.sleep(1)  # its callbacks run in the background

    litellm.callbacks = ["otel"]
    with asyncio.Runner() as runner:
        yield situation("plain", SAY)
        runner.run(loop())
        yield situation("model-error", Reply(status=500))
        runner.run(loop())
    yield situation("tools", RENEW, SAY)
    traced(lambda: asyncio.run(loop()))()


def autogen(_traced):
    from autogen_agentchat.agents import AssistantAgent
    from autogen_ext.models.openai import OpenAIChatCompletionClient

    yield situation("tools", RENEW, SAY)
    model = OpenAIChatCompletionClient(model=MODEL)
    agent = AssistantAgent("desk", model, tools=[renew_loan], reflect_on_tool_use=True)
    asyncio.run(agent.run(task=QUESTION))


async def _leave(stream, has_enough):
    async with contextlib.aclosing(stream):
        async for event in stream:
            if has_enough(event):
                return


def strands(traced):
    from strands import Agent, tool
    from strands.hooks import AfterInvocationEvent
    from strands.models.openai import OpenAIModel

    def agent(*tools, instructions=INSTRUCTIONS):
        model = OpenAIModel(model_id=MODEL)
        return Agent(model, tools=list(tools), system_prompt=instructions, callback_handler=None)

    @tool(name="renew_loan", context=True)
    def renew_if_approved(loan: str, tool_context) -> str:
        """Renew a loan."""
        tool_context.interrupt("approval", reason="Approve this renewal?")
        return RESULT

    @tool(name="renew_loan", context=True)
    def renew_and_stop(loan: str, tool_context) -> str:
        """Renew a loan."""
        tool_context.invocation_state["request_state"]["stop_event_loop"] = True
        return RESULT

    async def screen(event):
        await agent(instructions=CHECKING).invoke_async(str(event.result))

    yield situation("tools", RENEW, SAY)
    agent(tool(renew_loan))(QUESTION)
    yield situation("output-guardrail", SAY)
    (screened := agent()).hooks.add_callback(AfterInvocationEvent, screen)
    screened(QUESTION)
    yield situation("title", SAY)
    traced(lambda: agent(instructions=None)(f"{TITLING}\n{agent()(QUESTION)}"))()
    yield situation("pause", RENEW)
    (asked,) = (paused := agent(renew_if_approved))(QUESTION).interrupts
    yield situation("resumed", SAY)
    paused([{"interruptResponse": {"interruptId": asked.id, "response": "yes"}}])
    yield situation("direct-tool", RENEW)
    agent(renew_and_stop)(QUESTION)
    yield situation("structured", Reply(call=("Triage", {"desk": "loans"})))
    agent()(QUESTION, structured_output_model=Triage)
    yield situation("thinking", REASON)
    agent()(QUESTION)
    yield situation("filtered", FILTERED)
    agent()(QUESTION)
    yield situation("broken-stream", BROKEN)
    with contextlib.suppress(Exception):
        agent()(QUESTION)
    yield situation("left-midway", SAY)
    asyncio.run(_leave(agent().stream_async(QUESTION), lambda event: "data" in event))


def adk(_traced, schema="current"):
    from google.adk import Agent
    from google.adk.agents.run_config import RunConfig, StreamingMode
    from google.adk.runners import InMemoryRunner
    from google.adk.tools import FunctionTool, google_search
    from google.genai import types

    if schema == "legacy":
        os.environ["ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN"] = "1"
    else:
        os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"

    def said(role, text):
        return types.Content(role=role, parts=[types.Part(text=text)])

    async def ask(text=QUESTION, instruction=INSTRUCTIONS, leaves=False, **settings):
        agent = Agent(name="desk", model="gemini-2.5-flash", instruction=instruction, **settings)
        runner = InMemoryRunner(agent)
        session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
        config = RunConfig(streaming_mode=StreamingMode.SSE if leaves else StreamingMode.NONE)
        events = runner.run_async(
            user_id="u", session_id=session.id, new_message=said("user", text), run_config=config
        )
        await _leave(events, lambda _: leaves)

    def run(**settings):
        asyncio.run(ask(**settings))

    async def screen(callback_context, llm_response):
        await ask(llm_response.content.parts[0].text, CHECKING)

    async def screen_question(callback_context, llm_request):
        await ask(QUESTION, CHECKING)

    def stop(tool, args, tool_context, tool_response):
        tool_context.actions.skip_summarization = True

    yield situation("output-guardrail", SAY)
    run(after_model_callback=screen)
    yield situation("input-guardrail", SAY)
    run(before_model_callback=screen_question)
    yield situation("hosted-search", HOSTED["hosted-search"])
    run(tools=[google_search])
    yield situation("pause", RENEW, SAY)
    run(tools=[FunctionTool(renew_loan, require_confirmation=True)])
    yield situation("direct-tool", RENEW, SAY)
    run(tools=[renew_loan], after_tool_callback=stop)
    yield situation("structured", Reply(call=("set_model_response", {"desk": "loans"})))
    run(tools=[renew_loan], output_schema=Triage)
    yield situation("thinking", REASON)
    run()
    yield situation("filtered", FILTERED)
    run()
    yield situation("left-at-the-end", SAY)  # it has read the whole stream by its first event
    run(leaves=True)
    os.environ["ADK_EXPERIMENTAL_TELEMETRY_FEATURES"] = "reasoning"
    yield situation("marked-thinking", REASON)
    run()


def llama_index(traced):
    from llama_index.core.agent.workflow import FunctionAgent, ToolCall
    from llama_index.core.llms import ChatMessage
    from llama_index.core.tools import FunctionTool
    from llama_index.core.workflow import Context, HumanResponseEvent, InputRequiredEvent
    from llama_index.llms.openai import OpenAI

    model = OpenAI(model=MODEL, max_retries=0)

    async def ask(*tools, until=(), approves=False, **settings):
        settings |= {"llm": model, "system_prompt": INSTRUCTIONS, "streaming": False}
        agent = FunctionAgent(tools=list(tools), **settings)
        running = agent.run(QUESTION)
        async for event in running.stream_events():
            if approves and isinstance(event, InputRequiredEvent):
                running.ctx.send_event(HumanResponseEvent(response="yes"))
            if isinstance(event, until):
                await running.cancel_run()
                return await asyncio.sleep(0.2)
        return await running

    async def renew_if_approved(ctx: Context, loan: str) -> str:
        """Renew a loan."""
        asking = InputRequiredEvent(prefix="Approve this renewal?")
        await ctx.wait_for_event(HumanResponseEvent, waiter_event=asking)
        return RESULT

    async def wait(loan: str) -> str:
        """Renew a loan."""
        return await asyncio.sleep(5, RESULT)

    @traced
    def checked():
        answer = str(asyncio.run(ask()))
        model.chat([ChatMessage(CHECKING, role="system"), ChatMessage(answer)])

    yield situation("output-guardrail", SAY)
    checked()
    yield situation("pause", RENEW)
    waiting = FunctionTool.from_defaults(renew_if_approved, "renew_loan")
    asyncio.run(ask(waiting, until=InputRequiredEvent))
    yield situation("resumed", RENEW, SAY)
    asyncio.run(ask(waiting, approves=True))
    yield situation("direct-tool", RENEW)
    asyncio.run(ask(FunctionTool.from_defaults(renew_loan, return_direct=True)))
    yield situation("structured", SAY, Reply('{"desk":"loans"}'))
    asyncio.run(ask(output_cls=Triage))
    yield situation("thinking", THINK)
    asyncio.run(ask())
    yield situation("filtered", FILTERED)
    asyncio.run(ask())
    yield situation("left-early", RENEW, SAY)
    asyncio.run(ask(FunctionTool.from_defaults(wait, "renew_loan"), until=ToolCall))


def vercel_ai(_traced, schema="current"):
    """Needs VERCEL_AI_FOLDER, in which the packages that vercel_ai.mjs imports are installed."""
    program = Path(__file__).with_name("vercel_ai.mjs").read_text()
    replies = {
        "output-guardrail": SAY,
        "input-guardrail": SAY,
        "title": SAY,
        "pause": RENEW,
        "direct-tool": RENEW,
        "structured": Reply('{"desk":"loans"}'),
        "thinking": THINK,
        "filtered": FILTERED,
        "broken-stream": BROKEN,
        "left-midway": Reply(ANSWER * 20),
        **HOSTED,
    }
    for name, reply in replies.items():
        yield situation(name, reply)
        texts = [name, schema, MODEL, INSTRUCTIONS, QUESTION, RESULT, CHECKING, TITLING]
        command = ["node", "--input-type=module", "--eval", program, *texts]
        subprocess.run(command, cwd=os.environ["VERCEL_AI_FOLDER"], check=True, timeout=60)


def pipecat(_traced):
    from pipecat.frames.frames import EndFrame, LLMRunFrame
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.pipeline.runner import PipelineRunner
    from pipecat.pipeline.task import PipelineTask
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
    from pipecat.services.openai.llm import OpenAILLMService

    async def renew(call):
        await call.result_callback(RESULT)

    async def talk():
        model = OpenAILLMService(
            model=MODEL, api_key="none", base_url=os.environ["OPENAI_BASE_URL"]
        )
        model.register_function("renew_loan", renew)
        said = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": QUESTION}]
        pair = LLMContextAggregatorPair(LLMContext(said))
        pipeline = Pipeline([pair.user(), model, pair.assistant()])
        task = PipelineTask(pipeline, enable_tracing=True, conversation_id="reader-42")
        running = asyncio.create_task(PipelineRunner(handle_sigint=False).run(task))
        await task.queue_frame(LLMRunFrame())
        await asyncio.sleep(8)
        await task.queue_frame(EndFrame())
        await running

    yield situation("plain", SAY)
    asyncio.run(talk())
    yield situation("tools", RENEW, SAY)
    asyncio.run(talk())


@contextlib.contextmanager
def _home():
    """An empty home and working folder, with the one file that a coding agent is asked to read."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "loans.txt").write_text(RESULT)
        yield folder


def claude_agent_sdk(_traced):
    from claude_agent_sdk import ClaudeAgentOptions, query

    async def ask(home, content):
        settings = {"HOME": home, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        settings |= {
            "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
            "CLAUDE_CODE_ENHANCED_TELEMETRY_BETA": "1",
        }
        settings |= {"OTEL_TRACES_EXPORTER": "otlp", "OTEL_LOGS_EXPORTER": "otlp"}
        options = ClaudeAgentOptions(
            cwd=home,
            env=settings | dict.fromkeys(content, "1"),
            system_prompt=INSTRUCTIONS,
            tools=["Read"],
            allowed_tools=["Read"],
        )
        async for _ in query(prompt=QUESTION, options=options):
            pass

    content = ("USER_PROMPTS", "ASSISTANT_RESPONSES", "TOOL_DETAILS", "TOOL_CONTENT")
    read = Reply(call=("Read", {"file_path": "loans.txt"}))
    for name, replies in (("tools", (read, SAY)), ("model-error", (Reply(status=400),))):
        yield situation(name, *replies)
        with _home() as home, contextlib.suppress(Exception):
            asyncio.run(ask(home, [f"OTEL_LOG_{part}" for part in content]))
    yield situation("no-content", read, SAY)
    with _home() as home:
        asyncio.run(ask(home, ()))


def gemini_cli(_traced):
    """Needs `gemini` on the PATH."""
    endpoint = os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"]
    for name, has_content in (("tools", True), ("no-content", False)):
        yield situation(name, Reply(call=("read_file", {"file_path": "loans.txt"})), SAY)
        telemetry = {"enabled": True, "otlpEndpoint": endpoint, "otlpProtocol": "http"}
        settings = {
            "telemetry": telemetry | {"logPrompts": has_content, "traces": has_content},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "security": {
                "auth": {"selectedType": "gemini-api-key"},
                "folderTrust": {"enabled": False},
            },
        }
        with _home() as home:
            Path(home, ".gemini").mkdir()
            Path(home, ".gemini", "settings.json").write_text(json.dumps(settings))
            Path(home, ".gemini", "system.md").write_text(INSTRUCTIONS)
            own = {"HOME": home, "GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": endpoint}
            subprocess.run(
                ["gemini", "--model", "gemini-2.5-flash", "--prompt", QUESTION],
                cwd=home,
                env=os.environ | own | {"GEMINI_SYSTEM_MD": "1"},
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr,
                check=True,
                timeout=120,
            )


def spring_ai(_traced):
    """Needs SPRING_AI_JAR, which `mvn package` builds from a copy of spring_ai/."""
    endpoint = os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"]
    for name, has_content in (("tools", "true"), ("no-content", "false")):
        yield situation(name, RENEW, SAY)
        settings = {
            "spring.application.name": "library-desk",
            "spring.main.web-application-type": "none",
            "spring.ai.openai.base-url": endpoint,
            "spring.ai.openai.api-key": "none",
            "spring.ai.tools.observations.include-content": has_content,
            "management.otlp.tracing.endpoint": f"{endpoint}/v1/traces",
            "management.tracing.sampling.probability": 1,
        }
        options = [f"--{key}={value}" for key, value in settings.items()]
        command = ["java", "-Xmx512m", "-jar", os.environ["SPRING_AI_JAR"], *options]
        subprocess.run(command, check=True, timeout=120)
