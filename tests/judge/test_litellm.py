"""The judge behind the real LiteLLM proxy, which rewrites its provider's answers."""

import os
import resource
import subprocess
from types import SimpleNamespace

import httpx
import pytest
import yaml

from scorers import Interaction
from tests.judge.asking import evaluator_of
from tests.judge.test_providers import ABUSE, FIREWALL, MODERATION, NO_CREDIT, refusing
from tests.support.judge import FakeJudge, completion, failure, verdict
from tests.support.needs import TOOLS, missing
from tests.support.service import free_port, wait_for

pytestmark = pytest.mark.slow

KEY = "sk-gateway-0123456789"
MEMORY_BYTES = 4 * 2**30


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    if not (TOOLS / "litellm" / "installed").exists():
        missing("LiteLLM is not installed; run scripts/litellm-env")
    folder, port = tmp_path_factory.mktemp("litellm"), free_port()
    with FakeJudge() as provider, (folder / "log").open("w") as log:
        upstream = {"model": "openai/stand-in", "api_base": provider.url, "api_key": "none"}
        config = {
            "model_list": [{"model_name": "test-model", "litellm_params": upstream}],
            "general_settings": {"master_key": KEY},
            "litellm_settings": {"telemetry": False},
            "router_settings": {"num_retries": 0},
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        command = [TOOLS / "litellm/bin/litellm", "--config", "config.yaml", "--host", "127.0.0.1"]
        offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "DO_NOT_TRACK": "1"}
        offline["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
        process = subprocess.Popen(
            [*command, "--port", str(port)],
            cwd=folder,
            env=os.environ | offline,
            stdout=log,
            stderr=log,
        )
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        url = f"http://127.0.0.1:{port}"
        try:
            wait_for(lambda: process.poll() is not None or is_up(url), 180)
            assert process.poll() is None, (folder / "log").read_text()
            yield SimpleNamespace(provider=provider, url=url)
        finally:
            process.kill()
            process.wait()


def is_up(url):
    try:
        return httpx.get(f"{url}/health/liveliness", trust_env=False).is_success
    except httpx.TransportError:
        return False


def rate(gateway, script, questions, **settings):
    gateway.provider.script = script
    gateway.provider.calls.clear()
    settings = {"base_url": gateway.url, "api_key": KEY} | settings
    evaluator = evaluator_of(gateway.provider, **settings)
    results = (evaluator.evaluate(Interaction(input=q, output="Hello.")) for q in questions)
    return [result.scores["helpfulness"] for result in results]


@pytest.mark.parametrize("refusal", [MODERATION, FIREWALL, failure(400, code="content_filter")])
def test_a_refused_text_costs_only_itself(gateway, refusal):
    scores = rate(gateway, refusing(refusal), [ABUSE, "Hi?", ABUSE + "!", "Hello?"])
    assert [score.score for score in scores] == [None, 1, None, 1]


@pytest.mark.parametrize(
    ("answer", "settings", "cause", "calls"),
    [
        (NO_CREDIT, {}, "quota", 1),
        (failure(429, type="insufficient_quota", code="insufficient_quota"), {}, "quota", 1),
        (failure(403), {}, "key", 2),
        (failure(401), {}, "key", 1),
        (None, {"api_key": "sk-wrong-0123456789"}, "key", 0),
        (None, {"model": "absent"}, "judge.model", 0),
    ],
)
def test_lasting_faults_are_named_and_stop_the_calls(gateway, answer, settings, cause, calls):
    scores = rate(gateway, lambda _: answer, ["One?", "Two?", "Three?"], **settings)
    assert all(cause in score.reasoning for score in scores), scores
    assert len(gateway.provider.calls) == calls


def test_a_failure_of_the_provider_is_retried(gateway):
    answers = iter([failure(503)])
    assert rate(gateway, lambda call: next(answers, None) or verdict(call), ["Hi?"])[0].score == 1


def test_structured_output_gives_way(gateway):
    def script(call):
        if "response_format" in call.body:
            return failure(400, message="the field response_schema is unknown")
        return completion('<reasoning>{"helpfulness": 1}</reasoning>{"helpfulness": 4}')

    assert rate(gateway, script, ["Hi?"])[0].score == 0.75
