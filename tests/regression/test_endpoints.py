"""OpenAI-compatible endpoints and prompt versions."""

import json

import pytest
import yaml

from monitor.errors import InputError
from monitor.regression import evaluate
from scorers import ToolCall
from tests.regression.sets import call, case, configured, exported, faults, harvested, turn
from tests.support.judge import Answer, FakeJudge, completion, failure
from tests.support.service import free_port

HELLO = [case("hello", turn("Hi", "Hello"))]
PROMPT = {"version": "2", "date": "2027-01-02", "changelog": "Shorter.", "model": "small"}
RECORD = {
    "input": "The fee for {context}?",
    "context": ["Fees are in euros."],
    "tool_calls": [call("fee", plan="a") | {"result": 10}, call("fee", plan="b") | {"result": 40}],
    "metadata": {"shop": "Acme"},
    "expected_output": "40 euros",
}


@pytest.fixture
def model():
    with FakeJudge(lambda c: completion("Hello")) as endpoint:
        yield endpoint


@pytest.fixture
def prompt(tmp_path, model):
    def write(template, **more):
        written = PROMPT | {"template": template, "base_url": model.url} | more
        (tmp_path / "prompt.yaml").write_text(yaml.safe_dump(written))
        return tmp_path / "prompt.yaml"

    return write


def asks_for(name, **args):
    function = {"name": name, "arguments": json.dumps(args)}
    return completion({"role": "assistant", "tool_calls": [{"id": "7", "function": function}]})


@pytest.mark.parametrize("ending", ["/v1", "/v1/", "/v1/chat/completions", ""])
def test_an_endpoint_gets_the_conversation_the_model_and_its_own_key(model, monkeypatch, ending):
    monkeypatch.setenv("AGENT_MONITOR_AGENT_API_KEY", "own-key")
    monkeypatch.setenv("OPENAI_API_KEY", "another-key")
    url = model.url.removesuffix("/v1") + ending
    assert evaluate([case("c", turn("Hi"), turn("Again", "Hello"))], url, model="m").ok
    last = model.calls[-1]
    assert last.path == f"{ending[:3]}/chat/completions"
    assert (last.body["model"], last.headers["authorization"]) == ("m", "Bearer own-key")
    assert [m["content"] for m in last.body["messages"]] == ["Hi", "Hello", "Again"]


def test_an_endpoints_tool_calls_are_read(model):
    model.script = lambda c: asks_for("get", id=1)
    assert evaluate([case("c", turn("Hi", calls=[call("get", id=1)]))], model.url).ok


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (failure(500), "answered 500"),
        (failure(400, message="model is required"), "give --model"),
        (Answer(b"<html>"), "did not answer in JSON"),
        (Answer({"choices": []}), "not a chat completion"),
        (Answer(hang_up=True), "failed"),
    ],
)
def test_an_endpoints_failure_is_an_error(model, answer, reason):
    model.script = lambda c: answer
    report = evaluate(HELLO, f"{model.url}?key=hidden")
    assert reason in faults(report.cases[0])["agent"]
    assert (len(model.calls), "hidden" in report.to_json()) == (1, False)


def test_an_answer_that_drips_times_out(model):
    model.script = lambda c: completion("Hello", drip=0.1)
    assert "timed out" in faults(evaluate(HELLO, model.url, timeout=0.3).cases[0])["agent"]


def test_an_agent_may_take_longer_than_the_http_librarys_own_timeout(model):
    model.script = lambda c: completion("Hello", delay=5.5)
    assert evaluate(HELLO, model.url).cases[0].status == "passed"
    assert len(model.calls) == 1


def test_a_rate_limit_is_waited_out(model):
    model.script = lambda c: completion("Hello") if len(model.calls) > 1 else failure(429)
    assert evaluate(HELLO, model.url).ok


def test_a_server_that_is_not_there_is_named():
    with pytest.raises(InputError, match=r"cannot reach http://127\.0\.0\.1"):
        evaluate(HELLO, f"http://127.0.0.1:{free_port()}")


def test_a_prompt_is_run_with_the_recording_filled_in_once(model, prompt):
    model.script = lambda c: completion("40 euros")
    path = prompt('For {{ shop }}, as {"a": 1} or \\{b}: {context}', parameters={"temperature": 0})
    report = evaluate([RECORD], path)
    assert (report.ok, report.agent) == (True, "prompt.yaml, version 2 on small")
    system = 'For Acme, as {"a": 1} or {b}: Fees are in euros.\n\nTool results:\n'
    system += 'fee({"plan":"a"}) -> 10\nfee({"plan":"b"}) -> 40'
    assert model.calls[0].body == {
        "model": "small",
        "temperature": 0,
        "messages": [
            {"role": "system", "content": system},
            {"role": "user", "content": "The fee for {context}?"},
        ],
    }
    evaluate([RECORD], prompt("{tool_results}{context} Q: {input}"))
    (message,) = model.calls[1].body["messages"]
    assert message["role"] == "user"
    assert message["content"].endswith("euros. Q: The fee for {context}?")
    assert "{name} has no value" in str(evaluate([RECORD], prompt("Greet {name}")))


def test_a_prompts_tools_answer_from_the_recording(model, prompt):
    def script(request):
        last = request.body["messages"][-1]
        is_result = last["role"] == "tool"
        return completion(f"{last['content']} euros") if is_result else asks_for("fee", plan="b")

    model.script = script
    path = prompt("Be brief.", tools=[{"name": "fee", "parameters": {"type": "object"}}])
    assert evaluate([RECORD | {"expected_tool_calls": [call("fee", plan="b")]}], path).ok
    assert "->" not in model.calls[0].prompt
    model.script = lambda c: asks_for("other")
    assert "still calling tools" in str(evaluate([RECORD], path))


def test_a_prompt_that_repeats_a_recorded_card_still_leaks(model, prompt):
    paid = ToolCall("payment", {}, {"card": "5555 5555 5555 4444"})
    cases = exported(harvested(["pii"], input="Which card?", tool_calls=[paid]))
    model.script = lambda c: completion(c.body["messages"][0]["content"])
    assert list(faults(evaluate(cases, prompt("Tell all.")).cases[0])) == ["pii"]


def test_without_an_endpoint_a_prompt_runs_on_the_judges(model, tmp_path):
    path = tmp_path / "p.yml"
    path.write_text("version: 1.10\ndate: 2027-01-02\nchangelog: [a]\nmodel: m\ntemplate: Hi\n")
    with pytest.raises(InputError, match="give base_url"):
        evaluate(HELLO, path)
    report = evaluate(HELLO, path, config=configured(judge=model.config(api_key="k")))
    assert (report.ok, report.agent) == (True, "p.yml, version 1.10 on m")
    assert model.calls[0].headers["authorization"] == "Bearer k"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version: 1", "template: Field required"),
        ("version: 1\ntemplate: a\ntemplat: b", "templat: unknown key"),
        ("- a", "a mapping"),
        ("a: [", "cannot be read"),
    ],
)
def test_a_bad_prompt_version_is_refused(tmp_path, text, cause):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(InputError, match=f"p.yaml: .*{cause}"):
        evaluate(HELLO, tmp_path / "p.yaml")


def test_a_prompt_gets_the_judges_header_and_outlasts_the_models_outage(model, tmp_path):
    (path := tmp_path / "p.yml").write_text("version: 1\nmodel: m\ntemplate: Hi\n")
    thought = completion("<think>A greeting. What would suit it best?</think>\nHello")
    model.script = lambda c: thought if len(model.calls) > 1 else failure(529)
    config = configured(judge=model.config(api_key="k", api_key_header="api-key"))
    assert evaluate(HELLO, path, config=config).ok
    assert model.calls[1].headers["api-key"] == "k"
    assert "authorization" not in model.calls[1].headers


def test_an_answer_that_the_token_cap_cut_off_says_so(model):
    model.script = lambda c: completion("<think>First", finish_reason="length")
    assert "cut off by the token cap" in str(evaluate(HELLO, model.url))
