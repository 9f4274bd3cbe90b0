"""Filtered searches give exactly what reading every result would."""

import random

import pytest

from monitor.store import blocks, results, search
from monitor.store.search import Filter
from tests.support.stored import entry, put


def outcome_of(score):
    return {True: "passed", False: "failed", None: score.outcome}[score.passed]


def matches(stored, wanted):
    result = stored.result
    one, time = result.interaction, result.interaction.timestamp.timestamp()
    outcomes = {name: outcome_of(score) for name, score in result.scores.items()}
    if wanted.dimension:
        fits = wanted.dimension in outcomes and wanted.outcome in (None, outcomes[wanted.dimension])
    else:
        fits = {
            None: True,
            "passed": result.passed and result.overall is not None,
            "failed": not result.passed,
            "skipped": result.overall is None,
            "error": "error" in outcomes.values(),
        }[wanted.outcome]
    labels = wanted.agent in (None, one.agent) and wanted.version in (None, one.version)
    return fits and labels and (wanted.since or 0) <= time < (wanted.until or 1e12)


@pytest.fixture
def small_blocks(monkeypatch):
    for module in (search, blocks):
        monkeypatch.setattr(module, "BLOCK_ROWS", 16)
    monkeypatch.setattr(search, "NEWEST_ROWS", 30)


def test_every_filter_pages_through_exactly_its_matches(store, small_blocks):
    rng = random.Random(8)

    def scores():
        names = [name for name in ("a", "A", "a_b", "b") if rng.random() < 0.8]
        return {name: rng.choices([1, 0, None, "error"], [12, 2, 4, 1])[0] for name in names}

    def arriving(number):  # many ties, and some that are very late or early
        time = 1000 + (number // 7 if rng.random() < 0.9 else rng.randrange(60))
        agent = rng.choices(["x", "y", "rare"], [20, 10, 1])[0]
        return entry(scores(), time=time, agent=agent, version=rng.choice(["1", "2", None]))

    everything = [
        one for at in range(4) for one in put(store, [arriving(at * 99 + n) for n in range(99)])
    ]
    with store.write() as conn:
        for index in rng.sample(range(len(everything)), 20):  # late scores
            before = everything[index]
            fields = {
                name: getattr(before.result.interaction, name)
                for name in ("id", "agent", "version")
            }
            time = before.result.interaction.timestamp.timestamp()
            after = entry(scores() | {"late": rng.random()}, time=time, **fields)
            everything[index] = after._replace(seq=before.seq)
            results.replace_scores(conn, everything[index])
    everything.sort(key=lambda one: (one.result.interaction.timestamp, one.seq), reverse=True)

    hits = 0
    with store.read() as conn:
        for _ in range(80):
            wanted = Filter(
                rng.choice([None, None, "x", "rare"]),
                rng.choice([None, None, "1"]),
                rng.choice([None, None, "a", "A", "b", "late", "%"]),
                rng.choice([None, "passed", "failed", "skipped", "error"]),
                rng.choice([None, 1010]),
                rng.choice([None, 1040]),
            )
            found, position = search.newest(conn, wanted, 9)
            while position:
                more, position = search.newest(conn, wanted, 9, position)
                assert more
                found += more
            assert [one.seq for one in found] == [s.seq for s in everything if matches(s, wanted)]
            hits += len(found)
    assert hits > 500
