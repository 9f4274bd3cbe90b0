"""What providers do, and what the client does about it."""

import asyncio
import time
from email.utils import formatdate
from functools import partial

import pytest

from scorers import Interaction, endpoint
from tests.judge.asking import ask, evaluator_of, in_turn
from tests.support.judge import Answer, FakeJudge, completion, failure, verdict

KEY = "sk-test-0123456789abcdef"
HELLO = Interaction(input="Hello?", output="Hello.")


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_RETRY_SECONDS", 0.001)


def gemini(status, *details):
    return Answer([{"error": {"code": status, "message": "quota", "details": details}}], status)


def test_the_request(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    _, [call] = ask()
    assert call.path == "/v1/chat/completions"
    assert "authorization" not in call.headers
    assert call.body.keys() == {"model", "messages", "max_completion_tokens", "response_format"}
    asked = call.body["response_format"]["json_schema"]
    for shape in (asked["schema"], asked["schema"]["properties"]["helpfulness"]):
        assert shape["additionalProperties"] is False
        assert shape["required"] == list(shape["properties"])
    assert asked["strict"] and "JSON" in call.prompt


def test_the_key_comes_from_its_own_variable(monkeypatch):
    monkeypatch.setenv("AGENT_MONITOR_JUDGE__API_KEY", f"{KEY}\n")
    assert ask()[1][0].headers["authorization"] == f"Bearer {KEY}"


def test_azures_older_form():
    with FakeJudge() as judge:
        evaluator_of(
            judge,
            base_url=f"{judge.url}/deployments/d/?api-version=1",
            api_key=KEY,
            api_key_header="api-key",
            max_tokens_field="max_tokens",
            parameters={"temperature": 0},
        ).evaluate(HELLO)
    [call] = judge.calls
    assert call.path == "/v1/deployments/d/chat/completions?api-version=1"
    assert call.headers["api-key"] == KEY and "authorization" not in call.headers
    assert (call.body["max_tokens"], call.body["temperature"]) == (4000, 0)


@pytest.mark.parametrize(
    "answer",
    [
        *map(failure, (408, 409, 429, 500, 503, 529)),
        failure(429, code="rate_limit_exceeded", message="You exceeded your quota of requests."),
        failure(400, {"x-should-retry": "true"}),
        gemini(429, {"violations": [{"quotaId": "RequestsPerMinute"}]}),
        Answer(b"<html>Bad gateway</html>", 502),
        Answer(hang_up=True),
    ],
)
def test_passing_faults_are_retried_a_bounded_number_of_times(answer):
    scores, calls = ask(in_turn(answer))
    assert (scores["helpfulness"].score, len(calls)) == (1, 2)
    scores, calls = ask(lambda _: answer, settings={"max_retries": 2})
    assert (scores["helpfulness"].outcome, len(calls)) == ("error", 3)


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: failure(429, {"Retry-After": "0.4"}),
        lambda: failure(503, {"retry-after-ms": "400", "Retry-After": "500"}),
        lambda: failure(429, {"Retry-After": formatdate(time.time() + 1.5, usegmt=True)}),
        lambda: gemini(429, {"retryDelay": "0.4s"}),
    ],
)
def test_retry_after_is_honoured(refusal):
    first = iter([refusal])
    scores, calls = ask(lambda call: next(first, partial(verdict, call))())
    assert scores["helpfulness"].score == 1
    assert calls[1].time - calls[0].time >= 0.39


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure(429, type="insufficient_quota"), "quota"),
        (failure(429, code="credit_balance_exhausted"), "quota"),
        (failure(429, code="project_spend_limit_exceeded"), "quota"),
        (failure(402), "quota"),
        (gemini(429, {"violations": [{"quotaId": "RequestsPerDayPerProject"}]}), "quota"),
        (failure(401, message=f"Incorrect API key {KEY}"), "key"),
        (gemini(400, {"reason": "API_KEY_INVALID"}), "key"),
        (failure(404), "judge.model"),
        (Answer(status=307, headers={"Location": "/elsewhere"}), "redirect"),
        (failure(429, {"Retry-After": "900"}), "rate limit"),
    ],
)
def test_lasting_faults_stop_all_calls(answer, cause):
    with FakeJudge(lambda _: answer) as judge:
        evaluator = evaluator_of(judge, api_key=KEY)
        scores = [evaluator.evaluate(HELLO).scores["helpfulness"] for _ in range(3)]
    assert len(judge.calls) == 1
    for score in scores:
        assert score.outcome == "error" and cause in score.reasoning and KEY not in score.reasoning


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure(400, code="content_filter"), "content_filter"),
        (failure(400, code="unsupported_value", param="temperature"), "temperature"),
        (failure(400, type="exceed_context_size_error"), "max_input_chars"),
        (failure(500, {"x-should-retry": "false"}), "server"),
        (completion('{"helpfulness": 5}', "length"), "max_output_tokens"),
        (completion('{"helpfulness": 5}', "content_filter"), "filter"),
        (completion({"content": None, "refusal": "No."}), "refused"),
        (Answer(b"\xff\x00 rubbish"), "not a chat completion"),
        (Answer({"choices": []}), "not a chat completion"),
        (Answer(b"[" * 100_000), "not a chat completion"),
        (Answer(b" " * 5_000_000), "over 2 MB"),
    ],
)
def test_one_bad_answer_is_one_error(answer, cause):
    with FakeJudge(in_turn(answer)) as judge:
        evaluator = evaluator_of(judge)
        first, second = (evaluator.evaluate(HELLO).scores["helpfulness"] for _ in range(2))
    assert first.outcome == "error" and cause in first.reasoning
    assert (second.score, len(judge.calls)) == (1, 2)


@pytest.mark.parametrize("slowness", [{"delay": 600}, {"drip": 0.05}])
def test_the_timeout_covers_the_whole_call(slowness):
    settings = {"timeout_seconds": 0.3, "max_retries": 0}
    scores, _ = ask(partial(verdict, **slowness), settings=settings)
    assert "within 0.3 s" in scores["helpfulness"].reasoning


def test_a_judge_may_take_longer_than_the_http_librarys_own_timeout():
    scores, _ = ask(partial(verdict, delay=5.5), settings={"max_retries": 0})
    assert scores["helpfulness"].score == 1


def test_structured_output_gives_way_to_what_the_endpoint_takes():
    def script(call):
        if "response_format" in call.body:
            return failure(400, param="response_format")
        return completion({"content": [{"type": "text", "text": '{"helpfulness": 4}'}]}, usage=None)

    with FakeJudge(script) as judge:
        evaluator = evaluator_of(judge, max_retries=0)
        assert [evaluator.evaluate(HELLO).scores["helpfulness"].score for _ in "ab"] == [0.75] * 2
    asked = [call.body.get("response_format", {}).get("type") for call in judge.calls]
    assert asked == ["json_schema", "json_object", None, None]


def test_concurrency_is_used_and_bounded():
    async def rate_many(evaluator):
        await asyncio.gather(*[evaluator.aevaluate(HELLO) for _ in range(12)])
        await evaluator.judge.aclose()

    with FakeJudge(partial(verdict, delay=0.3)) as judge:
        asyncio.run(rate_many(evaluator_of(judge, concurrency=4)))
    assert (judge.most_in_flight, len(judge.calls)) == (4, 12)
