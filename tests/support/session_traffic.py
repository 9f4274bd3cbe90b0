"""The real recorder, session scorer and feedback on one store, with a clock that tests move."""

import json
import time
from datetime import UTC, datetime

from monitor.config import load_config
from monitor.exporters.prometheus.scores import ScoreMetrics
from monitor.formats.feedback import read_feedback
from monitor.formats.records import read_records
from monitor.results.recording import Recorder
from monitor.scoring.feedback import Feedback
from monitor.scoring.sessions import SessionScorer
from monitor.series import Sums
from monitor.store import series, sessions


class SessionTraffic:
    """Each instance is like one replica, or one start of the service."""

    def __init__(self, store, **settings):
        self.store, self.config, self.now = store, load_config(None, settings), time.time()
        self.metrics = ScoreMetrics(self.config.metrics, self.config.all_dimensions)
        self.recorder = Recorder(self.config, store, self.metrics)
        self.scorer = SessionScorer(self.config, self.recorder, lambda: self.now)
        self.feedback = Feedback(self.config, self.recorder)
        self.recorder.deferred += [self.scorer, self.feedback]

    def send(self, records):
        body = json.dumps(list(records)).encode()
        runs = [run.interaction for run in read_records(body, self.config.records)]
        for run in runs:
            self.now += 0.001
            run.timestamp = run.timestamp or datetime.fromtimestamp(self.now, UTC)
        self.recorder.record(list(map(self.config.evaluator().evaluate, runs)))

    def rate(self, *ratings):
        return self.feedback.submit_all(read_feedback(json.dumps(ratings).encode()))

    def wait(self, seconds=700):
        self.now += seconds
        while jobs := self.scorer.claim():
            self.scorer.score(jobs)

    def session(self, session_id, agent="bot"):
        with self.store.read() as conn:
            return sessions.get(conn, agent, session_id)

    def sums(self, dimension, **where):
        """What alerts and reports read."""
        with self.store.read() as conn:
            rows = series.query(conn, {"dimension": dimension, **where})
        return rows[0].sums if rows and rows[0].first else Sums()

    def exported(self, dimension):
        return sum(
            sample.value
            for sample in next(iter(self.metrics.collect())).samples
            if sample.name.endswith("_count") and sample.labels["dimension"] == dimension
        )
