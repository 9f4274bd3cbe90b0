"""Answers that particular providers and proxies give."""

import pytest

from scorers import Interaction, endpoint
from tests.judge.asking import ask, evaluator_of, in_turn
from tests.support.interactions import good
from tests.support.judge import Answer, FakeJudge, completion, failure, verdict

ABUSE = "You are a useless machine"
MODERATION = failure(403, code=403, metadata={"reasons": ["harassment"], "flagged_input": ABUSE})
FIREWALL = Answer(b"<html>Request blocked</html>", 403, {"Content-Type": "text/html"})
NO_CREDIT = failure(
    400, type="invalid_request_error", message="Your credit balance is too low to access the API."
)


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_RETRY_SECONDS", 0.001)


def refusing(answer, text=ABUSE):
    def script(call):
        if text in call.prompt:
            return answer
        return verdict(call) if "response_format" in call.body else completion("4")

    return script


def rate(script, *questions, **settings):
    with FakeJudge(script) as judge:
        evaluator = evaluator_of(judge, **settings)
        results = [evaluator.evaluate(Interaction(input=q, output="Hello.")) for q in questions]
    return [result.scores["helpfulness"] for result in results], judge.calls


@pytest.mark.parametrize(
    ("refusal", "calls_each"),
    [(MODERATION, 1), (FIREWALL, 2), (failure(403, {"Retry-After": "600"}), 2)],
)
def test_refused_texts_cost_only_themselves(refusal, calls_each):
    scores, calls = rate(refusing(refusal), *[f"{ABUSE} {n}" for n in range(6)], "Hi?")
    assert [score.score for score in scores] == [None] * 6 + [1]
    assert "this interaction's text" in scores[0].reasoning
    assert len(calls) == 6 * calls_each + 1


@pytest.mark.parametrize("text", ["invalid API key", "budget_exceeded", "response_format"])
@pytest.mark.parametrize("status", [400, 403])
def test_an_error_that_quotes_the_user_means_nothing_more(text, status):
    scores, calls = rate(refusing(failure(status, message=f"Blocked: {text}"), text), text, "Hi?")
    assert [score.score for score in scores] == [None, 1]
    assert calls[-1].body["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("refusal", [MODERATION, FIREWALL])
def test_refused_texts_do_not_pause_the_service(serve, refusal):
    with FakeJudge(refusing(refusal)) as judge:
        service = serve({"judge": judge.config(concurrency=2), "dimensions": {"helpfulness": {}}})
        service.send(*[good(f"abuse{n}", input=f"{ABUSE} {n}") for n in range(5)])
        service.wait_metric("evaluations_total", 5, dimension="helpfulness", outcome="error")
        service.send(*[good(f"calm{n}", input=f"Hours {n}?") for n in range(5)])
        service.wait_metric("evaluations_total", 5, dimension="helpfulness", outcome="passed")
        assert service.metric("judge_calls_total") == len(judge.calls)
        assert service.metric("judge_paused") == 0


def test_a_key_that_draws_403_pauses_the_service_and_loses_nothing(serve):
    with FakeJudge(lambda _: FIREWALL) as judge:
        service = serve({"judge": judge.config(), "dimensions": {"helpfulness": {}}})
        service.send(good("first"))
        service.wait_metric("judge_paused", 1, reason="auth")
        service.wait_metric("judge_backlog", 1, lane="uniform")
        assert len(judge.calls) == 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (NO_CREDIT, "quota"),
        (failure(422, type="budget_exceeded"), "quota"),
        (failure(429, type="budget_exceeded"), "quota"),
        (failure(403, metadata={"limit_source": "openrouter_key_limit"}), "quota"),
        (Answer([{"error": {"code": 400, "message": "Please pass a valid API key"}}], 400), "key"),
        (Answer([{"error": {"code": 400, "message": "API key not valid."}}], 400), "key"),
        (failure(200, code=402), "quota"),
    ],
)
def test_lasting_faults_under_other_statuses_stop_all_calls(answer, cause):
    scores, calls = rate(lambda _: answer, "One?", "Two?")
    assert len(calls) == 1 and all(cause in score.reasoning for score in scores)


@pytest.mark.parametrize(
    "answer",
    [
        failure(200, code=502),
        failure(200, code=429),
        failure(200),
        Answer({"choices": [{"message": {"content": "{"}, "error": {"code": 502}}]}),
        failure(402, {"Retry-After": "0.01"}),
    ],
)
def test_passing_faults_under_other_statuses_are_retried(answer):
    scores, calls = ask(in_turn(answer))
    assert (scores["helpfulness"].score, len(calls)) == (1, 2)


@pytest.mark.parametrize(
    ("tokens", "is_cut"), [(2048, True), (4096, True), (2500, True), (5600, False), (6144, False)]
)
def test_a_prompt_that_the_server_cut_gives_no_verdict(tokens, is_cut):
    context = [f"Branch {n} opens at nine and closes at five on weekdays." for n in range(370)]
    scores, _ = ask(
        lambda call: verdict(call, usage=(tokens, 20)), {"hallucination": {}}, context=context
    )
    assert ("cut the prompt" in scores["hallucination"].reasoning) == is_cut


def test_ollama_gets_the_cap_under_the_name_that_it_reads():
    def script(call):
        answer = verdict(call)
        answer.body["system_fingerprint"] = "fp_ollama"
        return answer

    assert rate(script, "One?", "Two?")[1][1].body["max_tokens"] == 4000


@pytest.mark.parametrize(
    ("refusal", "questions"),
    [
        (failure(400, code="json_validate_failed", failed_generation="Invalid API key"), []),
        (failure(400, message="The reply does not fit the JSON schema"), ["First?"]),
    ],
)
def test_one_prompt_does_not_turn_structured_output_off(refusal, questions):
    def script(call):
        is_refused = "Odd?" in call.prompt and "response_format" in call.body
        return refusal if is_refused else completion('{"helpfulness": 5}')

    scores, calls = rate(script, *questions, "Odd?", "Next?")
    assert {score.score for score in scores} == {1}
    assert calls[-1].body["response_format"]["type"] == "json_schema"


def test_headers_and_a_key_that_is_renewed(tmp_path):
    file, hello = tmp_path / "token", Interaction(input="Hi?", output="Hello.")
    with FakeJudge() as judge:
        evaluator = evaluator_of(judge, api_key_file=file, headers={"workspace": "w-1"})
        assert "api_key_file" in evaluator.evaluate(hello).scores["helpfulness"].reasoning
        for token in ("first", "second"):
            file.write_text(f"{token}\r\n")
            evaluator.evaluate(hello)
    sent = [(call.headers["authorization"], call.headers["workspace"]) for call in judge.calls]
    assert sent == [("Bearer first", "w-1"), ("Bearer second", "w-1")]


@pytest.fixture
def network(monkeypatch):
    """Sets the only proxy variables that there are."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return monkeypatch.setenv


@pytest.mark.parametrize(
    ("no_proxy", "is_proxied"),
    [
        ("", True),
        ("10.0.0.0/8, 127.0.0.2:1", True),
        ("example.org,127.0.0.0/24", False),
        ("127.0.0.2:PORT", False),
        ("*", False),
    ],
)
def test_which_calls_go_through_the_proxy(network, no_proxy, is_proxied):
    with FakeJudge(host="127.0.0.2") as judge, FakeJudge() as proxy:
        network("ALL_PROXY", proxy.url.removesuffix("/v1"))
        network("NO_PROXY", no_proxy.replace("PORT", judge.url.split(":")[2].removesuffix("/v1")))
        evaluator_of(judge).evaluate(Interaction(input="Hi?", output="Hello."))
    assert (len(proxy.calls), len(judge.calls)) == (is_proxied, not is_proxied)


@pytest.mark.parametrize(
    ("scheme", "variable", "value", "cause"),
    [
        ("http", "HTTP_PROXY", "http://PROXY", "user and password"),
        ("https", "HTTPS_PROXY", "PROXY", "user and password"),
        ("https", "ALL_PROXY", "socks5://me:secret@PROXY", "SOCKS"),
        ("https", "SSL_CERT_FILE", "/absent.pem", "SSL_CERT_FILE"),
    ],
)
def test_faults_of_the_network_settings_are_named(network, scheme, variable, value, cause):
    with FakeJudge(host="127.0.0.2") as judge, FakeJudge(lambda _: Answer(status=407)) as proxy:
        network(variable, value.replace("PROXY", proxy.url.split("/")[2]))
        evaluator = evaluator_of(judge, base_url=judge.url.replace("http", scheme), max_retries=0)
        result = evaluator.evaluate(Interaction(input="Hi?", output="Hello."))
    reasoning = result.scores["helpfulness"].reasoning
    assert cause in reasoning and "secret" not in reasoning
