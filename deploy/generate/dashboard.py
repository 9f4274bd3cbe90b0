"""What the dashboard shows."""

from itertools import count

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import dashboard as models

from deploy.generate.panels import (
    SOURCE,
    bars,
    colours,
    columns,
    distribution,
    figures,
    link,
    matrix,
    styled,
    trend,
)

UID = "agent-monitor"
DROPS_PANEL = 1

AGENT = '{agent=~"$agent"}'
CHOSEN = '{agent=~"$agent", dimension=~"$dimension"}'
SERIES = "{{agent}} {{dimension}}"


def _rate(metric, by="", window="$__rate_interval", function="rate"):
    grouping = f" by ({by}) " if by else ""
    return f"sum{grouping}({function}(agent_monitor_{metric}[{window}]))"


def _total(metric, by=""):
    return _rate(metric, by, "$__range", "increase")


def _mean(by, window):
    total, scores = (_rate(f"score_{part}{CHOSEN}", by, window) for part in ("sum", "count"))
    return f"{total} / ({scores} > 0)"


def _share(outcome, among):
    def evaluations(outcomes):
        chosen = f'{CHOSEN[:-1]}, outcome=~"{outcomes}"}}'
        return _rate(f"evaluations_total{chosen}", "agent, dimension", "$window")

    return f"{evaluations(outcome)} / ({evaluations(among)} > 0)"


def _of_drop(figure):
    info = f"max by (agent, dimension, version, model, url) (agent_monitor_score_drop_info{CHOSEN})"
    value = f"max by (agent, dimension) (agent_monitor_score_drop_{figure})"
    return f"{info} * on (agent, dimension) group_left {value}"


def _scope():
    """The query that leads from a series to its own agent and dimension."""
    return "&".join(f"{n}=${{__field.labels.{n}:percentencode}}" for n in ("agent", "dimension"))


def _failures_link():
    return [link("Failing interactions", f"/interactions?{_scope()}&outcome=failed")]


def _now():
    figures_of_drops = {
        "baseline": _of_drop("baseline"),
        "mean": _of_drop("mean"),
        "scores": _of_drop("sample_size"),
        "began": _of_drop("began_timestamp_seconds") + " * 1000",
    }
    drops = columns("Firing alerts", figures_of_drops, width=24).no_value("-")
    confirmed = (
        f"max by (agent, cause, dimensions, url) (agent_monitor_confirmed_drop_info{AGENT})"
        f" or max by (agent, change, description, url) (agent_monitor_confirmed_rise_info{AGENT})"
    )
    pages = columns("Paging: AgentGotWorse and AgentUsageRose", {"firing": confirmed}, width=24)
    styled(drops, "began", unit="dateTimeAsIso")
    for table in (pages, drops):
        styled(table, "url", links=[{"title": "The alert's page", "url": "${__value.raw:raw}"}])
    glance = figures("Mean score, last $window", SERIES, _mean("agent, dimension", "$window"), 24)
    glance.decimals(2).thresholds(colours("red", (0.7, "orange"), (0.9, "green")))
    return [pages, drops, glance.data_links(_failures_link())]


def _quality():
    def shares(title, expr, unit="percentunit"):
        return trend(title, unit, {SERIES: expr}, width=12).data_links(_failures_link())

    buckets = _rate(f"score_bucket{CHOSEN}", "le", "$window")
    lowest = {"lowest tenth": f"histogram_quantile(0.1, {buckets})"}
    return [
        shares("Mean score", _mean("agent, dimension", "$window"), "none").max(1),
        shares("Share that failed", _share("failed", "passed|failed")),
        shares("Share skipped or not scored", _share("skipped|error", ".+")),
        trend("Low scores, with example traces", "none", lowest, 12, exemplars=True).max(1),
        distribution("Distribution of scores", _rate(f"score_bucket{CHOSEN}", "le"), width=24),
    ]


def _versions():
    means = _mean("agent, version, dimension", "$__range")
    named = f'label_join({means}, "release", " ", "agent", "version")'
    overall = 'score_count{agent=~"$agent", dimension="overall"}'
    traffic = {"{{agent}} {{version}}": _rate(overall, "agent, version")}
    return [
        matrix("Mean score by version", named, row="dimension", column="release", width=12),
        trend("Interactions by version", "ops", traffic, width=12),
    ]


def _per_run(total, by, runs='score_count{agent=~"$agent", dimension="overall"}'):
    return f"{_rate(total, by, '$window')} / ({_rate(runs, by, '$window')} > 0)"


def _latency(quantile, by, metric=f"latency_seconds_bucket{AGENT}"):
    return f"histogram_quantile({quantile}, {_rate(metric, f'{by}, le', '$window')})"


def _usage():
    by, legend = "agent, version", "{{agent}} {{version}}"
    seconds = {f"{legend} p{share}": _latency(share / 100, by) for share in (50, 95)}
    unpriced = f"{_total(f'unpriced_total{AGENT}', 'model')} > 0"
    by_tool, tool = f"{by}, tool", f"{legend} {{{{tool}}}}"
    errors = _per_run(f"tool_errors_total{AGENT}", by_tool, f"tool_calls_total{AGENT}")
    return [
        trend("Latency", "s", seconds, width=12),
        trend("Tokens per run", "short", {legend: _per_run(f"tokens_total{AGENT}", by)}, 12),
        trend(
            "Cost per run, of priced models",
            "none",
            {legend: _per_run(f"cost_total{AGENT}", by)},
            width=12,
        ).no_value("No model in use is under `prices`"),
        bars("Runs of unpriced models", "{{model}}", unpriced, width=12).no_value("None"),
        trend("Tool calls", "ops", {tool: _rate(f"tool_calls_total{AGENT}", by_tool)}, width=12),
        trend("Share of calls that gave an error", "percentunit", {tool: errors}, width=12),
    ]


def _labels():
    by, legend = "agent, label, value", "{{agent}} {{label}} {{value}}"
    overall = '{agent=~"$agent", dimension="overall"}'
    runs, calls = f"label_score_count{overall}", f"label_tool_calls_total{AGENT}"
    queries = (
        ("Overall", "none", _per_run(f"label_score_sum{overall}", by, runs)),
        ("Interactions", "ops", _rate(runs, by)),
        ("Tool errors", "percentunit", _per_run(f"label_tool_errors_total{AGENT}", by, calls)),
        ("Latency, p95,", "s", _latency(0.95, by, f"label_latency_seconds_bucket{AGENT}")),
        ("Tokens per run", "short", _per_run(f"label_tokens_total{AGENT}", by, runs)),
        ("Priced cost per run", "none", _per_run(f"label_cost_total{AGENT}", by, runs)),
    )
    return [
        trend(f"{title} by label", unit, {legend: expr}).no_value("See `metrics.labels`")
        for title, unit, expr in queries
    ]


def _cases():
    cases, queue = f"cases_total{CHOSEN}", [link("Review the cases", f"/causes?{_scope()}")]
    hourly = {SERIES: _rate(cases, "agent, dimension", "1h", "increase")}
    return [
        bars("New cases", SERIES, _total(cases, "agent, dimension"), width=12).data_links(queue),
        trend("New cases in the hour before", "none", hourly, width=12).data_links(queue),
    ]


def _judge():
    def gauge(title, unit, legend, name, by=""):
        return trend(title, unit, {legend: f"max by ({by}) (agent_monitor_judge_{name})"})

    spend = figures("Spend", "at judge.prices", _total("judge_cost_total"), width=4, height=8)
    tokens = figures("Tokens", "{{kind}}", _total("judge_tokens_total", "kind"), 4, height=8)
    calls = {"{{lane}} {{outcome}}": _rate("judge_calls_total", "lane, outcome")}
    seconds = {"p95": f"histogram_quantile(0.95, {_rate('judge_call_seconds_bucket', 'le')})"}
    return [
        spend.decimals(2).thresholds(colours("blue")),
        tokens.unit("short").thresholds(colours("blue")),
        trend("Calls", "ops", calls),
        trend("Time per call", "s", seconds),
        gauge("Waiting", "none", "{{lane}}", "backlog", by="lane"),
        gauge("Share of interactions judged", "percentunit", "uniform lane", "uniform_rate"),
        gauge("Paused", "none", "{{reason}}", "paused", by="reason"),
    ]


def _pipeline():
    scored = {"{{agent}}": _rate(f"interactions_scored_total{AGENT}", "agent")}
    requests = {"{{outcome}}": _rate("ingest_requests_total", "outcome")}
    ours = " and on (job, instance) agent_monitor_ready"
    lags = {
        "{{instance}}": "agent_monitor_inbox_lag_seconds",
        "{{instance}}, large runs": "agent_monitor_large_run_lag_seconds",
    }
    waiting = {
        "open traces": "sum(agent_monitor_open_traces)",
        "Kafka records": "sum(agent_monitor_kafka_lag_records) or vector(0)",
    }
    return [
        trend("Scored", "ops", scored),
        trend("Not scored", "ops", {"{{reason}}": _rate("not_scored_total", "reason")}),
        trend("Ingest requests", "reqps", requests),
        trend("Inbox lag", "s", lags, width=6),
        trend("Waiting to be scored", "short", waiting, width=6),
        trend(
            "CPU",
            "percentunit",
            {"{{instance}}": f"rate(process_cpu_seconds_total[$__rate_interval]){ours}"},
            width=6,
        ),
        trend("Memory", "bytes", {"{{instance}}": f"process_resident_memory_bytes{ours}"}, width=6),
    ]


def _variables():
    def values_of(label):
        variable = dashboard.QueryVariable(label).datasource(SOURCE)
        variable.query(f"label_values(agent_monitor_score_count, {label})")
        variable.refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
        everything = models.VariableOption(text="All", value="$__all")
        return variable.multi(True).include_all(True).all_value(".*").current(everything)

    window = dashboard.CustomVariable("window").label("smoothing").values("5m,15m,1h,6h")
    pages = "http://localhost:4318"
    monitor = dashboard.TextBoxVariable("monitor").label("monitor's address").default_value(pages)
    return [
        dashboard.DatasourceVariable("ds").label("data source").type("prometheus"),
        values_of("agent"),
        values_of("dimension"),
        window.current(models.VariableOption(text="15m", value="15m")),
        monitor.current(models.VariableOption(text=pages, value=pages)),
    ]


def as_json() -> str:
    board = dashboard.Dashboard("Agent monitor").uid(UID).tags(["agent-monitor"]).refresh("30s")
    board.time("now-6h", "now").variables(_variables())
    board.tooltip(models.DashboardCursorSync.CROSSHAIR)
    for title, path in (("Interactions", "/interactions"), ("Cases", "/cases")):
        board.link(link(title, path).type(models.DashboardLinkType.LINK))
    rows = {
        "Now": _now(),
        "Quality": _quality(),
        "Version against version": _versions(),
        "Latency, tokens, cost and tools": _usage(),
        "By label": _labels(),
        "Harvested cases": _cases(),
        "Judge": _judge(),
        "Pipeline": _pipeline(),
    }
    ids = count(DROPS_PANEL)
    for number, (title, panels) in enumerate(rows.items(), start=100):
        board.with_row(dashboard.Row(title).id(number))
        for panel in panels:
            board.with_panel(panel.id(next(ids)))
    return JSONEncoder(sort_keys=True, indent=1).encode(board.build()) + "\n"
