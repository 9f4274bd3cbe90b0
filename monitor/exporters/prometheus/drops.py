"""The drops that are firing, as of the watcher's latest check."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import NamedTuple

from prometheus_client import Gauge
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from monitor.capped import OTHER
from monitor.exporters.prometheus import REGISTRY

Labels = tuple[str, str]
"""An agent and a dimension."""
Incident = tuple[str, str]
"""An agent, and the number of one of its incidents."""

_FIGURES = {
    "baseline": "The mean score before a firing drop; for `usage:` dimensions, the typical amount.",
    "mean": "The same during the drop.",
    "sample_size": "The number of scores behind that mean.",
    "began_timestamp_seconds": "The estimated onset of a firing drop.",
}
_DETAILS = ("version", "model", "url")


class ShownDrop(NamedTuple):
    baseline: float
    mean: float
    sample_size: int
    began_timestamp_seconds: int
    version: str
    model: str
    url: str


class ShownPage(NamedTuple):
    """An incident's confirmed drops, told by the one whose causes are clearest."""

    dimension: str
    dimensions: str
    cause: str
    url: str


class ShownRise(NamedTuple):
    """An agent's confirmed rises in latency and tokens, likewise."""

    change: str
    description: str
    url: str


class DropMetrics(Collector):
    def __init__(self) -> None:
        self._shown: dict[Labels, ShownDrop | None] = {}
        self._pages: dict[Incident, ShownPage | None] = {}
        self._rises: dict[str, ShownRise] = {}
        self._delays: dict[str, float] = {}

    def show(
        self,
        firing: Mapping[Labels, ShownDrop],
        known: Iterable[Labels],
        max_agents: int,
        pages: Mapping[Incident, ShownPage],
        rises: Mapping[str, ShownRise],
        delays: Mapping[str, float],
    ) -> None:
        """Agents with a drop get their own label first; past the cap they fold into `other`."""
        entries = [*chain(firing.items(), ((labels, None) for labels in known))]
        named = set(islice(dict.fromkeys(agent for (agent, _), _ in entries), max_agents))
        shown: dict[Labels, ShownDrop | None] = {}
        for (agent, dimension), drop in entries:
            shown.setdefault((agent if agent in named else OTHER, dimension), drop)
        paged: dict[Incident, ShownPage | None] = {(agent, ""): None for agent, _ in shown}
        for (agent, number), page in pages.items():
            paged[agent if agent in named else OTHER, number] = page
        self._shown, self._pages = shown, paged
        self._rises = {agent if agent in named else OTHER: rise for agent, rise in rises.items()}
        self._delays = {
            agent if agent in named else OTHER: delays[agent]
            for agent in sorted(delays, key=delays.__getitem__)
        }

    def collect(self) -> Iterable[Metric]:
        name, by_series = "agent_monitor_score_drop", ["agent", "dimension"]
        firing_gauge = GaugeMetricFamily(name, "1 while a drop is firing.", labels=by_series)
        info = GaugeMetricFamily(
            f"{name}_info",
            "What a firing drop is concentrated in, and its page.",
            labels=[*by_series, *_DETAILS],
        )
        figures = {
            field: GaugeMetricFamily(f"{name}_{field}", text, labels=by_series)
            for field, text in _FIGURES.items()
        }
        for labels, drop in self._shown.items():
            firing_gauge.add_metric(labels, drop is not None)
            if drop is not None:
                info.add_metric([*labels, *(getattr(drop, field) for field in _DETAILS)], 1)
                for field, family in figures.items():
                    family.add_metric(labels, getattr(drop, field))
        return firing_gauge, info, *figures.values(), *self._by_agent()

    def _by_agent(self) -> Iterable[Metric]:
        name = "agent_monitor_confirmed_drop"
        confirmed = GaugeMetricFamily(
            name,
            "1 while an agent has a drop that is certain enough to page.",
            labels=["agent", "incident"],
        )
        info = GaugeMetricFamily(
            f"{name}_info",
            "The dimensions of a confirmed drop, its cause in words, and its page.",
            labels=["agent", "incident", *ShownPage._fields],
        )
        risen = GaugeMetricFamily(
            "agent_monitor_confirmed_rise",
            "1 while an agent has a rise in latency or tokens that is certain enough to page.",
            labels=["agent"],
        )
        rise_info = GaugeMetricFamily(
            "agent_monitor_confirmed_rise_info",
            "A confirmed rise in words, and its page.",
            labels=["agent", *ShownRise._fields],
        )
        delay = GaugeMetricFamily(
            "agent_monitor_score_delay_seconds",
            "The age of an agent's newest score by its timestamp, while scores are being stored.",
            labels=["agent"],
        )
        for incident, page in self._pages.items():
            confirmed.add_metric(incident, page is not None)
            if page is not None:
                info.add_metric([*incident, *page], 1)
        for agent in dict.fromkeys(agent for agent, _ in self._pages):
            risen.add_metric([agent], agent in self._rises)
        for agent, rise in self._rises.items():
            rise_info.add_metric([agent, *rise], 1)
        for agent, seconds in self._delays.items():
            delay.add_metric([agent], seconds)
        return confirmed, info, risen, rise_info, delay


DROPS = DropMetrics()
REGISTRY.register(DROPS)
LAST_CHECK = Gauge(
    "agent_monitor_drops_checked_timestamp_seconds",
    "When the scores were last checked for drops.",
    registry=REGISTRY,
)
