"""Latency, tokens, cost and tool calls, of one version or of one label's value."""

from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

from monitor.capped import Capped
from monitor.config.sections import MetricsConfig
from monitor.series import Observations, SeriesKey, Sums
from monitor.usage import COST, INPUT_TOKENS, OUTPUT_TOKENS, SECONDS, TOOL, TOOL_CALLS

UNKNOWN = "unknown"
MAX_MODELS = 20
LATENCY_BOUNDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 120.0, 300.0, 900.0)
_BOUND_LABELS = [*map(str, LATENCY_BOUNDS), "+Inf"]


class UsageSums:
    def __init__(self, config: MetricsConfig) -> None:
        self.buckets = [0] * len(_BOUND_LABELS)
        self.seconds = 0.0
        self.models: Capped[defaultdict[str, Sums]] = Capped(
            MAX_MODELS, config.idle_seconds, lambda: defaultdict(Sums)
        )
        self.tools = Capped(config.max_tools, config.idle_seconds, Sums)

    def add(self, key: SeriesKey, observed: Observations) -> None:
        if key.dimension == SECONDS:
            self.seconds += observed.sums.total
            for seconds in observed.values:
                self.buckets[bisect_left(LATENCY_BOUNDS, seconds)] += 1
        elif key.dimension in (INPUT_TOKENS, OUTPUT_TOKENS, COST):
            self.models[key.model or UNKNOWN][key.dimension] += observed.sums
        elif key.dimension == TOOL_CALLS and key.label:
            sums = self.tools[key.value if key.label == TOOL else ""]
            sums.scored += observed.sums.scored
            sums.failed += observed.sums.failed


class UsageFamilies:
    """The metrics of one scrape. Those of a label's value are split by neither model nor tool."""

    def __init__(self, of_labels: bool) -> None:
        prefix = "agent_monitor_label" if of_labels else "agent_monitor"
        labels = ["agent", "label", "value"] if of_labels else ["agent", "version"]
        self._is_split = not of_labels
        model, tool = (["model"], ["tool"]) if self._is_split else ([], [])

        def counter(name: str, text: str, *more: str) -> CounterMetricFamily:
            return CounterMetricFamily(f"{prefix}_{name}", text, labels=[*labels, *more])

        self._latency = HistogramMetricFamily(
            f"{prefix}_latency_seconds", "How long runs took.", labels=labels
        )
        self._tokens = counter("tokens", "The agent's tokens: input or output.", *model, "kind")
        self._cost = counter("cost", "What the priced tokens cost.", *model)
        self._unpriced = counter("unpriced", "Runs' uses of a model that lack a price.", *model)
        self._calls = counter("tool_calls", "Tool calls.", *tool)
        self._errors = counter("tool_errors", "Tool calls that gave an error.", *tool)

    def add(self, labels: list[str], usage: UsageSums) -> None:
        if any(usage.buckets):
            buckets = zip(_BOUND_LABELS, accumulate(usage.buckets), strict=True)
            self._latency.add_metric(labels, list(buckets), usage.seconds)
        for model, sums in usage.models.values.items():
            of_model = [*labels, model] if self._is_split else labels
            self._tokens.add_metric([*of_model, "input"], sums[INPUT_TOKENS].total)
            self._tokens.add_metric([*of_model, "output"], sums[OUTPUT_TOKENS].total)
            self._unpriced.add_metric(of_model, sums[COST].skipped)
            if sums[COST].scored:  # a cost of 0 would say that the model is free
                self._cost.add_metric(of_model, sums[COST].total)
        for tool, calls in usage.tools.values.items():
            of_tool = [*labels, tool] if self._is_split else labels
            self._calls.add_metric(of_tool, calls.scored)
            self._errors.add_metric(of_tool, calls.failed)

    def all(self) -> list[Metric]:
        return [self._latency, self._tokens, self._cost, self._unpriced, self._calls, self._errors]
