"""The CPU time of a look for drops, on a small store and on larger ones.

python -m benchmarks.drop_watch
"""

import random
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from monitor.alerts.watcher import AlertUpdater
from monitor.config import Config
from monitor.series import Tally
from monitor.store import Store, series
from scorers import Interaction, Score

DIMENSIONS = 8
LOOKS = 20


def add_minutes(store: Store, agents: int, times: range, rng: random.Random) -> None:
    for agent in range(agents):
        tally = Tally()
        for moment in times:
            stamp = datetime.fromtimestamp(moment, UTC)
            scores = {f"d{n}": Score(rng.uniform(0.6, 1), passed=True) for n in range(DIMENSIONS)}
            tally.add(Interaction(input="", output="", agent=f"a{agent}", timestamp=stamp), scores)
        with store.write() as conn:
            series.add(conn, tally)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.thread_time()
    work()
    return 1000 * (time.thread_time() - start)


def measure(agents: int, days: float) -> None:
    rng, now = random.Random(0), int(time.time())
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(Config(), Path(folder), create=True)
        add_minutes(store, agents, range(now - int(days * 86400), now, 60), rng)
        with store.write() as conn:
            conn.exec_driver_sql("UPDATE rollups SET changed = minute")  # as if sent in time
        watch = AlertUpdater(store)

        def look() -> float:
            return milliseconds(lambda: watch.update(time.time()))

        first, busy = 0.0, 0.0
        while len(watch.known) < agents * DIMENSIONS:
            first += look()
        idle = sum(look() for _ in range(LOOKS))
        for _ in range(LOOKS):
            add_minutes(store, agents, range(now, now + 1), rng)
            busy += look()
        store.close()
    print(f"{agents:6} {days:5} {first:8.0f} {idle / LOOKS:8.1f} {busy / LOOKS:8.1f}")


if __name__ == "__main__":
    print("agents  days start ms  idle ms  busy ms")
    for agents, days in ((1, 3), (1, 30), (10, 3)):
        measure(agents, days)
