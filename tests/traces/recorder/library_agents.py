"""The same small agent on three frameworks. Each returns `ask(turn, history, scenario)`."""

import asyncio
import json

from scenarios import DOCUMENTS, INSTRUCTIONS, MODEL, SESSION, find_book, renew_loan


def on_openai(traced, wrap=lambda client: client, on_start=lambda: None):
    """A hand-written loop. `traced(kind)` is the emitter's decorator."""
    import openai

    client = wrap(openai.OpenAI(max_retries=0))

    def reply(messages, stream):
        offered = [{"type": "function", "function": {"name": name}} for name in tools]
        response = client.chat.completions.create(
            model=MODEL, messages=messages, tools=offered, stream=stream
        )
        if not stream:
            return response.choices[0].message.model_dump(exclude_none=True)
        message = {"role": "assistant", "content": ""}
        for chunk in response:
            delta = chunk.choices[0].delta
            message["content"] += delta.content or ""
            if delta.tool_calls:
                message["tool_calls"] = [call.model_dump() for call in delta.tool_calls]
        return message

    def loop(messages, stream=False):
        while (message := reply(messages, stream)).get("tool_calls"):
            messages = [*messages, message]
            for call in message["tool_calls"]:
                function = call["function"]
                try:
                    result = tools[function["name"]](**json.loads(function["arguments"]))
                except RuntimeError as error:
                    result = f"Error: {error}"
                content = result if isinstance(result, str) else json.dumps(result)
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
        return message["content"]

    def respond(question):
        items = [{"role": "user", "content": question}]
        offered = [{"type": "function", "name": name} for name in tools]
        while True:
            response = client.responses.create(
                model=MODEL, instructions=INSTRUCTIONS, input=items, tools=offered
            )
            if (call := response.output[0]).type != "function_call":
                return response.output_text
            result = json.dumps(tools[call.name](**json.loads(call.arguments)))
            answered = {"type": "function_call_output", "call_id": call.call_id, "output": result}
            items = [*items, call.model_dump(exclude_none=True), answered]

    def ask_loans_desk(task):
        return traced("agent")(loop)([{"role": "user", "content": task}])

    @traced("retriever")
    def search(query):
        return [{"page_content": text, "metadata": {}} for text in DOCUMENTS]

    tools = {
        tool.__name__: traced("tool")(tool) for tool in (find_book, renew_loan, ask_loans_desk)
    }

    def ask(turn, history, scenario):
        @traced("agent")
        def library_agent(question):
            on_start()
            if scenario == "responses-api":
                return respond(question)
            found = [d["page_content"] for d in search(question)] if scenario == "rag" else []
            said = [("system", "\n".join([INSTRUCTIONS, *found])), *history, ("user", question)]
            return loop([{"role": r, "content": c} for r, c in said], scenario == "stream")

        library_agent(turn.question)

    return ask


def on_langgraph():
    from langchain.agents import create_agent
    from langchain_core.documents import Document
    from langchain_core.output_parsers import StrOutputParser
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import RunnablePassthrough
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI
    from langgraph.prebuilt import ToolNode, create_react_agent

    class Shelf(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager):
            return [Document(text) for text in DOCUMENTS]

    model = ChatOpenAI(model=MODEL, max_retries=0)
    desk = create_agent(model, [tool(renew_loan)], name="loans_desk")

    def ask_loans_desk(task: str) -> str:
        """Pass a task to the loans desk."""
        return desk.invoke({"messages": [("user", task)]})["messages"][-1].content

    tools = ToolNode(
        [tool(f) for f in (find_book, renew_loan, ask_loans_desk)], handle_tool_errors=True
    )
    graph = create_react_agent(model, tools, prompt=INSTRUCTIONS, name="library_agent")
    prompt = ChatPromptTemplate([("system", INSTRUCTIONS + "\n{found}"), ("user", "{question}")])
    chain = (
        {"found": Shelf(), "question": RunnablePassthrough()} | prompt | model | StrOutputParser()
    )

    def ask(turn, history, scenario):
        config = {"configurable": {"thread_id": SESSION}, "metadata": {"thread_id": SESSION}}
        state = {"messages": [*history, ("user", turn.question)]}
        if scenario == "rag":
            chain.invoke(turn.question, config)
        elif scenario == "stream":
            list(graph.stream(state, config, stream_mode="messages"))
        else:
            graph.invoke(state, config)

    return ask


def on_llamaindex():
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.core.llms import ChatMessage
    from llama_index.core.query_engine import RetrieverQueryEngine
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import NodeWithScore, TextNode
    from llama_index.llms.openai import OpenAI

    class Shelf(BaseRetriever):
        def _retrieve(self, query_bundle):
            return [NodeWithScore(node=TextNode(text=text), score=0.9) for text in DOCUMENTS]

    model = OpenAI(model=MODEL, max_retries=0)
    engine = RetrieverQueryEngine.from_args(Shelf(), llm=model)

    async def ask_loans_desk(task: str) -> str:
        """Pass a task to the loans desk."""
        return str(await FunctionAgent(tools=[renew_loan], llm=model, streaming=False).run(task))

    async def run(turn, history, stream):
        tools = [find_book, renew_loan, ask_loans_desk]
        agent = FunctionAgent(tools=tools, llm=model, system_prompt=INSTRUCTIONS, streaming=stream)
        said = [ChatMessage(role=role, content=content) for role, content in history]
        await agent.run(user_msg=turn.question, chat_history=said)

    loop = asyncio.new_event_loop()

    def ask(turn, history, scenario):
        if scenario == "rag":
            engine.query(turn.question)
        else:
            try:
                loop.run_until_complete(run(turn, history, scenario == "stream"))
            finally:
                loop.run_until_complete(asyncio.sleep(0.2))

    return ask
