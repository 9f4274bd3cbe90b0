"""Simulated scores, by the minute."""

import random
import time
from datetime import UTC, datetime

from monitor.series import Sums, Tally
from monitor.store import series
from scorers import Interaction, Score


def this_minute():
    return int(time.time()) // 60 * 60


def passes(share):
    return lambda rng: float(rng.random() < share)


def graded(mean):
    return lambda rng: rng.betavariate(10 * mean, 10 * (1 - mean))


def simulate(*stretches, rate=10, seed=0, last=None):
    """Stretches are pairs of a length and a draw; returns pairs of a minute and its scores."""
    rng = random.Random(seed)
    draws = [draw for length, draw in stretches for _ in range(length)]
    first = (this_minute() if last is None else last) - 60 * (len(draws) - 1)
    return [(first + 60 * i, [draw(rng) for _ in range(rate)]) for i, draw in enumerate(draws)]


def sums(minutes):
    return [(start, Sums(len(s), sum(s), sum(x * x for x in s))) for start, s in minutes]


def write(store, minutes, agent="bot", dimension="answered", fingerprint="a", **labels):
    tally = Tally()
    for start, values in minutes:
        moment = datetime.fromtimestamp(start, UTC)
        interaction = Interaction(input="", output="", agent=agent, timestamp=moment, **labels)
        for value in values:
            score = Score(value, passed=value >= 0.5, fingerprint=fingerprint)
            tally.add(interaction, {dimension: score})
    with store.write() as conn:
        series.add(conn, tally)
