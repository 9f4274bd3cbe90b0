"""The pytest plugin, in a pytest of its own."""

import subprocess
import sys

from tests.regression.sets import case, turn, write_set

INERT = """
import sys
def test_nothing_heavy_is_loaded():
    assert sorted(m for m in sys.modules if m.startswith(("monitor", "scorers"))) == [
        "monitor", "monitor.regression", "monitor.regression.pytest_plugin"
    ]
"""


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-rA", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_it_is_inert_until_configured(tmp_path):
    write_set(tmp_path / "a.test.json", case("hello", turn("Hi", "Hello")))
    (tmp_path / "test_own.py").write_text(INERT)
    done = run_pytest(tmp_path)
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout


def test_each_case_is_a_test(tmp_path):
    (tmp_path / "agent.py").write_text("async def run(messages):\n    return 'Hello'\n")
    (tmp_path / "pytest.ini").write_text("[pytest]\nagent_monitor_agent = agent.py:run\n")
    cases = case("hello", turn("Hi", "Hello")), case("bye", turn("Bye", "Goodbye"))
    write_set(tmp_path / "evals" / "a.test.json", *cases)
    write_set(tmp_path / "evals" / "empty.test.json")
    options = "--continue-on-collection-errors", "--agent-monitor-repeat=2"
    done = run_pytest(tmp_path / "evals", *options)
    assert done.returncode == 1
    for expected in (
        "PASSED a.test.json::hello",
        "FAILED a.test.json::bye",
        "passed 0 of 2 runs",
        "expected: Goodbye",
        "empty.test.json has no cases",
    ):
        assert expected in done.stdout
