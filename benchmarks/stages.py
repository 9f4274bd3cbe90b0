"""Where the pipeline's CPU time goes, stage by stage, without HTTP and the inbox.

    SHARED_DIR=... python -m benchmarks.stages [WORKLOAD] [--profile FILE]

A process handles its workload once, so what is loaded or compiled on first use is counted.
The search index's merges, which `serve` makes in the background, are not.
"""

import argparse
import asyncio
import cProfile
import gc
import time
from collections import Counter
from functools import partial, wraps
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import real_traffic, workload
from monitor.config.loading import load_config
from monitor.formats.otlp import decode
from monitor.results.privacy import Privacy
from monitor.results.recording import Recorder
from monitor.scoring import pipeline
from monitor.scoring.inline import InlineScoring
from monitor.service import Parts
from monitor.store import Store


def _replayed(runs):
    return real_traffic.requests(runs), len(runs)


WORKLOADS = {
    "real-runs": lambda: _replayed(real_traffic.public_runs()),
    "real-mix": lambda: _replayed(real_traffic.mixed_runs()),
    "search-runs": lambda: _replayed(real_traffic.search_runs(350)),
    "coding-runs": lambda: _replayed(real_traffic.coding_runs(200)),
    "synthetic": lambda: (list(workload.requests(3000, 1, "openinference", 0.05)), 3000),
}
STAGES = {
    "reading": (pipeline, "_next_piece"),
    "scoring": (InlineScoring, "score"),
    "redaction": (Privacy, "redact"),
    "storing": (Recorder, "record"),
}


def count_time(spent, stage, owner, name):
    """Add a function's CPU time to its stage, leaving out that of the stages that it calls."""
    function = getattr(owner, name)

    @wraps(function)
    def timed(*arguments, **options):
        began, inner = time.process_time(), spent.total()
        try:
            return function(*arguments, **options)
        finally:
            spent[stage] += time.process_time() - began - (spent.total() - inner)

    setattr(owner, name, timed)


async def feed(parts, bodies):
    async def on_this_thread(work):
        return work()

    parts.services.pipeline.on_thread = on_this_thread
    stream = parts.services.pipeline.open_stream()
    for number, body in enumerate(bodies):
        read = partial(decode, body, "traces", "protobuf")
        batch = pipeline.SourceBatch(number, read, number * 10, time.time())
        await stream.advance([batch], number * 10 + 5)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("workload", nargs="?", choices=WORKLOADS, default="real-runs")
    parser.add_argument("--profile", metavar="FILE", help="write cProfile's statistics there")
    options = parser.parse_args()
    (bodies, runs), spent = WORKLOADS[options.workload](), Counter()
    with TemporaryDirectory() as folder:
        config = load_config()
        parts = Parts(config, Path(folder), Store.open(config, Path(folder), create=True), None)
        gc.freeze()
        gc.set_threshold(20_000, 20, 20)
        if options.profile:
            with cProfile.Profile() as profile:
                asyncio.run(feed(parts, bodies))
            profile.dump_stats(options.profile)
            return
        for stage, (owner, name) in STAGES.items():
            count_time(spent, stage, owner, name)
        began = time.process_time()
        asyncio.run(feed(parts, bodies))
        total = time.process_time() - began
    spent["other"] = total - spent.total()
    stages = ", ".join(f"{stage} {1e6 * seconds / runs:.0f}" for stage, seconds in spent.items())
    print(f"µs a run: {stages}; in all {1e6 * total / runs:.0f}, or {runs / total:.0f} a second")


if __name__ == "__main__":
    main()
