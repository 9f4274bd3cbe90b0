"""Comparing two versions by their stored scores."""

import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from monitor.errors import InputError
from monitor.regression.comparison.production import compare_versions
from monitor.series import OUTCOME_FINGERPRINT, Tally
from monitor.store import Store, series
from scorers import Interaction, Score
from tests.regression.sets import configured
from tests.support import postgres


@pytest.fixture(params=["sqlite", "postgresql"])
def production(request, tmp_path):
    url = postgres.fresh_database() if request.param == "postgresql" else None
    config = configured(store={"url": url})

    class Production:
        def serve(self, version, values, agent="shop", fingerprint="f", when=None, name="refusal"):
            tally, at = Tally(), datetime.fromtimestamp(when or time.time(), UTC)
            seen = Interaction(agent=agent, version=version, timestamp=at, input="", output="")
            for value in values:
                score = Score(value, passed=bool(value), fingerprint=fingerprint)
                if value is None:
                    score = Score(None, outcome="error", fingerprint=fingerprint)
                tally.add(seen, {name: score})
            with store.write() as conn:
                series.add(conn, tally)

        def compare(self, *names, agent=None, since=0):
            with store.read() as conn:
                return compare_versions(conn, config, names, agent, since, 0.05)

    with closing(Store.open(config, tmp_path, create=True)) as store:
        yield Production()


def test_versions_are_compared_by_their_rollups(production):
    good = [1.0] * 195 + [0.0] * 5
    production.serve("v1", good)
    production.serve("v2", [1.0] * 160 + [0.0] * 40)
    production.serve("v2", [1.0] * 5000, when=1000)
    found = production.compare("v1", "v2", since=2000)
    assert (found.recommendation, found.dimensions[0].candidate) == ("rollback", 0.8)
    assert production.compare("v2", "v1", since=2000).recommendation == "ship"
    assert production.compare("v1", "v2").recommendation == "ship"
    for version, values, fingerprint, reason in [
        ("few", [1.0] * 5, "f", "too few"),
        ("rescored", good, "g", "other settings"),
        ("erring", good + [None] * 50, "f", "could not be scored 50 times"),
        ("poor", [0.4] * 50, "f", "under its threshold"),
    ]:
        production.serve(version, values, fingerprint=fingerprint)
        found = production.compare("v1", version)
        assert found.recommendation != "ship"
        assert reason in " ".join(found.reasons)


def test_the_agent_must_be_the_only_one_with_both_versions_or_be_named(production):
    for agent in ("a", "b"):
        production.serve("v1", [1.0], agent)
        production.serve("v2", [1.0], agent)
    with pytest.raises(InputError, match="choose one with --agent"):
        production.compare("v1", "v2")
    with pytest.raises(InputError, match=r"both v1 and v3; found: .*a v2"):
        production.compare("v1", "v3")
    assert production.compare("v1", "v2", agent="b").candidate == "b v2"


def test_a_stray_tool_error_withholds_nothing_and_task_success_is_shown(production):
    for version, errors, resolved in (("v1", 0, 60), ("v2", 1, 62), ("v3", 1, 50)):
        production.serve(version, [1.0] * 200)
        production.serve(version, [1.0] * 12 + [0.0] * errors, name="tool_success")
        outcomes = [1.0] * resolved + [0.0] * (100 - resolved)
        production.serve(version, outcomes, fingerprint=OUTCOME_FINGERPRINT, name="resolved")
    found = production.compare("v1", "v2")
    assert found.recommendation == "ship"
    assert "| 12 / 13 |" in found.to_markdown()
    assert "task success, by resolved: 60.0% of 100 on the baseline, 62.0% of 100" in found.notes[0]
    assert production.compare("v1", "v3").recommendation == "investigate"
