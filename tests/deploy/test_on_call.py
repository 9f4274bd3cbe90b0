"""What the person on call is told, through `serve`, a real Prometheus and a real Alertmanager."""

import html
import random
import re
import time
from contextlib import ExitStack

import pytest

from tests.deploy.paging import DEPLOY, Slack, empty_panels, shipped_alertmanager
from tests.support.prometheus import Prometheus
from tests.support.service import wait_for

TENANTS = ("acme", "globex", "initech")


def refund(rng, when, agent, is_broken=False, version="v1", slowness=1, model="gpt-4o"):
    tenant, order = rng.choice(TENANTS), rng.randrange(1000, 9999)
    call = {"name": "refund_order", "args": {"order": order}, "result": {"status": "refunded"}}
    answer = f"Order {order} is refunded."
    if is_broken and tenant == "globex":
        call = {**call, "result": None, "error": f"502 Bad Gateway (request {rng.random()})"}
        answer = "Something went wrong with the refund."
    return {
        "agent": agent,
        "version": version,
        "model": model,
        "timestamp": when,
        "input": f"Please refund order {order}.",
        "output": answer,
        "tool_calls": [call],
        "latency_seconds": slowness * rng.lognormvariate(0.7, 0.6),
        "input_tokens": 1000,
        "output_tokens": 100,
        "labels": {"tenant": tenant, "region": rng.choice(("north", "south"))},
    }


def incident(agent, **change):
    """Half an hour of good runs, and then half an hour with the change."""
    rng, now = random.Random(1), time.time()
    return [
        refund(rng, now - ago, agent, **(change if ago < 1800 else {}))
        for ago in range(3600, 0, -6)
    ]


def follow(service, text, name):
    """The page that a link of the message opens, once each link on it has been opened too."""
    address = re.search(rf"<http://localhost:{service.port}([^|]*)\|{name}>", text)[1]
    path, _, anchor = address.partition("#")
    page = service.http.get(path).raise_for_status().text
    assert not anchor or f'id="{anchor}"' in page
    for link in set(re.findall(r'href="(/[^"]*)"', page)):
        assert service.http.get(html.unescape(link), follow_redirects=True).status_code == 200, link
    return page


@pytest.mark.timeout(240)
def test_each_incident_is_one_message_that_names_its_cause(serve, tmp_path):
    prices = {"gpt-4o": {"input": 2.5, "output": 10}}
    plain, listing = serve(), serve({"prices": prices, "metrics": {"labels": ["region"]}})
    with ExitStack() as stack:
        slack = stack.enter_context(Slack())
        alertmanager = stack.enter_context(shipped_alertmanager(tmp_path, slack))
        targets = [f"127.0.0.1:{service.port}" for service in (plain, listing)]
        rules = [DEPLOY / "prometheus/rules.yml"]
        prometheus = stack.enter_context(Prometheus(tmp_path / "p", targets, rules, alertmanager))
        plain.send(*incident("billing", is_broken=True))
        plain.send(*incident("search", version="v2", slowness=4))
        listing.send(*incident("support-bot", is_broken=True))

        def told(words):
            return wait_for(lambda: slack.told(words), 200, lambda: slack.texts)

        cause = "refund_order fails with 502 Bad Gateway (request …), 100% in"
        text = told("billing is scoring lower")
        assert f"{cause} tenant globex. The mean" in text
        assert "globex" in follow(plain, text, "The worst interactions")
        follow(plain, text, "What to do")
        # This config lists its labels, and the tenant is not among them.
        text = told("support-bot is scoring lower")
        assert f"{cause} one tenant. The mean" in text
        assert "globex" in follow(listing, text, "The worst interactions")
        assert "globex" not in listing.http.get("/metrics").text

        text = told("search is slower")
        figures = re.search(
            r"100% in version v2\. A typical run went from (\S+) s to (\S+) s", text
        )
        assert list(map(float, figures.groups())) == pytest.approx([2, 8], rel=0.15)
        assert "latency rose in search" in follow(plain, text, "The worst interactions")
        assert len(slack.texts) == 3

        def total(metric):
            return prometheus.wait(f"sum(agent_monitor_{metric})")[0][1]

        assert total('tokens_total{agent="support-bot"}') == 600 * 1100
        assert [total("cost_total"), total("label_cost_total")] == pytest.approx([600 * 0.0035] * 2)
        assert (
            total("unpriced_total") == total('latency_seconds_count{agent!="support-bot"}') == 1200
        )
        errors = total('tool_errors_total{agent="billing", tool="refund_order"}')
        failures = 'evaluations_total{agent="billing", dimension="tool_success", outcome="failed"}'
        assert errors == total(failures) > 40

        def fills_the_panels():
            rng = random.Random()
            listing.send(
                *(refund(rng, time.time(), "support-bot", model=m) for m in ("gpt-4o", "x"))
            )
            return not empty_panels(prometheus, True)

        wait_for(fills_the_panels, 30, lambda: empty_panels(prometheus, True))
