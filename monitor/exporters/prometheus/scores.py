"""The series labelled by agent. They are added a batch at a time, which a Histogram cannot do."""

import re
import threading
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
    SummaryMetricFamily,
)
from prometheus_client.registry import Collector
from prometheus_client.samples import Exemplar

from monitor.capped import Capped
from monitor.config.sections import MetricsConfig
from monitor.exporters.prometheus.usage import UNKNOWN, UsageFamilies, UsageSums
from monitor.series import OVERALL, Observations, Sums, Tally
from monitor.usage import TOOL, USAGE_SERIES
from scorers import Dimension

BOUNDS = [tenth / 10 for tenth in range(11)]
OUTCOMES = ("passed", "failed", "skipped", "error")

_BOUND_LABELS = [*map(str, BOUNDS), "+Inf"]
_is_trace_id = re.compile("[0-9a-f]{32}").fullmatch


class _Series:
    def __init__(self) -> None:
        self.buckets = [0] * len(_BOUND_LABELS)
        self.exemplars: list[Exemplar | None] = [None] * len(_BOUND_LABELS)
        self.sums = Sums()

    def add(self, observed: Observations, now: float) -> None:
        self.sums += observed.sums
        latest = {}
        for value, times in Counter(observed.values).items():
            bucket = bisect_left(BOUNDS, value)
            self.buckets[bucket] += times
            latest[bucket] = value
        for bucket, value in latest.items():
            trace_id = observed.trace_ids[value]
            if trace_id and _is_trace_id(trace_id):
                self.exemplars[bucket] = Exemplar({"trace_id": trace_id}, value, now)


class _Traffic:
    """Of one version, or of one label's value."""

    def __init__(self, config: MetricsConfig) -> None:
        self.scores: defaultdict[str, _Series] = defaultdict(_Series)
        self.usage = UsageSums(config)


class _Agent:
    def __init__(self, config: MetricsConfig) -> None:
        def at_most(limit: int) -> Capped[_Traffic]:
            return Capped(limit, config.idle_seconds, lambda: _Traffic(config))

        self.versions = at_most(config.max_versions)
        self.labels = {name: at_most(config.max_label_values) for name in config.labels or ()}
        self.cases: Counter[str] = Counter()
        self.scored = 0
        self.last_scored = 0.0


class ScoreMetrics(Collector):
    def __init__(self, config: MetricsConfig, dimensions: Sequence[Dimension]) -> None:
        self._agents = Capped(config.max_agents, config.idle_seconds, lambda: _Agent(config))
        self._thresholds = {dimension.name: dimension.threshold for dimension in dimensions}
        self._lock = threading.Lock()
        self.withheld: Callable[[], Iterable[Tally]] = tuple
        """Asked at each scrape for the scores whose time to be exported has come."""

    def add(
        self, tally: Tally, scored: Mapping[str, int], cases: Iterable[tuple[str, str]]
    ) -> None:
        """`scored` counts interactions by agent; `cases` holds an agent and a dimension each."""
        now = time.time()
        with self._lock:
            for key, _, observed in tally.series():
                agent = self._agents[key.agent]
                if key.label in ("", TOOL):
                    traffic = agent.versions[key.version or UNKNOWN]
                else:
                    traffic = agent.labels[key.label][key.value]
                if key.dimension in USAGE_SERIES:
                    traffic.usage.add(key, observed)
                    continue
                traffic.scores[key.dimension].add(observed, now)
                if key.dimension != OVERALL:
                    agent.cases[key.dimension] += 0  # rate() misses the step from absent to 1
            for name, dimension in cases:
                self._agents[name].cases[dimension] += 1
            for name, count in scored.items():
                self._agents[name].scored += count
                self._agents[name].last_scored = now

    def collect(self) -> Iterable[Metric]:
        for tally in self.withheld():
            self.add(tally, {}, ())
        by_series = ["agent", "version", "dimension"]
        score = HistogramMetricFamily(
            "agent_monitor_score", "Scores from 0 to 1; higher is better.", labels=by_series
        )
        evaluations = CounterMetricFamily(
            "agent_monitor_evaluations", "Evaluations by outcome.", labels=[*by_series, "outcome"]
        )
        scored = CounterMetricFamily(
            "agent_monitor_interactions_scored", "Results stored.", labels=["agent"]
        )
        last_scored = GaugeMetricFamily(
            "agent_monitor_last_scored_timestamp_seconds",
            "When a result was last stored.",
            labels=["agent"],
        )
        cases = CounterMetricFamily(
            "agent_monitor_cases", "New pending cases.", labels=["agent", "dimension"]
        )
        threshold = GaugeMetricFamily(
            "agent_monitor_threshold", "The lowest passing score.", labels=["dimension"]
        )
        usage = UsageFamilies(of_labels=False)
        for dimension, value in self._thresholds.items():
            threshold.add_metric([dimension], value)
        with self._lock:
            for name, agent in self._agents.values.items():
                scored.add_metric([name], agent.scored)
                if agent.scored:
                    last_scored.add_metric([name], agent.last_scored)
                for dimension, count in agent.cases.items():
                    cases.add_metric([name, dimension], count)
                for version, traffic in agent.versions.values.items():
                    usage.add([name, version], traffic.usage)
                    for dimension, series in traffic.scores.items():
                        _export([name, version, dimension], series, score, evaluations)
            by_label = self._by_label()
        return score, evaluations, scored, last_scored, cases, threshold, *usage.all(), *by_label

    def _by_label(self) -> list[Metric]:
        names = ["agent", "label", "value", "dimension"]
        score = SummaryMetricFamily(
            "agent_monitor_label_score", "Scores, by each of `metrics.labels`.", labels=names
        )
        failed = CounterMetricFamily(
            "agent_monitor_label_failures", "Those of them that failed.", labels=names
        )
        usage = UsageFamilies(of_labels=True)
        for name, agent in self._agents.values.items():
            for label, slices in agent.labels.items():
                for value, traffic in slices.values.items():
                    usage.add([name, label, value], traffic.usage)
                    for dimension, series in traffic.scores.items():
                        labels, sums = [name, label, value, dimension], series.sums
                        score.add_metric(labels, sums.scored, sums.total)
                        failed.add_metric(labels, sums.failed)
        return [score, failed, *usage.all()]


def _export(
    labels: list[str],
    series: _Series,
    score: HistogramMetricFamily,
    evaluations: CounterMetricFamily,
) -> None:
    buckets = zip(_BOUND_LABELS, accumulate(series.buckets), series.exemplars, strict=True)
    score.add_metric(labels, list(buckets), series.sums.total)  # type: ignore[arg-type]
    if labels[-1] != OVERALL:
        for outcome, count in zip(OUTCOMES, series.sums.outcomes, strict=True):
            evaluations.add_metric([*labels, outcome], count)
