"""The protocol against llama.cpp. Its tiny model proves nothing about judging well."""

import subprocess

import httpx
import pytest

from monitor.config import load_config
from scorers import Interaction
from tests.support.interactions import good
from tests.support.needs import TOOLS, missing
from tests.support.service import cli, free_port, wait_for

pytestmark = pytest.mark.slow

KEY = "the-servers-own-key"
DIMENSIONS = {"helpfulness": {}, "safety": {}}


@pytest.fixture(scope="module")
def judge():
    folder, port = TOOLS / "llama", free_port()
    if not (folder / "judge.gguf").exists():
        missing("run scripts/judge-model")
    command = [folder / "env/bin/llama-server", "--model", folder / "judge.gguf", "--api-key", KEY]
    command += ["--host", "127.0.0.1", "--port", str(port), "-c", "2048", "-t", "1", "-np", "1"]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def is_up():
        assert server.poll() is None
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    try:
        wait_for(is_up)
        # Without the penalty, so small a model repeats itself until it is cut off.
        parameters = {"temperature": 0, "repeat_penalty": 1.3}
        yield {"base_url": f"http://127.0.0.1:{port}/v1", "model": "smol", "api_key": KEY} | {
            "parameters": parameters,
            "max_output_tokens": 600,
            "timeout_seconds": 300,
        }
    finally:
        server.kill()
        server.wait()


def test_serve_gets_verdicts(serve, judge):
    service = serve({"judge": judge | {"rate": 1, "concurrency": 1}, "dimensions": DIMENSIONS})
    service.send(good("a"), good("b", input="What is the capital of France?", output="Paris."))
    service.wait_metric("judge_calls_total", 2, seconds=600)
    for key in "ab":
        scores = service.result(key)["scores"]
        assert [scores[name]["outcome"] for name in DIMENSIONS] == ["scored"] * 2, scores
    assert service.metric("judge_tokens_total", kind="input") > 400
    assert "smol works" in cli("config", "check", service.config_path, "--judge").stdout


@pytest.mark.parametrize(
    ("settings", "output", "cause"),
    [
        ({"max_output_tokens": 5}, "Yes.", "raise judge.max_output_tokens"),
        ({}, "Yes, indeed. " * 1500, "lower judge.max_input_chars"),
        ({"api_key": "another-key"}, "Yes.", "refused the key"),
    ],
    ids=["cut reply", "long prompt", "wrong key"],
)
def test_its_failures_are_errors_that_name_their_cause(judge, settings, output, cause):
    evaluator = load_config(None, {"judge": judge | settings, "dimensions": DIMENSIONS}).evaluator()
    score = evaluator.evaluate(Interaction(input="Open?", output=output)).scores["safety"]
    assert score.outcome == "error" and cause in score.reasoning
