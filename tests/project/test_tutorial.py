"""The tutorial's own commands, run in one shell against the real LangGraph."""

import os
import re
import shutil
import signal
import subprocess
import time

import pytest
import yaml

from tests.support.needs import ROOT, TOOLS, missing
from tests.support.service import free_port

PAGE = (ROOT / "docs/tutorial.md").read_text("utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.M | re.S)
AWAITS_SCORING = ("/metrics", "alerts list")


@pytest.fixture
def shell(tmp_path):
    """Runs commands as in one terminal, and returns their exit code and what they printed."""
    if not (TOOLS / "frameworks" / "installed").exists():
        missing("the agent frameworks are not installed; run scripts/frameworks-env")
    leftovers = shutil.ignore_patterns(".*", "*.json", "*.yaml")
    shutil.copytree(ROOT / "examples/tutorial", tmp_path / "examples/tutorial", ignore=leftovers)
    port = str(free_port())
    environment = {
        "PATH": f"{TOOLS / 'frameworks/bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "PYTHONUTF8": "1",
        "AGENT_MONITOR_SERVER__PORT": port,
        "AGENT_MONITOR_SERVER__GRPC_PORT": "0",
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}",
        "LANGSMITH_TRACING": "false",
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        ["bash"], cwd=tmp_path, env=environment, encoding="utf-8", start_new_session=True, **pipes
    ) as bash:

        def run(commands):
            print(
                commands.replace("4318", port),
                r'printf "\nexit %d\n" $?',
                sep="\n",
                file=bash.stdin,
            )
            bash.stdin.flush()
            printed = ""
            while not (ended := re.fullmatch(r"exit (\d+)\n", line := bash.stdout.readline())):
                assert line, printed
                printed += line
            return int(ended[1]), printed

        try:
            yield run
        finally:
            os.killpg(bash.pid, signal.SIGKILL)


def missing_lines(shown, printed):
    """The page's lines that were not printed. Spacing is free, and an ellipsis is any text."""

    def pattern(line):
        return r"\s+".join(map(re.escape, line.split())).replace("…", ".*")

    return [line for line in shown.splitlines() if not re.search(pattern(line), printed)]


def test_each_step_prints_what_the_page_shows(shell):
    transcript = {}
    for (language, commands), (following, text) in zip(
        BLOCKS, [*BLOCKS[1:], ("", "")], strict=True
    ):
        if language == "yaml":
            commands = yaml.safe_load(commands)[0]["run"]
        elif language != "sh" or "pip install" in commands:  # scripts/frameworks-env has done that
            continue
        shown, deadline = text if following == "text" else "", time.monotonic() + 30
        code, printed = shell(commands)
        may_wait = any(words in commands for words in AWAITS_SCORING)
        while may_wait and missing_lines(shown, printed) and time.monotonic() < deadline:
            time.sleep(1)
            code, printed = shell(commands)
        assert code == (1 if "# fails" in commands else 0), commands + printed
        assert missing_lines(shown, printed) == [], commands + printed
        transcript[commands] = printed
    refunding = [step for step, printed in transcript.items() if "refunded order" in printed]
    assert ["customers.py" in step for step in refunding] == [True, True]


def test_the_tested_environment_has_what_the_tutorial_installs():
    wanted = re.findall(r"^[\w-]+", (ROOT / "examples/tutorial/requirements.txt").read_text(), re.M)
    pinned = re.findall(r"([\w-]+)==", (ROOT / "scripts/frameworks-env").read_text())
    assert wanted
    assert set(wanted) <= set(pinned)
