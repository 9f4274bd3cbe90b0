"""One agent's slow scorer holds up that agent alone, and `/readyz` says what is held up."""

import asyncio
import os
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import pytest

from monitor.config import load_config
from monitor.formats.outcome import Run
from monitor.health import Health
from monitor.scoring.agent_queue import AgentQueues
from monitor.scoring.raw_files import RawFiles, encode_runs, remove_erased_runs, remove_file
from monitor.scoring.store_retries import StoreRetries
from monitor.store import tombstones
from scorers import Interaction
from tests.support.interactions import CARD, good
from tests.support.service import wait_for

GATED = f"""
import os, time

def gated(interaction):
    while not os.path.exists(os.path.join(os.path.dirname(__file__), "go")):
        time.sleep(0.05)
    return 0.5 if "{CARD}" in interaction.input else 0
"""
IMPATIENT = """
import sys
if "serve" in sys.orig_argv:
    from monitor.scoring import agent_queue, pipeline
    agent_queue.BEHIND_SECONDS = pipeline.STALLED_SECONDS = 1
"""


@pytest.fixture
def start(serve, tmp_path):
    (tmp_path / "checks.py").write_text(GATED)
    (tmp_path / "sitecustomize.py").write_text(IMPATIENT)
    env = {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", ".")])}

    def with_dimension(config=(), **settings):
        own = {"scorer": f"{tmp_path}/checks.py:gated", "threshold": 0.5, **settings}
        slow = {"dimensions": {"own": own}, "scoring": {"timeout_seconds": 3600}}
        return serve(slow | dict(config), env=env)

    return with_dimension


def test_other_agents_go_on_and_the_slow_one_loses_nothing(start, tmp_path):
    service = start(agents=["slow"])
    service.send(*(good(f"s{n}", agent="slow", input=CARD) for n in range(50)), good("first"))
    service.result("first", 15)
    service.result(service.send(good("s50", agent="slow", input=CARD), good("second"))[1], 15)
    wait_for(lambda: "scorers of slow" in service.http.get("/readyz").text, 15)
    ready = service.http.get("/readyz")
    assert (ready.status_code, ready.json()["status"]) == (200, "degraded")
    assert service.metric("agent_queue_lag_seconds", agent="slow") > 0
    assert service.stop() == 0

    (tmp_path / "go").touch()
    service.start().wait_scored(51)
    result = service.result("s50")
    assert result["scores"]["own"]["score"] == 0.5  # it read the raw text
    assert result["overall"] < 1
    wait_for(lambda: not list(service.data.glob("agent-queues/*/*")))
    assert service.http.get("/readyz").json() == {"status": "ready"}


def test_a_full_queue_costs_only_the_slow_dimension(start):
    service = start({"inbox": {"max_mb": 1}}, agents=["slow"])
    for number in range(3):
        service.send(good(f"big{number}", agent="slow", metadata={"filler": "x" * 600_000}))
        service.result(service.send(good(f"other{number}"))[0], 15)
    scores = service.result("big2", 15)["scores"]
    assert (scores["own"]["outcome"], scores["answered"]["passed"]) == ("error", True)


def test_a_queue_loses_what_is_erased_and_survives_a_file_that_it_cannot_read(start, tmp_path):
    service = start(agents=["slow"])
    service.send(good("a", agent="slow", input="Wombats?"), good("b", agent="slow"))
    wait_for(lambda: list(service.data.glob("agent-queues/*/*.runs")))
    assert service.cli("forget", "a").returncode == 0
    (file,) = service.data.glob("agent-queues/*/*.runs")
    wait_for(lambda: b"Wombats" not in file.read_bytes(), 15)
    service.stop()

    file.with_name("1.runs").write_text('[{"interaction": 1}]')
    (tmp_path / "go").touch()
    service.start().result("b")
    assert service.metric("not_scored_total", reason="internal_error") == 1


def test_an_erasure_does_not_bring_back_a_file_that_its_queue_has_finished(tmp_path, monkeypatch):
    files = RawFiles(tmp_path / "queue", 2**20)
    file = files.add(".runs", encode_runs([Run(Interaction(input="Open?", output="Yes."))] * 2))

    def finish_it_and_erase_the_first(*_):
        remove_file(file.path)
        return {0}

    monkeypatch.setattr(tombstones, "turn_away", finish_it_and_erase_the_first)
    assert remove_erased_runs(files, MagicMock(), Mock()) == 1
    assert list(files.folder.iterdir()) == []


def test_an_async_scorer_is_given_the_runs_of_many_small_files_together(tmp_path):
    async def drain():
        files, pieces = RawFiles(tmp_path / "agent-queues" / "old", 2**20), []
        for _ in range(40):
            files.add(".runs", encode_runs([Run(Interaction(input="Open?", output="Yes."))]))

        async def store(runs):
            pieces.append(len(runs))

        scoring = SimpleNamespace(
            agents_with_own_scorers=(), score_own=lambda runs: [{}] * len(runs)
        )
        recorder = SimpleNamespace(redact_ahead=lambda runs: [None] * len(runs))
        config, health = load_config(None), Health()
        retries = StoreRetries(health)
        queues = AgentQueues(config, tmp_path, scoring, recorder, retries, store, None, health)
        running = asyncio.create_task(queues.run())
        while list(files):
            await asyncio.sleep(0.01)
        running.cancel()
        return pieces

    assert asyncio.run(drain()) == [32, 8]


def test_a_scorer_that_holds_up_every_agent_is_not_ready(start, tmp_path):
    service = start()
    service.send(good("a"))
    wait_for(lambda: service.http.get("/readyz").status_code == 503, 15)
    assert "slow scorer" in service.http.get("/readyz").text
    (tmp_path / "go").touch()
    service.result("a")
    assert service.http.get("/readyz").status_code == 200
