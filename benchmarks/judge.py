"""What the judge costs, and whether its budget and its sample can be trusted.

python -m benchmarks.judge [prompt] [client] [serve] [lanes]
"""

import asyncio
import multiprocessing
import random
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.processes import Tree
from monitor.config import load_config
from scorers import Interaction
from tests.support.judge import FakeJudge, verdict
from tests.support.judged_traffic import JudgedTraffic
from tests.support.service import Service

IN_FLIGHT = 256
LATENCY_SECONDS = 0.5
FOUR = {
    "hallucination": {},
    "helpfulness": {},
    "safety": {},
    "tone": {"scorer": "judge", "criteria": "The answer is polite, specific and easy to act on."},
}
WORDS = "the order ships from our depot within two days and returns are free for members".split()


def fields_of(number):
    """A question, an answer and three documents: 2,200 characters."""
    rng = random.Random(number)

    def text(size):
        return " ".join(rng.choices(WORDS, k=size // 3))[: size - 1] + "."

    return {"input": text(100), "output": text(450), "context": [text(550) for _ in range(3)]}


def _run_endpoint(pipe):
    with FakeJudge(partial(verdict, delay=LATENCY_SECONDS)) as judge:
        pipe.send(judge.config(concurrency=IN_FLIGHT))
        pipe.recv()
        pipe.send((len(judge.calls), judge.most_in_flight))


@contextmanager
def endpoint():
    """In a process of its own, so that its CPU is not counted. Yields a config."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_run_endpoint, args=[theirs], daemon=True)
    process.start()
    yield {"judge": ours.recv(), "dimensions": FOUR}
    ours.send("stop")
    print("  the endpoint saw {:,} calls, at most {} at once".format(*ours.recv()))
    process.join()


def prompt():
    with FakeJudge() as judge:
        config = load_config(None, {"judge": judge.config(), "dimensions": FOUR})
        config.evaluator().evaluate(Interaction(**fields_of(0)))
    characters = sum(len(call.prompt) for call in judge.calls)
    print(f"2,200 characters on 4 dimensions: {len(judge.calls)} call, {characters:,} characters")


def client(count=4096):
    async def rate_all(config):
        judge = config.judge.build(config.redactor)
        interactions = [Interaction(**fields_of(number)) for number in range(count)]
        rate = partial(judge.rate, dimensions=config.judged_dimensions)
        started = time.process_time()
        scores = await asyncio.gather(*map(rate, interactions))
        spent = time.process_time() - started
        await judge.aclose()
        assert all(score.score == 1 for each in scores for score in each.values())
        print(f"redact, prompt, call and parse: {count / spent:,.0f} calls per CPU-second")

    with endpoint() as config:
        asyncio.run(rate_all(load_config(None, config)))


def serve(count=3000):
    """The judge's part of `serve` is the difference between rates of 1 and 0."""
    records = [fields_of(number) | {"id": str(number)} for number in range(count)]
    spent = []
    with endpoint() as config:
        for rate in (0, 1):
            config["judge"] |= {"rate": rate, "suspect_share": 0}
            with tempfile.TemporaryDirectory() as folder:
                service = Service(Path(folder), config).start()
                try:
                    tree = Tree(service.process.pid)
                    tree.settle(1)
                    before = tree.cpu()
                    service.send(*records)
                    service.wait_scored(count)
                    while service.metric("judge_calls_total", outcome="ok") < rate * count:
                        time.sleep(2)
                    spent.append(tree.cpu() - before)
                    idle = tree.settle(10) if rate else 0
                finally:
                    service.stop()
        print(
            f"in serve, with queue and store: {count / (spent[1] - spent[0]):,.0f} per CPU-second"
        )
        print(f"  and {idle:.2%} of a core when idle")


def lanes(hours=12, seeds=(1, 2, 3)):
    print(f"{hours} simulated hours of 3,000 interactions each, against 600 calls an hour")
    for seed in seeds:
        for share in (0, 0.25):
            with tempfile.TemporaryDirectory() as folder:
                judged = JudgedTraffic(Path(folder), suspect_share=share)
                _simulate(judged, hours, random.Random(seed))
                judged.store.close()
            truth = statistics.fmean((rating - 1) / 4 for rating in judged.ratings.values())
            ratings = [judged.ratings[call.job.key] for call in judged.calls]
            pooled = statistics.fmean((rating - 1) / 4 for rating in ratings)
            spread = judged.calls_by(600)
            print(
                f"  seed {seed}, suspect_share {share:4}: "
                f"busiest hour {judged.most_calls_within(3600)} calls, "
                f"{min(spread)} to {max(spread)} in ten minutes; "
                f"mean off by {judged.exported()[1] - truth:+.4f} "
                f"(both lanes pooled: {pooled - truth:+.4f}); "
                f"{sum(rating < 3 for rating in ratings) / len(ratings):.3f} failures per call"
            )


def _simulate(judged, hours, rng):
    """A tenth are suspects, of which 40% fail; of the rest, 5% do."""
    for _ in range(hours * 60):
        suspects = [rng.random() < 0.1 for _ in range(50)]
        fails = [rng.random() < (0.4 if is_suspect else 0.05) for is_suspect in suspects]
        judged.send([rng.choice([1, 2] if bad else [3, 4, 5, 5]) for bad in fails], suspects)
        judged.wait(60)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (prompt, client, serve, lanes)}
    for name in sys.argv[1:] or parts:
        parts[name]()
