"""What the recorded agents are asked, their tools, and the scripted model's replies."""

import json
from typing import NamedTuple

MODEL = "gpt-4o-mini"
SESSION = "reader-42"
INSTRUCTIONS = "You are a concise library assistant."
DOCUMENTS = ["Books may be kept for 21 days.", "A late book costs €0.20 a day."]


class Turn(NamedTuple):
    question: str
    answer: str | None
    rounds: tuple = ()
    """Per model reply, the calls that it asks for: name, arguments, part of the result."""


FIND = ("find_book", {"title": "Émile", "copies": 2}, "shelf B4")
RENEW = ("renew_loan", {"loan": "L-71"}, "renewed until 3 May")
FAILING = ("renew_loan", {"loan": "L-17"}, "loan service timed out")
DELEGATE = ("ask_loans_desk", {"task": "Renew L-71 now."}, "Done: L-71 renewed.")
SUB_AGENT = Turn("Renew L-71 now.", "Done: L-71 renewed.", ([RENEW],))
SCENARIOS = {
    "plain": [Turn("When do you open?", "We open at 9.")],
    "tools": [
        Turn("Find Émile and renew L-71.", "It is on B4; L-71 is renewed.", ([FIND, RENEW],))
    ],
    "tool-error": [Turn("Renew L-17, or is it L-71?", "L-71 is renewed.", ([FAILING], [RENEW]))],
    "multi-turn": [
        Turn("Where is Émile?", "On shelf B4.", ([FIND],)),
        Turn("Which floor is that?", "The second floor."),
    ],
    "stream": [Turn("Please renew L-71.", "It now runs until 3 May.", ([RENEW],))],
    "responses-api": [Turn("Is Émile in?", "Yes, on shelf B4.", ([FIND],))],
    "rag": [Turn("How long may I keep a book?", "For 21 days.")],
    "handoff": [Turn("Have the loans desk renew my book.", "They renewed L-71.", ([DELEGATE],))],
    "llm-error": [Turn("Is the café open?", None)],
}


def find_book(title: str, copies: int) -> dict:
    """Find a book."""
    return {"title": title, "where": "shelf B4"}


def renew_loan(loan: str) -> str:
    """Renew a loan."""
    if loan == "L-17":
        raise RuntimeError("loan service timed out")
    return "renewed until 3 May"


def expectation(turn, trace_id, agent):
    calls = [call for calls in turn.rounds for call in calls] + [RENEW] * (
        [DELEGATE] in turn.rounds
    )
    wanted = {
        "trace_id": trace_id,
        "input": turn.question,
        "output": turn.answer,
        "tool_calls": [
            {"name": name, "args": args, "result_contains": result, "error": result == FAILING[2]}
            for name, args, result in calls
        ],
        "context_contains": [],
        "session_id": agent.session,
        "model": MODEL,
        "error": turn.answer is None,
    }
    if turn in SCENARIOS["rag"]:
        wanted |= {"context_contains": DOCUMENTS, "context_source": agent.context_source}
    if turn.answer is None and not agent.keeps_failed_question:
        wanted |= {"input": None, "not_recorded": ["input"]}
    if turn in SCENARIOS["responses-api"] and not agent.keeps_responses_api_results:
        wanted["tool_calls"][0]["result_contains"] = None
        wanted["not_recorded"] = ["tool_calls[0].result_contains"]
    for call in wanted["tool_calls"] if not agent.has_tool_spans else ():
        call["error"] = None
    return wanted


def response(request):
    """The same replies over the Responses API."""
    turn = SCENARIOS["responses-api"][0]
    if any(item.get("type") == "function_call_output" for item in request["input"]):
        text = {"type": "output_text", "text": turn.answer, "annotations": []}
        item = {"type": "message", "role": "assistant", "content": [text]}
    else:
        name, args, _ = turn.rounds[0][0]
        item = {
            "type": "function_call",
            "call_id": "call_1",
            "name": name,
            "arguments": json.dumps(args),
        }
    body = {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": MODEL,
        "status": "completed",
        "output": [{"id": "item_1", "status": "completed", **item}],
        "usage": {
            "input_tokens": 100,
            "output_tokens": 10,
            "total_tokens": 110,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
        "reasoning": {"effort": None},
        "text": {"format": {"type": "text"}},
    }
    return 200, "application/json", json.dumps(body).encode()


def completion(request):
    """The status, content type and body that answer a chat request."""
    messages = request["messages"]
    asked = max(index for index, message in enumerate(messages) if message["role"] == "user")
    text = json.dumps(messages[asked]["content"], ensure_ascii=False)
    turns = [SUB_AGENT, *(turn for turns in SCENARIOS.values() for turn in turns)]
    turn = next(turn for turn in turns if turn.question in text)
    if turn.answer is None:
        return 500, "application/json", b'{"error": {"message": "The server had an error."}}'
    done = sum(message["role"] == "assistant" for message in messages[asked:])
    message, reason = {"role": "assistant", "content": turn.answer}, "stop"
    if done < len(turn.rounds):
        calls = [
            {
                "index": index,
                "id": f"call_{turns.index(turn)}_{done}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(args)},
            }
            for index, (name, args, _) in enumerate(turn.rounds[done])
        ]
        message, reason = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    head = {"id": f"chatcmpl-{turns.index(turn)}-{done}", "created": 1, "model": MODEL}
    if not request.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": reason}
        body = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        return 200, "application/json", json.dumps(body).encode()
    words = message["content"]
    deltas = [{**message, "content": words[:5]}, {"content": words[5:]}] if words else [message]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage})
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return 200, "text/event-stream", "".join(f"data: {x}\n\n" for x in [*lines, "[DONE]"]).encode()
