"""The `alerts` commands, and the gauges of a running service."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from prometheus_client.parser import text_string_to_metric_families

from monitor.errors import InputError
from monitor.exporters.prometheus.drops import DropMetrics, ShownDrop
from monitor.formats.score_minutes import read_minutes
from monitor.series import Sums
from monitor.store import alerts
from tests.alerts.scores import this_minute
from tests.support.postgres import fresh_database
from tests.support.service import cli, json_lines, wait_for

START = 1_800_000_000
ROW = {"time": START, "agent": "a", "dimension": "d", "count": 4, "mean": 0.5, "stdev": 0.25}
READ = [("a", "d", [(START, Sums(4, 2.0, 1.25))])]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_backtest_reads_rows_in_any_order(tmp_path):
    rows = [
        ROW | {"time": START + 60 * i, "agent": agent, "count": 50, "mean": mean, "stdev": 0.1}
        for i in range(200)
        for agent, mean in [("steady", 0.9), ("[red]\x1b", 0.6 if 100 <= i < 150 else 0.9)]
    ]
    random.Random(0).shuffle(rows)
    (tmp_path / "scores.jsonl").write_text(lines(*rows))
    printed = cli("alerts", "backtest", tmp_path / "scores.jsonl", "--format", "jsonl")
    (alert,) = json_lines(printed.stdout)
    assert (alert["agent"], alert["dimension"]) == ("[red]\x1b", "d")
    assert (alert["started"], alert["ended"]) == (START + 60 * 100, START + 60 * 151)

    table = cli("alerts", "backtest", "-", input=lines(*rows)).stdout
    assert "[red]\ufffd" in table
    assert "0.900" in table


@pytest.mark.parametrize(
    "text",
    [
        lines(ROW),
        "\ufeff" + lines(ROW).replace("\n", "\r\n\r\n"),
        json.dumps([ROW], indent=2),
        lines({name.title(): str(value) for name, value in ROW.items()}),
        lines(ROW | {"time": "2027-01-15T08:00:30Z"}),
        lines(ROW | {"time": START * 1000, "count": 4.0}),
        lines(ROW | {"count": 2}, ROW | {"count": 2, "time": START + 59}),
        lines(ROW, ROW | {"time": START + 60, "count": 0, "mean": None, "stdev": None}),
    ],
)
def test_other_spellings_of_a_row_read_the_same(text):
    assert read_minutes(text.encode(), "f") == READ


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "f holds no scores"),
        (lines(ROW, ROW | {"mean": 85}), "line 2: .*<= 1.*mean"),
        (lines(ROW | {"mean": float("nan")}), "line 1: .*mean"),
        (lines(ROW | {"count": -1}), "line 1: .*count"),
        (lines(ROW | {"time": "soon"}), "line 1: .*not a time"),
        (lines({"time": START}), "line 1: .*missing .*agent"),
        ("time,agent\n1,a\n", "line 1: not valid JSON"),
        ("[1]", "a row is a JSON object with time"),
    ],
)
def test_a_bad_row_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_minutes(text.encode(), "f")


def test_agents_past_the_cap_fold_into_other_and_hide_no_drop():
    drop, metrics = ShownDrop(0.9, 0.5, 10, START, "", "", "url"), DropMetrics()
    known = [(f"agent{number}", "pii") for number in range(50)]
    for standing, expected in [
        (known[-1:], {"agent49": 1, "agent0": 0, "other": 0}),
        (known[-3:], {"agent47": 1, "agent48": 1, "other": 1}),
    ]:
        metrics.show(dict.fromkeys(standing, drop), known, 2, pages={}, rises={}, delays={})
        samples = next(iter(metrics.collect())).samples
        assert {sample.labels["agent"]: sample.value for sample in samples} == expected


def conversations(version, minutes_ago, output):
    now = this_minute()
    return [
        {
            "id": f"{version}-{ago}-{number}",
            "agent": "bot",
            "version": version,
            "timestamp": datetime.fromtimestamp(now - 60 * ago, UTC).isoformat(),
            "input": "When do you open?",
            "output": output,
        }
        for ago in minutes_ago
        for number in range(5)
    ]


def drop_gauges(service):
    families = text_string_to_metric_families(service.http.get("/metrics").text)
    samples = next(f.samples for f in families if f.name == "agent_monitor_score_drop")
    return {sample.labels["dimension"]: sample.value for sample in samples}


def test_a_drop_stands_through_a_restart_until_it_is_accepted(serve):
    service = serve()
    service.send(*conversations("v1", range(3, 60), "We open at nine."))
    service.send(*conversations("v2", range(3), ""))
    service.wait_metric("score_drop_sample_size", 15, dimension="answered")
    assert (drop_gauges(service)["answered"], drop_gauges(service)["pii"]) == (1, 0)

    service.kill()
    service.start().wait_metric("score_drop", 1, dimension="answered")
    listed = json_lines(service.cli("alerts", "list", "--format", "jsonl").stdout)
    (alert,) = [each for each in listed if each["dimension"] == "answered"]
    assert (alert["version"], alert["mean"], alert["scored"]) == ("v2", 0, 15)
    replayed = json_lines(service.cli("alerts", "backtest", "--format", "jsonl").stdout)
    assert ("answered", alert["started"]) in [(x["dimension"], x["started"]) for x in replayed]

    assert service.cli("alerts", "accept", alert["id"]).returncode == 0
    wait_for(lambda: drop_gauges(service)["answered"] == 0)
    again = service.cli("alerts", "accept", alert["id"])
    assert (again.returncode, f"no alert {alert['id']} is firing" in again.stderr) == (2, True)


def test_replicas_that_start_together_agree_on_what_stands(serve):
    config = {"store": {"url": fresh_database()}}
    with ThreadPoolExecutor() as pool:
        replicas = list(pool.map(lambda _: serve(config), range(2)))
    everything = conversations("v1", range(3, 60), "At nine.") + conversations("v2", range(3), "")
    for half, replica in enumerate(replicas):
        replica.send(*everything[half::2])
    for replica in replicas:
        replica.wait_metric("score_drop_sample_size", 15, dimension="answered")
    listed = json_lines(replicas[0].cli("alerts", "list", "--format", "jsonl").stdout)
    (alert,) = [each for each in listed if each["dimension"] == "answered"]

    replicas[1].cli("alerts", "accept", alert["id"])
    for replica in replicas:
        wait_for(lambda replica=replica: drop_gauges(replica)["answered"] == 0)


def test_an_alert_leads_to_its_worst_interactions(serve, store_config, store, tmp_path):
    service = serve(store_config, data=tmp_path)
    service.send(*conversations("v1", range(3, 60), "At nine."), *conversations("v2", [1], ""))
    service.wait_metric("score_drop", 2)
    with store.read() as conn:
        standing = alerts.firing(conn)
        assert {alert.dimension for alert in standing} == {"answered", "overall"}
        for alert in standing:
            worst = alerts.worst(conn, alert, limit=20)
            assert sorted(entry.result.id for entry in worst) == [f"v2-1-{n}" for n in range(5)]
