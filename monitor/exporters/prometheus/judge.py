"""The judge's calls, cost and queue."""

from typing import get_args

from prometheus_client import Counter, Gauge, Histogram

from monitor.exporters.prometheus import REGISTRY
from scorers.endpoint import PERMANENT, ErrorKind

LANES = ("uniform", "suspect")
PAUSE_REASONS = ("budget_calls", "budget_spend", *PERMANENT)

CALLS = Counter(
    "agent_monitor_judge_calls",
    "Calls to the judge, by outcome: ok, or the kind of error.",
    ["lane", "outcome"],
    registry=REGISTRY,
)
TOKENS = Counter(
    "agent_monitor_judge_tokens", "Tokens, as the judge reports them.", ["kind"], registry=REGISTRY
)
COST = Counter("agent_monitor_judge_cost", "Spending, at judge.prices.", registry=REGISTRY)
CALL_SECONDS = Histogram(
    "agent_monitor_judge_call_seconds",
    "How long a call to the judge takes.",
    buckets=(0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120),
    registry=REGISTRY,
)
BACKLOG = Gauge(
    "agent_monitor_judge_backlog",
    "Interactions that wait for the judge, over all replicas, and that the budget allows now.",
    ["lane"],
    registry=REGISTRY,
)
HELD_BACK = Gauge(
    "agent_monitor_judge_held_back",
    "Interactions that wait for room in the budget, over all replicas.",
    ["lane"],
    registry=REGISTRY,
)
UNIFORM_RATE = Gauge(
    "agent_monitor_judge_uniform_rate",
    "The share of interactions that is judged: judge.rate, or less to fit the budget.",
    registry=REGISTRY,
)
PAUSED = Gauge(
    "agent_monitor_judge_paused",
    "1 while no calls are made, by reason.",
    ["reason"],
    registry=REGISTRY,
)
DROPPED = Counter(
    "agent_monitor_judge_dropped",
    "Interactions that left the queue unjudged: budget, expired, backlog_full or text_gone.",
    ["reason"],
    registry=REGISTRY,
)

# rate() misses the step from absent to 1.
for _lane in LANES:
    BACKLOG.labels(_lane)
    HELD_BACK.labels(_lane)
    for _outcome in ("ok", *get_args(ErrorKind)):
        CALLS.labels(_lane, _outcome)
for _kind in ("input", "output"):
    TOKENS.labels(_kind)
for _reason in PAUSE_REASONS:
    PAUSED.labels(_reason)
for _reason in ("budget", "expired", "backlog_full", "text_gone"):
    DROPPED.labels(_reason)
