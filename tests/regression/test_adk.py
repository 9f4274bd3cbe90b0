"""Against the real google-adk: its API server, its loader and `adk eval`."""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import jsonschema
import pytest

from monitor.regression import evaluate, load_cases
from scorers import Message, ToolCall
from tests.regression.sets import call, case, exported, faults, harvested, turn, write
from tests.support.adk import adk_python
from tests.support.judge import FakeJudge, completion
from tests.support.needs import ROOT
from tests.support.service import free_port, wait_for

HISTORY = [Message("user", "My order is 7"), Message("assistant", "Noted.")]
CALLS = [ToolCall("get_order", {"order_id": 7})]
HARVEST = exported(
    harvested(["factual_consistency"], "mended", input="When?", history=HISTORY),
    harvested(["refusal"], "unmended", input="A refund, please", history=HISTORY),
    harvested([], "corrected", "It ships on Friday.", CALLS, input="When?", history=HISTORY),
    harvested(["pii"], "odd", input="¿我?", tool_calls=[ToolCall("f", None)], metadata={"a": None}),
)

TEXT = {"type": "string"}


def struct(required, **fields):
    return {"type": "object", "required": required.split(), "properties": fields}


def list_of(item):
    return {"type": "array", "items": item}


# The types that adk-rust's schema.rs deserialises into. Unknown keys are ignored there.
CONTENT = struct("parts", role=TEXT, parts=list_of(struct("text", text=TEXT)))
USES = list_of(struct("name args", name=TEXT, args={"type": "object"}))
RUST_TURN = struct(
    "invocation_id user_content",
    invocation_id=TEXT,
    user_content=CONTENT,
    final_response=CONTENT,
    intermediate_data=struct("", tool_uses=USES, intermediate_responses=list_of(CONTENT)),
)
RUST_CASE = struct(
    "eval_id conversation",
    eval_id=TEXT,
    description=TEXT,
    tags=list_of(TEXT),
    conversation=list_of(RUST_TURN),
    session_input=struct("", app_name=TEXT, user_id=TEXT, state={"type": "object"}),
    metadata=struct("", generated={"type": "boolean"}, source=TEXT),
)
RUST_SET = struct(
    "eval_set_id name eval_cases",
    eval_set_id=TEXT,
    name=TEXT,
    description=TEXT,
    eval_cases=list_of(RUST_CASE),
)


@pytest.fixture
def adk(tmp_path):
    """Starts ADK's interpreter with no keys, and a home of its own in which telemetry is off."""
    python, started = adk_python(), []
    shutil.copytree(Path(__file__).parent / "adk_apps", tmp_path / "apps")
    write(tmp_path / ".adk" / "config.json", {"telemetry": False})

    def start(*arguments, **env):
        with (tmp_path / "log").open("w") as log:
            env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "PYTHONUTF8": "1"} | env
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            started.append(subprocess.Popen([python, *arguments], cwd=tmp_path, env=env, **streams))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_the_export_follows_adk_rusts_schema():
    jsonschema.validate(HARVEST, RUST_SET)


def test_adk_loads_the_export_and_we_read_what_it_saves(adk, tmp_path):
    original = write(tmp_path / "a.test.json", HARVEST)
    script = (
        "from pathlib import Path; from google.adk.evaluation.eval_set import EvalSet\n"
        "loaded = EvalSet.model_validate_json(Path('a.test.json').read_text())\n"
        "Path('saved.json').write_text(loaded.model_dump_json(by_alias=True))"
    )
    assert adk("-c", script).wait() == 0, (tmp_path / "log").read_text()
    saved, cases = load_cases([tmp_path / "saved.json"]), load_cases([original])
    for found in (*saved, *cases):
        found.file = ""
    assert saved == cases


def test_the_documented_recipe_for_adk_eval(adk, tmp_path):
    recipe = (ROOT / "docs/testing.md").read_text().split("under `adk eval`")[-1]
    config = re.search(r"```json\n(.*?)```", recipe, re.S)[1]
    write(tmp_path / "adk_rubrics.json", json.loads(re.sub(r"gemini[\w.-]+", "gpt-test", config)))
    write(tmp_path / "harvested.test.json", HARVEST)
    command = re.search(r"```sh\nadk (.*)", recipe)[1].replace("path/to/agent", "apps/shop")

    def rate(request):
        asked = request.prompt.split("# Your Turn")[-1]
        return completion(
            "\n\n".join(
                f"ID: {key}\nProperty: {text}\nRationale: So it is.\nVerdict: "
                + ("no" if "refuse" in text and "can't help" in asked else "yes")
                for key, text in re.findall(r"\[id: (\w+)\] (.*)", asked)
            )
        )

    with FakeJudge(rate) as model:
        keys = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none"}
        code = adk("-m", "google.adk.cli", *command.split(), **keys).wait()
    log = (tmp_path / "log").read_text()
    assert code == 1, log
    assert re.search(r"passed: 3\s+Tests failed: 1", log), log
    assert any("[id: agent_monitor_refusal]" in request.prompt for request in model.calls)


def test_cases_run_against_adk_api_server(adk, tmp_path):
    url = f"http://127.0.0.1:{free_port()}"
    server = adk("-m", "google.adk.cli", "api_server", "--port", url.split(":")[-1], "apps")

    def is_up():
        assert server.poll() is None, (tmp_path / "log").read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health").is_success

    wait_for(is_up, 180, "adk api_server")
    when = turn("When?", "It ships on Monday.", [call("get_order", order_id=12)])
    session = {"app_name": "other", "user_id": "a/b ü", "state": {"day": "Monday"}}
    written = [
        case("session", turn("My order is 12"), when, session_input=session),
        case("crash", turn("crash", "Hello")),
    ]
    for target in (url, f"{url}/apps/shop"):
        report = evaluate([*written, *HARVEST["eval_cases"]], target, tools="live")
        failed = {result.id: faults(result) for result in report.cases if not result.passed}
        assert {name: list(found) for name, found in failed.items()} == {
            "crash": ["agent"],
            "odd": ["writes"],  # its recorded tool is of unknown kind, so the call is expected
            "unmended": ["refusal"],
        }, str(report)
    assert "answered 500" in failed["crash"]["agent"]
    assert httpx.get(f"{url}/apps/shop/users/test_user/sessions").json() == []
