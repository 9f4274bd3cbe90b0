"""Runs as they really come, and message shapes that the recordings do not hold."""

import json

import pytest

from scorers import Message, ToolCall
from scorers.judge.prompt import MARKER
from tests.traces.build import (
    EPOCH,
    REMOTE,
    agent,
    asks,
    assembler,
    chat,
    export,
    pairs,
    play,
    read,
    said,
    span,
    tool,
)

QUESTION, ANSWER = "Opening hours?", "9 to 5."
RESULT = {"type": "tool_call_response", "id": "c1", "response": '{"open": 9}'}
AFTER_TOOL = [said("user", QUESTION), said("assistant", asks("look", day=1)), said("tool", RESULT)]
LOOK = ToolCall("look", {"day": 1}, {"open": 9})


def exchanges(*requests, into=None):
    outcomes = play(*((0, request) for request in requests), into=into)
    return sorted(
        (o.interaction.agent, o.interaction.input, o.interaction.output) for _, o in outcomes
    )


def test_a_root_without_text_takes_it_from_its_model_call():
    got = read(span(1, end=3), chat(2, 1, QUESTION, ANSWER))
    assert (got.input, got.output, got.agent, got.version) == (QUESTION, ANSWER, "shop", "v7")
    assert (got.timestamp.timestamp(), got.latency_seconds, got.output_tokens) == (EPOCH, 3, 37)


def test_the_agent_can_be_named_by_another_attribute():
    named = agent(1, None, QUESTION, ANSWER)
    named["attributes"] += pairs({"gen_ai.agent.name": "desk"})
    for root, name in ((named, "desk"), (agent(1, None, QUESTION, ANSWER), "shop")):
        holder = assembler(agent_attributes=["gen_ai.agent.name"])
        assert exchanges(export(root), into=holder) == [(name, QUESTION, ANSWER)]


@pytest.mark.parametrize("nested", [True, False])
def test_two_instrumentations_of_one_call_count_once(nested):
    def layer(offset, parents):
        return [
            chat(2 + offset, parents[0], QUESTION, asks("look", day=1)),
            tool(3 + offset, parents[1], "look", '{"open": 9}', start=1),
            chat(4 + offset, parents[2], AFTER_TOOL, ANSWER, start=2),
        ]

    inner = export(*layer(10, (2, 3, 4) if nested else (1, 1, 1)), scope="another")
    ((_, run),) = play((0, export(agent(1, end=3), *layer(0, (1, 1, 1)))), (0, inner))
    assert (run.interaction.tool_calls, run.interaction.input_tokens) == ([LOOK], 20)


def test_parallel_calls_to_two_providers_are_two_calls():
    other = export(chat(3, 1, QUESTION, "Nine."), scope="another")
    ((_, run),) = play((0, export(agent(1), chat(2, 1, QUESTION, ANSWER))), (0, other))
    assert run.interaction.input_tokens == 20


def test_a_tool_span_under_another_name_is_the_call_with_its_arguments():
    executed = tool(3, 1, "FunctionTool.call", '{"open": 9}', start=1)
    executed["attributes"] += pairs({"gen_ai.tool.call.arguments": {"kwargs": {"day": 1}}})
    asking = chat(2, 1, QUESTION, asks("look", day=1))
    assert read(agent(1), asking, executed, chat(4, 1, AFTER_TOOL, ANSWER, start=2)).tool_calls == [
        LOOK
    ]


def test_a_retried_model_call_is_no_failure():
    attempts = [chat(3, 2, QUESTION, error="429"), chat(4, 2, QUESTION, ANSWER, start=1)]
    for wrapper in (span(2, 1), chat(2, 1, QUESTION, ANSWER, end=2)):
        got = read(agent(1), wrapper, *attempts)
        assert (got.output, got.error) == (ANSWER, None)


def test_a_remark_before_a_failed_call_is_not_the_answer():
    got = read(agent(1), chat(2, 1, QUESTION, "One moment."), chat(3, 1, start=1, error="500"))
    assert (got.input, got.output, got.error) == (QUESTION, None, "500")


def test_several_runs_in_one_trace():
    wanted = [("shop", "Q1", "A1"), ("shop", "Q2", "A2")]
    for step in (agent, chat):
        assert (
            exchanges(export(span(1), step(2, 1, "Q1", "A1"), step(3, 1, "Q2", "A2", start=5)))
            == wanted
        )


def test_helper_calls_within_a_request_make_no_run_of_their_own():
    classify = chat(2, 1, [said("system", "Classify."), said("user", f"Text: {QUESTION}")], "hours")
    got = read(
        span(1, kind=2),
        classify,
        chat(3, 1, [said("system", "Help."), said("user", QUESTION)], ANSWER, start=1),
    )
    assert (got.input, got.output, got.instructions) == (QUESTION, ANSWER, "Help.")


def test_a_retrieval_before_the_agent_is_its_context():
    found = {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": [{"content": "D"}]}
    got = read(span(9, kind=2), span(2, 9, found), agent(1, 9, QUESTION, ANSWER, start=1))
    assert got.context == ["D"]


def test_an_agent_in_another_service_is_scored_as_its_own():
    caller = export(agent(1, None, "Q1", "A1", end=9), tool(2, 1, "ask"))
    callee = export(span(3, 2, kind=2, flags=REMOTE), agent(4, 3, "Q2", "A2"), service="billing")
    wanted = [("billing", "Q2", "A2"), ("shop", "Q1", "A1")]
    assert exchanges(caller, callee) == wanted
    assert [run.interaction.output for _, run in play((0, callee), (9, caller))] == ["A2", "A1"]


def test_a_loop_whose_every_model_call_is_a_trace():
    ((_, outcome),) = play((0, export(chat(1, None, QUESTION, asks("look")))))
    assert outcome.reason == "incomplete"
    assert read(chat(1, None, AFTER_TOOL, ANSWER)).tool_calls == [LOOK]


def test_images_and_audio_are_noted_and_not_kept():
    image = {"type": "blob", "modality": "image", "content": "AAAA"}
    got = read(
        chat(
            1,
            None,
            [said("user", QUESTION, image)],
            {"type": "blob", "mime_type": "audio/wav", "content": "AAAA"},
        )
    )
    assert (got.input, got.output) == (QUESTION, "[audio]")
    assert got.metadata == {"attachments": ["image", "audio"]}
    assert "AAAA" not in repr(got)


def test_an_empty_answer_is_scored_and_a_cut_one_is_not():
    assert read(chat(1, None, QUESTION, "")).output == ""
    cut = chat(1, None, QUESTION)
    cut["attributes"] += pairs(
        {"gen_ai.output.messages": json.dumps([said("assistant", ANSWER)])[:-9]}
    )
    ((_, outcome),) = play((0, export(cut)))
    assert (outcome.reason, "LENGTH_LIMIT" in outcome.detail) == ("incomplete", True)


def test_the_judges_traffic_is_never_scored_but_a_header_does_not_exempt_an_agent():
    judged = chat(2, 1, [said("system", f"{MARKER} Grade it."), said("user", QUESTION)], "{}")
    request = span(1, None, {"user_agent.original": "agent-monitor/0.1"}, kind=2)
    for spans in ([span(1), judged], [request, chat(2, 1, error="500")]):
        assert [outcome.reason for _, outcome in play((0, export(*spans)))] == ["not_an_agent"]
    assert read(request, agent(2, 1, f"{MARKER} hi", ANSWER)).output == ANSWER


def test_numbered_attributes_of_older_instrumentations():
    attributes = {
        "llm.request.type": "chat",
        "gen_ai.usage.prompt_tokens": 12,
        "gen_ai.completion.0.content": ANSWER,
        "gen_ai.prompt.11.role": "assistant",
        "gen_ai.prompt.11.tool_calls.0.id": "c1",
        "gen_ai.prompt.11.tool_calls.0.name": "look",
        "gen_ai.prompt.11.tool_calls.0.arguments": {"day": 1},
        "gen_ai.prompt.12.role": "tool",
        "gen_ai.prompt.12.tool_call_id": "c1",
        "gen_ai.prompt.12.content": {"open": 9},
    }
    for n in range(11):
        attributes[f"gen_ai.prompt.{n}.role"] = ("user", "assistant")[n % 2]
        attributes[f"gen_ai.prompt.{n}.content"] = f"M{n}"
    got = read(span(1, None, attributes))
    assert (got.input, got.output, got.tool_calls, got.input_tokens) == ("M10", ANSWER, [LOOK], 12)
    assert got.history[-1] == Message("assistant", "M9")


USE = {"type": "tool_use", "id": "c1", "name": "look", "input": {"day": 1}}
SHAPES = {
    "anthropic": (
        {
            "system": [{"type": "text", "text": "Help."}],
            "messages": [
                {"role": "user", "content": QUESTION},
                {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, USE]},
                {
                    "role": "user",
                    "content": [
                        {"type": "tool_result", "tool_use_id": "c1", "content": '{"open": 9}'}
                    ],
                },
            ],
        },
        {"role": "assistant", "content": [{"type": "text", "text": ANSWER}]},
    ),
    "gemini": (
        {
            "config": {"system_instruction": "Help."},
            "contents": [
                {"role": "user", "parts": [{"text": QUESTION}]},
                {
                    "role": "model",
                    "parts": [{"functionCall": {"name": "look", "args": {"day": 1}}}],
                },
                {
                    "role": "user",
                    "parts": [{"functionResponse": {"name": "look", "response": {"open": 9}}}],
                },
            ],
        },
        {
            "candidates": [
                {"content": {"parts": [{"text": "Hm.", "thought": True}, {"text": ANSWER}]}}
            ]
        },
    ),
    "responses": (
        {
            "instructions": "Help.",
            "input": [
                {"role": "user", "content": [{"type": "input_text", "text": QUESTION}]},
                {
                    "type": "function_call",
                    "call_id": "c1",
                    "name": "look",
                    "arguments": '{"day": 1}',
                },
                {"type": "function_call_output", "call_id": "c1", "output": '{"open": 9}'},
            ],
        },
        {
            "output": [
                {"type": "reasoning"},
                {"role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
            ]
        },
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_request_and_response_of_each_api(shape):
    request, response = SHAPES[shape]
    recorded = {"mlflow.spanInputs": request, "mlflow.spanOutputs": response}
    got = read(span(1, None, {"mlflow.spanType": '"LLM"', **recorded}))
    assert (got.instructions, got.input, got.output) == ("Help.", QUESTION, ANSWER)
    assert got.tool_calls == [LOOK]


@pytest.mark.parametrize(
    ("given", "returned", "answer"),
    [
        (
            {"args": ["user-7", QUESTION], "kwargs": {}},
            {"answer": "Edited.", "sources": []},
            "Edited.",
        ),
        ({"tenant": "t1", "q": QUESTION}, "<generator object run at 0x7f>", ANSWER),
        (QUESTION, '{"opens": 9, "text": "From nine."}', "From nine."),
        (QUESTION, {"message": "ok", "data": ANSWER}, ANSWER),
        (QUESTION, "Print(x=1)", "Print(x=1)"),
        (QUESTION, '{"opens": 9,}', '{"opens": 9,}'),
    ],
)
def test_an_applications_own_arguments_and_return_values(given, returned, answer):
    root = {"openinference.span.kind": "CHAIN", "input.value": given, "output.value": returned}
    replied = answer if answer == returned else ANSWER
    got = read(span(1, None, root), chat(2, 1, f"Context: none. Question: {QUESTION}", replied))
    assert (got.input, got.output) == (QUESTION, answer)
