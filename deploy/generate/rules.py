"""The alert rules. Each expression returns only the series that should fire."""

from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    expr: str
    summary: str
    wait: str
    severity: str = "warning"
    lookups: dict[str, str] = {}
    """Annotations whose templates run queries, which only Prometheus can do."""


def _increase(metric: str, window: str, by: str = "", offset: str = "") -> str:
    grouping = f" by ({by}) " if by else ""
    return f"sum{grouping}(increase(agent_monitor_{metric}[{window}]{offset}))"


def _evaluations(window: str, outcomes: str = "", offset: str = "") -> str:
    only = f'{{outcome=~"{outcomes}"}}' if outcomes else ""
    return _increase(f"evaluations_total{only}", window, "agent, dimension", offset)


def _scored_share(window: str, offset: str = "") -> str:
    scored = _evaluations(window, "passed|failed", offset)
    return f"({scored} / {_evaluations(window, 'passed|failed|skipped', offset)})"


def _growing(metric: str, least: int) -> str:
    return f"({metric}) > {least} and deriv(({metric})[10m:1m]) > 0"


def _looked_up(suffix: str, text: str) -> str:
    """A template that shows `text` for this alert's series of a gauge, in any replica."""
    series = f"agent_monitor_score_drop_{suffix}{{agent=%[1]q,dimension=%[2]q}}"
    query = f"{series} or last_over_time({series}[2m])"
    lookup = f'printf "{query}" $labels.agent $labels.dimension | query'
    return f"{{{{ with {lookup} }}}}{{{{ with first . }}}}{text}{{{{ end }}}}{{{{ end }}}}"


def _about_page(text: str, kind: str = "drop") -> str:
    """A template that shows `text` for this agent's confirmed drop or rise, in any replica."""
    series = f"agent_monitor_confirmed_{kind}_info{{agent=%[1]q,incident=%[2]q}}"
    query = f"{series} or last_over_time({series}[2m])"
    lookup = f'printf "{query}" $labels.agent $labels.incident | query'
    return f"{{{{ with {lookup} }}}}{{{{ with first . }}}}{text}{{{{ end }}}}{{{{ end }}}}"


def _page_figure(suffix: str, text: str) -> str:
    """For use inside `_about_page`: a figure of the drop that leads the page."""
    return _looked_up(suffix, text).replace("$labels.dimension", ".Labels.dimension")


_WHO = "{{ $labels.agent }}"
_WHAT = "{{ $labels.dimension }}"
_USUAL_SHARE = _scored_share("1d", " offset 30m")
_SCORES = _increase("score_count", "1h", "agent, dimension")
_FAILED_CALLS = _increase('judge_calls_total{outcome!="ok"}', "15m")
_UNREADABLE = _increase(
    'not_scored_total{reason=~"no_content|incomplete|malformed|too_large"}', "15m", "reason"
)
_IF_USAGE = '{{ if match "^usage:" $labels.dimension }}'
_DROP_DESCRIPTION = (
    _looked_up(
        "baseline",
        f"{_IF_USAGE}A typical run rose{{{{ else }}}}The mean fell{{{{ end }}}}"
        ' from {{ printf "%.3f" .Value }}',
    )
    + _looked_up("mean", ' to {{ printf "%.3f" .Value }}')
    + _looked_up("sample_size", ' over {{ printf "%.0f" .Value }} scores')
    + _looked_up("began_timestamp_seconds", ", since {{ humanizeTimestamp .Value }}.")
    + _looked_up(
        "info",
        "{{ with .Labels.version }} Mostly in version {{ . }}.{{ end }}"
        "{{ with .Labels.model }} Mostly with model {{ . }}.{{ end }}",
    )
)

_PAGE_DESCRIPTION = _about_page(
    "{{ with .Labels.cause }}{{ . }}. {{ end }}The mean {{ .Labels.dimension }}"
    + _page_figure("baseline", ' fell from {{ printf "%.3f" .Value }}')
    + _page_figure("mean", ' to {{ printf "%.3f" .Value }}')
    + _page_figure("began_timestamp_seconds", ", since {{ humanizeTimestamp .Value }}")
    + ". Dropping: {{ .Labels.dimensions }}."
)

RULES = [
    Rule(
        "AgentGotWorse",
        "max by (agent, incident) (max_over_time(agent_monitor_confirmed_drop[2m])) == 1",
        f"{_WHO} is scoring lower",
        wait="0s",
        severity="critical",
        lookups={
            "description": _PAGE_DESCRIPTION,
            "url": _about_page("{{ .Labels.url }}"),
            "runbook_url": _about_page("{{ .Labels.url }}#runbook"),
        },
    ),
    Rule(
        "AgentUsageRose",
        # Apart from AgentGotWorse, or a lasting rise would hide the page of a later drop.
        "max by (agent) (max_over_time(agent_monitor_confirmed_rise[2m])) == 1",
        f"{_WHO} is slower or uses more tokens",
        wait="0s",
        severity="critical",
        lookups={
            "summary": _WHO + _about_page(" {{ .Labels.change }}", "rise"),
            "description": _about_page("{{ .Labels.description }}", "rise"),
            "url": _about_page("{{ .Labels.url }}", "rise"),
            "runbook_url": _about_page("{{ .Labels.url }}#runbook", "rise"),
        },
    ),
    Rule(
        "AgentScoreDrop",
        # Over a minute, so that a restart of the monitor does not resolve it.
        "max by (agent, dimension) (max_over_time(agent_monitor_score_drop[1m])) == 1",
        f"{_WHAT} {_IF_USAGE}rose{{{{ else }}}}dropped{{{{ end }}}} for {_WHO}",
        wait="0s",
        severity="info",
        lookups={"description": _DROP_DESCRIPTION, "url": _looked_up("info", "{{ .Labels.url }}")},
    ),
    Rule(
        "AgentScoreUnderFloor",
        f"{_increase('score_sum', '1h', 'agent, dimension')} / ({_SCORES} >= 30)"
        # A pass mark of 1 would make a single failure an alert.
        " < on (dimension) group_left clamp_max(max by (dimension) (agent_monitor_threshold), 0.8)",
        f"The mean {_WHAT} of {_WHO} is under its floor",
        wait="15m",
    ),
    Rule(
        "AgentTrafficStopped",
        f"{_increase('interactions_scored_total', '6h', 'agent', ' offset 30m')} >= 300"
        f" unless {_increase('interactions_scored_total', '30m', 'agent')} > 0",
        f"Nothing from {_WHO} was scored for half an hour",
        wait="5m",
    ),
    Rule(
        "AgentScoresLate",
        "min by (agent) (min_over_time(agent_monitor_score_delay_seconds[10m])) > 1800",
        f"The newest scores of {_WHO} are dated over half an hour ago",
        wait="15m",
    ),
    Rule(
        "AgentDimensionSkipped",
        f"{_scored_share('30m')} < {_USUAL_SHARE} / 2"
        f" and {_USUAL_SHARE} * {_evaluations('30m')} >= 20",
        f"{_WHAT} is skipped far more than usual for {_WHO}",
        wait="5m",
    ),
    Rule(
        "AgentMonitorScorerErrors",
        f"({_evaluations('15m', 'error')} >= 5) / {_evaluations('15m')} > 0.1",
        f"{_WHAT} cannot be scored for {_WHO}",
        wait="5m",
    ),
    Rule(
        "AgentMonitorJudgeErrors",
        f"({_FAILED_CALLS} >= 5) / {_increase('judge_calls_total', '15m')} > 0.25",
        "Over a quarter of the calls to the judge fail",
        wait="5m",
    ),
    Rule(
        "AgentMonitorJudgeRefused",
        'max by (reason) (max_over_time(agent_monitor_judge_paused{reason!~"budget_.*"}[2m])) > 0',
        "The judge's provider refuses calls: {{ $labels.reason }}",
        wait="5m",
    ),
    Rule(
        "AgentMonitorJudgeBudgetExhausted",
        'max by (reason) (avg_over_time(agent_monitor_judge_paused{reason=~"budget_.*"}[10m]))'
        " > 0.5",
        "The judge has used up its budget: {{ $labels.reason }}",
        wait="15m",
    ),
    Rule(
        "AgentMonitorJudgeBacklog",
        _growing("max by (lane) (agent_monitor_judge_backlog)", 200),
        "The judge's {{ $labels.lane }} queue keeps growing",
        wait="15m",
    ),
    Rule(
        "AgentMonitorInboxBacklog",
        "agent_monitor_inbox_lag_seconds > 120 or agent_monitor_large_run_lag_seconds > 120"
        " or agent_monitor_inbox_backlog_bytes / agent_monitor_inbox_capacity_bytes > 0.5",
        "Scoring on {{ $labels.instance }} is falling behind its senders",
        wait="5m",
    ),
    Rule(
        "AgentMonitorSlowScorer",
        "agent_monitor_agent_queue_lag_seconds > 120",
        "The scorers of {{ $labels.agent }} are falling behind its traffic",
        wait="5m",
    ),
    Rule(
        "AgentMonitorDeadLetters",
        "agent_monitor_dead_letters > 0",
        "An internal error on {{ $labels.instance }} kept data from being stored",
        wait="5m",
    ),
    Rule(
        "AgentMonitorStoreFull",
        f"{_increase('retention_dropped_total', '1d', 'kind')} > 0",
        "The store is at its size limit, and {{ $labels.kind }} go early",
        wait="5m",
    ),
    Rule(
        "AgentMonitorKafkaBacklog",
        _growing("sum by (topic) (agent_monitor_kafka_lag_records)", 1000),
        "The lag on {{ $labels.topic }} keeps growing",
        wait="15m",
    ),
    Rule(
        "AgentMonitorSplitTraces",
        f"{_increase('split_traces_total', '30m')} > 0",
        "Traces are split between replicas and not scored: set partition_traces_by_id and "
        "partition_logs_by_trace_id in the Collector's Kafka exporter",
        wait="5m",
    ),
    Rule(
        "AgentMonitorUnreadableTraffic",
        f"({_UNREADABLE} >= 20)"
        f" > scalar({_increase('interactions_scored_total', '15m')} or vector(0)) / 4",
        "Much of the traffic cannot be scored: {{ $labels.reason }}",
        wait="15m",
    ),
    Rule(
        "AgentMonitorDown",
        "agent_monitor_ready == 0"
        " or (up == 0 and last_over_time(agent_monitor_ready[1d]))"
        " or time() - agent_monitor_drops_checked_timestamp_seconds > 300"
        " or absent(last_over_time(agent_monitor_ready[10m]))",
        "The monitor is down, not ready or not checking for drops",
        wait="5m",
        severity="critical",
    ),
]


def for_prometheus() -> dict:
    rules = [
        {"alert": rule.name, "expr": rule.expr, **_shared(rule, rule.lookups)} for rule in RULES
    ]
    return {"groups": [{"name": "agent-monitor", "rules": rules}]}


def for_grafana(dashboard_uid: str, panel_id: int) -> dict:
    """Each rule links to the given panel."""
    rules = [
        {
            "uid": rule.name,
            "title": rule.name,
            "condition": "firing",
            "data": [
                _step("query", "prometheus", expr=rule.expr, instant=True, range=False),
                # Whatever the query returns fires, a value of 0 included.
                _step("firing", "__expr__", type="math", expression="is_number($query)"),
            ],
            "noDataState": "OK",
            "execErrState": "Error",
            "dashboardUid": dashboard_uid,
            "panelId": panel_id,
            # Messages build their links from these annotations, and not from the two fields.
            **_shared(rule, {"__dashboardUid__": dashboard_uid, "__panelId__": str(panel_id)}),
        }
        for rule in RULES
    ]
    group = {"orgId": 1, "name": "agent-monitor", "folder": "Agent monitor", "interval": "30s"}
    return {"apiVersion": 1, "groups": [{**group, "rules": rules}]}


def _shared(rule: Rule, annotations: dict[str, str]) -> dict:
    runbook = f"docs/runbook.md#{rule.name.lower()}"
    return {
        "for": rule.wait,
        "labels": {"severity": rule.severity},
        "annotations": {"summary": rule.summary, **annotations, "runbook": runbook},
    }


def _step(name: str, source: str, **model: object) -> dict:
    return {
        "refId": name,
        "datasourceUid": source,
        "relativeTimeRange": {"from": 600, "to": 0},
        "model": {"refId": name, "datasource": {"type": source, "uid": source}, **model},
    }
