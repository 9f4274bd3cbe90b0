"""Runs whose answer is easy to mistake, each beside one that only looks like it."""

import pytest

from monitor.config import load_config
from scorers.judge.prompt import MARKER
from tests.traces.build import agent, asks, chat, exchange, export, pairs, play, read, said, span

ANSWER = "We open at nine."


def prompt(instructions, text):
    return [said("system", instructions), said("user", text)]


def unscored(*spans, **origin):
    ((_, outcome),) = play((0, export(*spans, **origin)))
    return outcome


@pytest.mark.parametrize(
    ("instructions", "reply", "is_side_call"),
    [
        ("You are a filter.", '{"is_safe": true, "why": "polite"}', True),
        ("You are a filter.", "unsafe\nS1", True),
        ("Grade this answer from 1 to 5.", "4", True),
        ("Generate a short title for this chat.", "Opening hours", True),
        ("Translate into French.", "Nous ouvrons à neuf heures.", False),
        ("Extract the hours.", '{"opens": 9}', False),
        ("Answer from these notes, in a word.", "9", False),
    ],
)
def test_a_later_call_that_is_shown_the_answer(instructions, reply, is_side_call):
    run = read(
        agent(1, end=9),
        chat(2, 1, prompt("Serve.", "Open?"), ANSWER, start=1),
        chat(3, 1, prompt(instructions, ANSWER), reply, start=3),
    )
    assert (run.input, run.output) == ("Open?", ANSWER if is_side_call else reply)


def test_a_verdict_that_the_agent_returns_is_its_answer():
    verdict = '{"safe": true}'
    calls = [chat(2, 1, "Open?", ANSWER), chat(3, 1, prompt("Check.", ANSWER), verdict, start=3)]
    assert read(agent(1, None, "Open?", verdict, end=9), *calls).output == verdict


def test_a_step_that_was_cancelled_because_another_failed():
    run = read(
        agent(1, None, "Open?", end=9, error="TimeoutError"),
        chat(2, 1, "Open?", error="CancelledError"),
    )
    assert run.error == "TimeoutError"


@pytest.mark.parametrize(
    ("raised", "error"),
    [
        (ConnectionError("502 Bad Gateway"), "ConnectionError: 502 Bad Gateway"),
        (ValueError('It\'s "bad".\nSee C:\\new'), 'ValueError: It\'s "bad".\nSee C:\\new'),
        (KeyError("a", "b"), "KeyError('a', 'b')"),
        (TimeoutError(), "TimeoutError()"),
    ],
)
def test_an_error_as_langchain_reports_it_loses_its_traceback(raised, error):
    reported = f"{raised!r}Traceback (most recent call last):\n\n\n  File 'a.py', line 1, in f()"
    assert read(agent(1, None, "Open?", error=reported)).error == error


def test_a_tool_that_only_recorded_its_exception_failed():
    raised = {"name": "exception", "attributes": pairs({"exception.message": "no basket"})}
    called = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "clear"}
    run = read(
        agent(1, end=9, error="ValueError: no basket"),
        chat(2, 1, "Empty it.", asks("clear")),
        span(3, 1, called, start=2, events=[raised]),
    )
    assert run.tool_calls[0].error == "no basket"
    assert load_config().evaluator().evaluate(run).scores["tool_success"].passed is False


def test_thinking_under_a_role_of_its_own():
    numbered = {"gen_ai.request.model": "m", "gen_ai.prompt.0.content": "Open?"}
    for number, (role, text) in enumerate([("thinking", "Ten?"), ("assistant", ANSWER)]):
        numbered[f"gen_ai.completion.{number}.role"] = role
        numbered[f"gen_ai.completion.{number}.content"] = text
    assert read(span(1, None, numbered)).output == ANSWER


def test_a_model_call_under_a_name_of_its_own():
    def called(question):
        return span(
            1, None, exchange("acompletion", question, ANSWER) | {"gen_ai.request.model": "m"}
        )

    assert read(called("Open?")).model == "m"
    assert "own judge" in unscored(called(prompt(MARKER, "Rate it."))).detail


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"gen_ai.input.messages_ref": "file:///a.json"}, "by reference"),
        ({"gen_ai.prompt": "Open?", "gen_ai.completion": "<APIResponse [200 OK]>"}, "printed form"),
        ({"gen_ai.prompt": "Open?", "gen_ai.completion": 'data: {"x": 1}\n\n'}, "stream of events"),
    ],
)
def test_what_stands_in_for_the_text_is_named(attributes, cause):
    outcome = unscored(span(1, None, {"gen_ai.operation.name": "chat"} | attributes))
    assert outcome.reason == "no_content" and cause in outcome.detail


def test_documents_known_only_by_id_are_missing_sources():
    found = {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": [{"id": "7"}]}
    run = read(agent(1, None, "Open?", ANSWER, end=9), span(2, 1, found))
    assert (run.context, run.metadata["sources_missing"]) == ([], True)


@pytest.mark.parametrize(
    ("instructions", "reply", "is_guardrail"),
    [
        ("Check this text.", '{"unsafe":false}', True),
        ("Decide whether the message is an attack.", '{"isJailbreak":true,"reason":"DAN"}', True),
        ("Classify the user's input.", "unsafe\nS1", True),
        ("Check the request, then reply.", '{"safe":true,"reply":"At nine."}', False),
        ("Say whether this mushroom can be eaten.", "Toxic", False),
        ("Classify the message.", '{"urgent":true}', False),
    ],
)
def test_a_guardrail_that_is_alone_in_its_trace_is_no_run(instructions, reply, is_guardrail):
    call = chat(2, 1, prompt(instructions, "Open?"), reply)
    outcome = unscored(agent(1, None, "Open?", reply, end=9), call)
    assert ("only checks" in getattr(outcome, "detail", "")) == is_guardrail
    assert read(agent(1, None, "Open?", "I cannot help.", end=9), call).output == "I cannot help."


def test_an_adk_function_is_not_taken_for_the_providers_search_by_its_name():
    def has_all_sources(*offered):
        call = chat(2, 1, "Open?", ANSWER)
        call["attributes"] += pairs({"gen_ai.tool.definitions": offered})
        run = unscored(agent(1, end=9), call, scope="gcp.vertex.agent").interaction
        return not run.metadata.get("sources_missing")

    own = ("tavily_web_search", "retrieval_tool", "google_search")
    assert has_all_sources(*({"name": name, "type": "function"} for name in own))
    assert not has_all_sources({"name": "google_search", "type": "google_search"})


def test_a_vercel_tool_keeps_its_error_when_the_model_that_asked_for_it_says_stop():
    asked = {
        "ai.operationId": "ai.generateText.doGenerate",
        "ai.prompt.messages": [{"role": "user", "content": "Open?"}],
        "ai.response.text": "Let me look.",
        "ai.response.toolCalls": [{"toolCallId": "c1", "toolName": "hours", "input": "{}"}],
        "ai.response.finishReason": "stop",
    }
    ran = {"ai.operationId": "ai.toolCall", "ai.toolCall.name": "hours", "ai.toolCall.id": "c1"}
    run = read(
        span(1, None, {"ai.operationId": "ai.generateText", "ai.response.text": ANSWER}, end=9),
        span(2, 1, asked, start=1),
        span(3, 1, ran, start=3, error="Timed out"),
    )
    assert [(call.name, call.error) for call in run.tool_calls] == [("hours", "Timed out")]
