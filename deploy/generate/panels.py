"""The kinds of panel on the dashboard, made with Grafana's SDK."""

from string import ascii_uppercase

from grafana_foundation_sdk.builders import (
    bargauge,
    common,
    dashboard,
    heatmap,
    prometheus,
    stat,
    table,
    timeseries,
)
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as models
from grafana_foundation_sdk.models.heatmap import HeatmapColorMode
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

SOURCE = options.DataSourceRef(type_val="prometheus", uid="${ds}")


def link(title, path):
    """To a page of the monitor."""
    return dashboard.DashboardLink(title).url("${monitor:raw}" + path).target_blank(True)


def trend(title, unit, queries, width=8, exemplars=False):
    """`queries` maps legends to expressions."""
    legend = common.VizLegendOptions().show_legend(True)
    targets = [
        _query(expr).legend_format(name).range().exemplar(exemplars)
        for name, expr in queries.items()
    ]
    return _panel(timeseries, title, targets, width).unit(unit).min(0).legend(legend)


def figures(title, legend, expr, width, height=5):
    target = _query(expr).legend_format(legend).instant()
    panel = _panel(stat, title, [target], width, height).reduce_options(_last_value())
    panel.graph_mode(options.BigValueGraphMode.NONE)
    return panel.text_mode(options.BigValueTextMode.VALUE_AND_NAME)


def bars(title, legend, expr, width):
    panel = _panel(bargauge, title, [_query(expr).legend_format(legend).instant()], width)
    panel.orientation(options.VizOrientation.HORIZONTAL).reduce_options(_last_value())
    return panel.min(0).decimals(0).thresholds(colours("blue"))


def distribution(title, expr, width):
    target = _query(expr).legend_format("{{le}}").range().format(PromQueryFormat.HEATMAP)
    colour = heatmap.HeatmapColorOptions().mode(HeatmapColorMode.SCHEME).scheme("Blues")
    colour.exponent(0.5).steps(64)
    return _panel(heatmap, title, [target], width).calculate(False).color(colour).interval("1m")


def columns(title, queries, width):
    """A table with a column for each query, and a row for each set of labels."""
    names = {f"Value #{ref}": name for ref, name in zip(ascii_uppercase, queries, strict=False)}
    arranged = {"excludeByName": {"Time": True}, "renameByName": names}
    panel = _table(title, queries.values(), width, height=6)
    return panel.transformations([_step("merge"), _step("organize", **arranged)])


def matrix(title, expr, row, column, width):
    layout = _step("groupingToMatrix", rowField=row, columnField=column, valueField="Value")
    return _table(title, [expr], width, height=8).transformations([layout]).decimals(3)


def styled(panel, column, **properties):
    values = [models.DynamicConfigValue(name, value) for name, value in properties.items()]
    return panel.override_by_name(column, values)


def colours(lowest, *steps):
    """Each step is a value and the colour from there up."""
    limits = [models.Threshold(value, colour) for value, colour in [(None, lowest), *steps]]
    return dashboard.ThresholdsConfig().mode(models.ThresholdsMode.ABSOLUTE).steps(limits)


def _table(title, expressions, width, height):
    targets = [_query(expr).instant().format(PromQueryFormat.TABLE) for expr in expressions]
    return _panel(table, title, targets, width, height)


def _step(kind, **settings):
    return models.DataTransformerConfig(id_val=kind, options=settings)


def _last_value():
    return common.ReduceDataOptions().calcs(["lastNotNull"])


def _query(expr):
    return prometheus.Dataquery().datasource(SOURCE).expr(expr)


def _panel(kind, title, targets, width, height=8):
    named = [target.ref_id(ref) for ref, target in zip(ascii_uppercase, targets, strict=False)]
    return kind.Panel().title(title).datasource(SOURCE).targets(named).span(width).height(height)
