"""One run of the demo, through a real Prometheus and Alertmanager, to a stand-in for Slack."""

import json
import re
import time
from contextlib import ExitStack

import pytest

from tests.deploy.paging import DEPLOY, Slack, empty_panels, panels, shipped_alertmanager
from tests.support.judge import FakeJudge
from tests.support.prometheus import Prometheus
from tests.support.service import Service, wait_for


@pytest.mark.timeout(400)
def test_a_bad_release_reaches_slack_and_fills_the_dashboard(tmp_path):
    with ExitStack() as stack:
        judge, slack = stack.enter_context(FakeJudge()), stack.enter_context(Slack())
        config = {
            "judge": judge.config(rate=0.2, prices={"input": 1, "output": 4}),
            "dimensions": {"helpfulness": {"scorer": "judge", "criteria": "The answer helps."}},
        }
        demo = Service(tmp_path / "demo", config, command="demo")
        alertmanager = stack.enter_context(shipped_alertmanager(tmp_path, slack))
        targets, rules = [f"127.0.0.1:{demo.port}"], [DEPLOY / "prometheus/rules.yml"]
        prometheus = stack.enter_context(Prometheus(tmp_path / "p", targets, rules, alertmanager))
        stack.callback(demo.start().kill)

        prometheus.wait('agent_monitor_score_count{version="v2"}', seconds=120)
        text = wait_for(lambda: slack.told("in version v2"), 120, lambda: slack.texts)
        assert re.match(r"support-bot is scoring lower\. .* The mean \w+ fell from", text)
        page = re.search(rf"<http://localhost:{demo.port}(/alerts/\d+)\|", text)[1]
        # A drop in an outcome may page first, and its page leads to sessions.
        assert re.search(r'href="/(interactions|sessions)/\w', demo.http.get(page).text)
        assert f"{page}#runbook|What to do>" in text
        assert 'id="runbook"' in demo.http.get(page).text
        assert sum("is scoring lower" in each for each in slack.texts) == 1

        wait_for(
            lambda: not empty_panels(prometheus, False), 60, lambda: empty_panels(prometheus, False)
        )
        for path in set(re.findall(r'\$\{monitor:raw\}([^"]*)', json.dumps(panels()))):
            filled = re.sub(r"\$\{[^}]*\}", "answered", path)
            assert demo.http.get(filled).status_code == 200, path
        span = {"start": time.time() - 300, "end": time.time()}
        found = prometheus.api("query_exemplars", query="agent_monitor_score_bucket", **span)
        trace_id = found[0]["exemplars"][0]["labels"]["trace_id"]
        assert demo.http.get(f"/interactions/{trace_id}", follow_redirects=True).status_code == 200
        (group,) = prometheus.api("rules")["groups"]
        assert {rule["health"] for rule in group["rules"]} == {"ok"}


def test_an_agents_name_cannot_mention_the_channel(tmp_path):
    alert = {"labels": {"alertname": "A"}, "annotations": {"summary": "<!channel> & co"}}
    with Slack() as slack, shipped_alertmanager(tmp_path, slack) as alertmanager:
        alertmanager.http.post("/api/v2/alerts", json=[alert]).raise_for_status()
        assert wait_for(lambda: slack.texts)[0].startswith("&lt;!channel&gt; &amp; co")
