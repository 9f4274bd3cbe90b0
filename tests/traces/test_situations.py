"""Real frameworks in situations other than a plain answer, under each emitter."""

from pathlib import Path

import pytest

from monitor.config import load_config
from monitor.formats.outcome import Run
from monitor.ingest.files import FileReader
from scorers.jsontext import as_text

FOLDER = Path(__file__).parent / "situations"
RECORDED = sorted(
    f"{path.parent.name}/{path.name.partition('.')[0]}" for path in FOLDER.glob("*/*.gz")
)
QUESTION, ANSWER, RESULT = "Please renew L-71.", "It now runs until 3 May.", "Renewed until 3 May."

NO_ANSWER = "no answer follows"
NOT_SCORED = {
    "blocked-input": "a guardrail stopped it",
    "blocked-output": "a guardrail stopped it",
    "left-early": "left the stream",
    "left-midway": "left the stream",
    "filtered": "content filter",
    "filtered-stream": "content filter",
    "adk.own/thinking": "ADK_EXPERIMENTAL_TELEMETRY_FEATURES",
    "autogen.own/tools": "instrument its model client",
    "claude-agent-sdk.own/no-content": "OTEL_LOG_ASSISTANT_RESPONSES",
    "gemini-cli.own/no-content": "telemetry.logPrompts",
    "spring-ai.own/no-content": "ObservationFilter",
    # These emitters do not record how the run ended.
    "langgraph.openlit/direct-tool": NO_ANSWER,
    "langgraph.openlit/structured": NO_ANSWER,
    "langgraph.openlit/left-early": "root span never came",
    "openai.mlflow/left-midway": "root span never came",
    "openai.openlit/left-midway": "no agent span or model call",
    "openai.openlit/broken-stream": "no agent span or model call",
    "openai.openllmetry/broken-stream": "it broke",
    "openai-agents.mlflow/pause": NO_ANSWER,
    "openai-agents.openlit/pause": NO_ANSWER,
    "openai-agents.openlit/direct-tool": NO_ANSWER,
    "openai-agents.openllmetry/direct-tool": NO_ANSWER,
    "openai-agents.otel/direct-tool": NO_ANSWER,
    "adk.own/direct-tool": NO_ANSWER,
    "adk.legacy/direct-tool": NO_ANSWER,
    "llama-index.openinference/direct-tool": NO_ANSWER,
    "strands.own/direct-tool": NO_ANSWER,
    "vercel-ai.own/direct-tool": NO_ANSWER,
    "vercel-ai.legacy/direct-tool": NO_ANSWER,
    "vercel-ai.legacy/pause": NO_ANSWER,
}
ANSWERS = {
    "direct-tool": RESULT,
    "structured": '{"desk":"loans"}',
    "pause": None,
    "pause-before-tool": None,
    "model-error": None,
    "llama-index.own/structured": ANSWER,
    "llama-index.openinference/structured": ANSWER,
}
LOSE_HOSTED_CALLS = (
    ".openlit/",
    ".openllmetry/",
    "adk.",
    "openai.otel/hosted-mcp",
    "vercel-ai.legacy/hosted-mcp",
)


def read(name):
    return list(FileReader([FOLDER / f"{name}.pb.gz"], load_config()))


def only_run(name):
    (run,) = (outcome.interaction for outcome in read(name) if isinstance(outcome, Run))
    return run


def recordings(situation):
    names = (name for name in RECORDED if name.endswith(f"/{situation}"))
    return [name for name in names if not any(loss in name for loss in LOSE_HOSTED_CALLS)]


@pytest.mark.parametrize("name", RECORDED)
def test_a_run_is_read_rightly_or_says_why_not(name, request):
    if name == "openai.langfuse/filtered":
        request.applymarker(pytest.mark.xfail(reason="it records no finish reason", strict=True))
    situation = name.partition("/")[2]
    if cause := NOT_SCORED.get(name) or NOT_SCORED.get(situation):
        outcomes = read(name)
        assert not any(isinstance(outcome, Run) for outcome in outcomes)
        assert any(cause in outcome.detail for outcome in outcomes)
        return
    run = only_run(name)
    if situation == "broken-stream":
        assert (run.input, run.ending) == (QUESTION, "failed")
        assert run.output in (None, ANSWER[:12])
        return
    assert (run.input, run.output and run.output.strip()) == (
        QUESTION,
        ANSWERS.get(name) or ANSWERS.get(situation, ANSWER),
    )
    endings = {"pause": "paused", "pause-before-tool": "paused", "model-error": "failed"}
    assert run.ending == endings.get(situation, "answered")
    assert "Check this text" not in (run.instructions or "")
    if situation in ("structured", "input-guardrail", "output-guardrail"):
        assert run.tool_calls == []
    if situation in ("tools", "resumed", "direct-tool") and name != "llama-index.own/direct-tool":
        (call,) = run.tool_calls
        assert call.args and RESULT in as_text(call.result)
    if situation != "hosted-mcp":
        assert not any(call.error for call in run.tool_calls)


@pytest.mark.parametrize("name", recordings("hosted-search"))
def test_a_search_whose_pages_are_withheld_is_no_evidence_against_the_answer(name):
    run = only_run(name)
    assert [call.name for call in run.tool_calls] == ["web_search"]
    assert run.metadata["sources_missing"]


@pytest.mark.parametrize("name", recordings("hosted-mcp"))
def test_a_providers_call_that_failed_is_a_failed_tool(name):
    run = only_run(name)
    (call,) = run.tool_calls
    assert "L-71" in as_text(call.args)
    assert load_config().evaluator().evaluate(run).scores["tool_success"].passed is False


@pytest.mark.parametrize(
    "name",
    [n for n in RECORDED if "/hosted-" in n and any(loss in n for loss in LOSE_HOSTED_CALLS)],
)
def test_a_providers_call_that_is_only_hinted_at_leaves_the_sources_open(name):
    assert only_run(name).metadata["sources_missing"]
