"""The real queue, budget and store on a simulated clock, so that hours pass in seconds."""

import json
from datetime import UTC, datetime

from monitor.config import load_config
from monitor.exporters.prometheus.scores import ScoreMetrics
from monitor.results.recording import Recorder
from monitor.scoring.judge.dispatcher import Dispatcher
from monitor.scoring.judge.sampler import JudgeSampler
from monitor.store import Store
from scorers import Interaction, Score
from scorers.evaluator import summarize
from scorers.judge.chat import Completion

START = 1_800_000_017.0


class JudgedTraffic:
    """The judge answers at once, with the rating that was given to `send`."""

    def __init__(self, folder, store_config=None, usage=(1000, 100), **settings):
        judge = {"base_url": "http://127.0.0.1/never-called", "model": "m", "rate": 1} | settings
        self.config = load_config(
            None,
            {"judge": judge, "dimensions": {"helpfulness": {}}}
            | {"privacy": {"passing_texts_per_minute": 0}}
            | (store_config or {}),
        )
        self.store = Store.open(self.config, folder, create=True)
        self.metrics = ScoreMetrics(self.config.metrics, self.config.active_dimensions)
        self.now, self.usage = START, usage
        self.ratings, self.calls = {}, []
        self.restart()

    def restart(self):
        self.recorder = Recorder(self.config, self.store, self.metrics)
        sampler = JudgeSampler(self.config, lambda: self.now)
        self.recorder.deferred.append(sampler)
        judge = self.config.judge.build(self.config.redactor)
        self.dispatcher = Dispatcher(self.config, self.recorder, sampler, judge, lambda: self.now)

    def send(self, ratings, are_suspects=None):
        """A suspect only just passes `factual_consistency`."""
        threshold = self.dimension("factual_consistency").threshold
        results = []
        for rating, is_suspect in zip(ratings, are_suspects or [False] * len(ratings), strict=True):
            key = f"run-{len(self.ratings)}"
            self.ratings[key] = rating
            when = datetime.fromtimestamp(self.now, UTC)
            interaction = Interaction(id=key, input="Why?", output="Because.", timestamp=when)
            score = Score(threshold if is_suspect else 1.0, passed=True)
            results.append(summarize(interaction, {"factual_consistency": score}, {}))
        self.recorder.record(results)

    def wait(self, seconds):
        """Make the calls that are allowed now, and move the clock on."""
        while booked := self.dispatcher.book([], 1000).calls:
            for call in booked:
                verdict = json.dumps({"helpfulness": self.ratings[call.job.key]})
                call.reply = Completion(verdict, None, *self.usage)
            self.dispatcher.record_outcomes(booked)
            self.calls += booked
        self.now += seconds

    def dimension(self, name):
        return next(each for each in self.config.active_dimensions if each.name == name)

    def exported(self):
        """The count and the mean of `helpfulness` on /metrics."""
        count, total = (
            sum(
                sample.value
                for sample in next(iter(self.metrics.collect())).samples
                if sample.name.endswith(end) and sample.labels["dimension"] == "helpfulness"
            )
            for end in ("_count", "_sum")
        )
        return count, total / count

    def most_calls_within(self, seconds):
        times = [call.booked_at for call in self.calls]
        return max(sum(start <= time <= start + seconds for time in times) for start in set(times))

    def calls_by(self, seconds):
        """The number of calls in each stretch of this length."""
        stretches = [int((call.booked_at - START) // seconds) for call in self.calls]
        return [stretches.count(number) for number in range(round((self.now - START) / seconds))]
