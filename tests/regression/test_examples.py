"""Every command in examples/README.md, and the steps of the CI workflow."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.needs import ROOT

EXAMPLES = ROOT / "examples"
SCRIPTS = dict(
    re.findall(
        r"^## ([^\n]+)\n.*?```sh\n(.*?)```", (EXAMPLES / "README.md").read_text(), re.M | re.S
    )
)
ENDINGS = {
    "Basic": (0, "3 passed"),
    "Trajectory": (0, "1 passed"),
    "Similarity": (0, "2 passed"),
    "Semantic match": (0, "final_response_match_v2"),
    "Rubrics": (0, "rubric_based_final_response_quality_v1"),
    "Reports": (0, "Recommendation: investigate"),
    "Prompt versions": (1, "Recommendation: rollback"),
}


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(script, *flags, **env):
        command, env = ["bash", *flags, "-c", script], os.environ | path | env
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("title", SCRIPTS)
def test_example(shell, title):
    done, (code, printed) = shell(SCRIPTS[title]), ENDINGS[title]
    assert (done.returncode, done.stderr) == (code, "")
    assert printed in done.stdout


def test_the_workflows_commands(shell, tmp_path):
    workflow = yaml.safe_load((EXAMPLES / "ci" / "agent-tests.yml").read_text())
    (tmp_path / "baseline").symlink_to(ROOT)
    for step in workflow["jobs"]["evaluate"]["steps"]:
        if "agent-monitor" in step.get("run", ""):
            done = shell(step["run"], "-e", GITHUB_STEP_SUMMARY="summary.md", **workflow["env"])
            assert done.returncode == 0, done.stderr
    assert "Recommendation: ship" in (tmp_path / "summary.md").read_text()
    assert (tmp_path / "reports" / "junit.xml").exists()
