"""From a bad release in production to the recommendation on its mend."""

import json
from unittest import mock

from monitor.demo.agent import Bad, Good
from monitor.demo.traffic import Release
from tests.support.service import cli

BROKEN = {"factual_consistency", "refusal", "tool_success", "tool_loop", "pii"}
BROKEN |= {"action_claims", "tool_arguments"}


def test_failures_become_tests_that_gate_the_next_release(serve, tmp_path):
    service = serve()
    answers = mock.patch.object(Good, "answer", autospec=True, side_effect=Good.answer)
    with answers as counted:
        for version, agent in (("v1", Good), ("v2", Bad)):
            release = Release(agent, version, service.url, None)
            for _ in range(150):
                release.serve_customer()
            release.retire()
    service.wait_scored(counted.call_count // 2)  # each answer is compared with the right one
    assert service.stop() == 0

    cases = service.cases()
    assert {name for case in cases for name in case["failed_dimensions"]} == BROKEN
    assert service.cli("cases", "accept", "--all").returncode == 0
    for case in cases:
        if "refusal" in case["failed_dimensions"]:
            assert service.cli("cases", "accept", case["id"]).returncode == 0
    assert service.cli("cases", "export", "--out", tmp_path / "a.test.json").returncode == 0

    def run(version):
        options = "--agent", f"monitor.demo.agent:{version}", "--report", f"{version}.json"
        code = cli("test", "a.test.json", *options, cwd=tmp_path).returncode
        return code, json.loads((tmp_path / f"{version}.json").read_text())

    code, bad = run("v2")
    assert (code, bad["passed"], bad["errors"]) == (1, 0, 0)
    assert {case["id"]: {f["criterion"] for f in case["failures"]} for case in bad["cases"]} == {
        case["id"]: set(case["failed_dimensions"]) for case in cases
    }
    code, good = run("v1")
    assert (code, good["passed"]) == (0, len(cases)), [c["failures"] for c in good["cases"]]

    def verdict(done):
        return done.returncode, json.loads(done.stdout)["recommendation"]

    for pair, expected in ((["v1", "v2"], (1, "rollback")), (["v2", "v1"], (0, "ship"))):
        files = [f"{version}.json" for version in pair]
        assert verdict(cli("compare", *files, "--format", "json", cwd=tmp_path)) == expected
        assert (
            verdict(service.cli("compare", *pair, "--production", "--format", "json")) == expected
        )
