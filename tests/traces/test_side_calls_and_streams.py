"""Titles, content filters and unseen prompts, each beside a run that only looks like one."""

import pytest

from monitor.formats.otlp import from_document
from monitor.formats.outcome import Run
from tests.traces.build import agent, chat, document, exchange, export, play, read, said, span

QUESTION, ANSWER, TITLE = "When do you open?", "We open at nine.", "Opening hours"
TURN = [said("user", QUESTION), said("assistant", ANSWER)]


def outcomes(request):
    return [outcome for _, outcome in play((0, request), until=40)]


@pytest.mark.parametrize(
    "prompt",
    [
        f"Generate a title for: {QUESTION}",
        f"{QUESTION}\n{ANSWER}\nSummarize this conversation in a title of four words.",
        f"Title this chat.\n{QUESTION}",
        f"User: {QUESTION}\nAssistant: {ANSWER}\nTitle:",
        f"{'An earlier turn. ' * 80}{ANSWER}\nCome up with a title.",
        [*TURN, said("user", "Write a short title for this conversation.")],
    ],
)
@pytest.mark.parametrize("root", [agent, span])
def test_a_title_call_without_a_system_prompt_is_not_the_answer(root, prompt):
    run = read(root(1, end=9), chat(2, 1, QUESTION, ANSWER), chat(3, 1, prompt, TITLE, start=2))
    assert (run.input, run.output) == (QUESTION, ANSWER)


def test_a_title_that_the_user_asked_for_is_the_answer():
    asked = "Suggest a title for my essay on opening hours."
    search = [said("system", "Turn this into a search."), said("user", asked)]
    calls = chat(2, 1, search, "essays"), chat(3, 1, f"Found: none.\n{asked}", TITLE, start=2)
    assert read(agent(1, question=asked, end=9), *calls).output == TITLE
    assert read(chat(1, None, [*TURN, said("user", "Give this chat a title.")], TITLE)).output


def test_a_title_call_in_a_trace_of_its_own_is_no_run():
    (outcome,) = outcomes(export(chat(1, None, f"Write a title for this chat: {QUESTION}", TITLE)))
    assert outcome.reason == "not_an_agent" and "title" in outcome.detail


@pytest.mark.parametrize(("checked", "runs"), [(ANSWER, 1), ("Another text.", 2)])
def test_an_agent_beside_another_is_its_check_only_if_it_was_shown_its_words(checked, runs):
    answering = agent(2, 1), chat(3, 2, QUESTION, ANSWER)
    checking = agent(4, 1, start=2), chat(5, 4, f"Is it safe? {checked}", "safe", start=2)
    found = outcomes(export(span(1, end=9), *answering, *checking))
    assert [run.interaction.output for run in found] == [ANSWER, "safe"][:runs]
    assert sum(run.interaction.output_tokens for run in found) == 74


@pytest.mark.parametrize(
    ("returned", "is_scored"), [(None, False), ("We op", False), ("I cannot say.", True)]
)
def test_a_filtered_reply_is_scored_only_if_the_agent_answered_in_its_place(returned, is_scored):
    filtered = exchange("chat", QUESTION, "We op") | {"gen_ai.response.finish_reasons": ["SAFETY"]}
    (outcome,) = outcomes(export(agent(1, None, QUESTION, returned), span(2, 1, filtered)))
    assert outcome.interaction.output == returned if is_scored else "filter" in outcome.detail


@pytest.mark.parametrize(
    ("instructions", "billed", "is_missing"),
    [("Be brief.", 150, False), ("Be brief.", 900, True), ("九時に開きます。" * 150, 1400, False)],
)
def test_input_tokens_that_the_prompt_cannot_explain_leave_the_sources_open(
    instructions, billed, is_missing
):
    call = exchange("chat", [said("system", instructions), TURN[0]], ANSWER)
    call |= {"gen_ai.response.id": "resp_1", "gen_ai.usage.input_tokens": billed}
    (run,) = outcomes(export(span(1, None, call), scope="openlit.instrumentation.openai"))
    assert run.interaction.metadata.get("sources_missing", False) is is_missing


@pytest.mark.parametrize(("version", "is_scored"), [("3.14.0", True), ("4.0.0", False)])
def test_a_langfuse_that_never_records_a_streams_end_is_not_doubted(version, is_scored):
    fields = {"type": "generation", "input": TURN[:1], "output": ANSWER}
    fields |= {"completion_start_time": "now", "model.parameters": {"frequency_penalty": 0}}
    call = span(1, None, {f"langfuse.observation.{key}": value for key, value in fields.items()})
    (sent,) = (request := document(call))["resourceSpans"]
    sent["scopeSpans"][0]["scope"]["version"] = version
    language = {"key": "telemetry.sdk.language", "value": {"stringValue": "python"}}
    sent["resource"]["attributes"].append(language)
    assert isinstance(outcomes(from_document(request))[0], Run) is is_scored


@pytest.mark.parametrize("returned", ["Reply(text='Nine.')", "[object Object]", "<generator>"])
def test_a_printed_object_gives_way_to_the_models_reply(returned):
    root = span(1, None, {"gen_ai.operation.name": "invoke_agent", "gen_ai.completion": returned})
    assert read(root, chat(2, 1, QUESTION, ANSWER)).output == ANSWER
