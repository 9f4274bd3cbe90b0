"""The rules and the dashboard as files: current, tested, documented and about real metrics."""

import re
import subprocess
import warnings

import pytest
import yaml

from deploy.generate.rules import RULES
from scripts.reference import metric_tables
from tests.support.needs import ROOT, program

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from deploy.generate.__main__ import DEPLOY, files  # the SDK warns of its own classes

pytestmark = pytest.mark.filterwarnings("ignore:Prefer using dashboardv2")


def run(name, *arguments):
    done = subprocess.run([program(name), *arguments], cwd=DEPLOY, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_generated_files_are_up_to_date():
    stale = [path.name for path, text in files().items() if path.read_text("utf-8") != text]
    assert stale == [], "run: python -m deploy.generate"


def test_prometheus_and_alertmanager_accept_their_configs():
    run("promtool", "check", "config", "prometheus/prometheus.yml")
    run("amtool", "check-config", "alertmanager/alertmanager.yml")


def test_each_rule_is_seen_to_fire():
    run("promtool", "test", "rules", "prometheus/rules.test.yml")
    tests = yaml.safe_load((DEPLOY / "prometheus/rules.test.yml").read_text())["tests"]
    checks = [check for test in tests for check in test["alert_rule_test"]]
    assert {c["alertname"] for c in checks if c["exp_alerts"]} == {rule.name for rule in RULES}


def test_each_rule_has_its_paragraph_in_the_runbook():
    headings = re.findall(r"^## (\w+)$", (ROOT / "docs/runbook.md").read_text("utf-8"), re.M)
    assert headings == [rule.name for rule in RULES]


def test_only_exported_metrics_are_named():
    exported = set(re.findall(r"^\| `(\w+)`", "\n".join(metric_tables()), re.M))
    named = set(re.findall(r"agent_monitor_\w+", "".join(files().values())))
    assert {re.sub("_(sum|count|bucket)$", "", name) for name in named} <= exported


def test_grafanas_rules_point_at_what_is_provisioned():
    provisioning = DEPLOY / "grafana/provisioning"
    (group,) = yaml.safe_load((provisioning / "alerting/agent-monitor.yaml").read_text())["groups"]
    sources = yaml.safe_load((provisioning / "datasources/prometheus.yaml").read_text())
    for rule in group["rules"]:
        query, condition = rule["data"]
        assert query["datasourceUid"] == sources["datasources"][0]["uid"]
        assert condition["refId"] == rule["condition"]
        assert re.fullmatch(r"[\w-]{1,40}", rule["uid"])
        linked = rule["annotations"]["__dashboardUid__"], rule["annotations"]["__panelId__"]
        assert linked == (rule["dashboardUid"], str(rule["panelId"]))
        assert "| query" not in str(rule["annotations"])
