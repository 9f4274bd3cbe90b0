import pickle
from pathlib import Path

import pytest

from monitor.config.dimensions import DimensionConfig, SettingError, build_dimension
from scorers import Evaluator, Interaction, ToolCall

SCHEMA = {"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}}}


def configured(name, **settings):
    return build_dimension(name, DimensionConfig(**settings), Path(), {})


def scored(dimension, output="", **fields):
    result = Evaluator([dimension]).evaluate(Interaction(input="", output=output, **fields))
    return result.scores[dimension.name]


@pytest.mark.parametrize(
    ("kind", "value", "good", "bad", "reason"),
    [
        ("max_length", 3, "日本語", "four", "it has 4 characters"),
        ("min_length", "3", "abc", None, "it has 0 characters"),
        (
            "contains_section",
            "Summary",
            "## SUMMARY\nFine.",
            "Fine.",
            'lacks the section "Summary"',
        ),
        ("not_contains", "as an AI", "Hello.", "As an AI, no.", 'contains "as an AI"'),
        ("regex", r"#\d{4}\b", "Order #1182.", "Order #11.", "nothing matches"),
        ("json_valid", None, ' {"a": [1]}\n', '{"a": NaN}', "NaN is not"),
        ("json_valid", None, "9" * 5000, '{"a": "two\nlines"}', "control character"),
        ("json_valid", None, "[]", "```json\n[]\n```", "code fence"),
        ("json_valid", None, "[[]]", "[" * 100_000, "nested too deeply"),
        ("json_schema", SCHEMA, '{"id": 1}', '{"id": "1"}', "$.id fails type: integer"),
        ("json_schema", SCHEMA, '{"id": 1}', "{}", "'id' is a required"),
        ("json_schema", SCHEMA, '{"id": 1}', "id: 1", "it is not JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_rule(kind, value, good, bad, reason):
    dimension = configured("format", rules=[{"type": kind, "value": value}])
    dimension = pickle.loads(pickle.dumps(dimension))
    assert scored(dimension, good).score == 1
    assert scored(dimension, bad).score == 0
    assert reason in scored(dimension, bad).reasoning


def test_the_score_is_the_share_met_of_the_configs_and_the_interactions_rules():
    dimension = configured("format", rules=[{"type": "not_contains", "value": "todo"}])
    own = [
        {"type": "max_length", "value": 99},
        {"type": "json_valid"},
        {"type": "contains_section", "value": "Hi"},
    ]
    result = scored(dimension, "Hi.\nTODO: more", metadata={"format_rules": own})
    assert (result.score, result.passed, result.evidence) == (0.5, False, ["TODO: more"])


def test_format_is_skipped_without_rules():
    assert scored(configured("format"), "Hi.").outcome == "skipped"


@pytest.mark.parametrize(
    "rules",
    [[{"type": "regex", "value": "(a+)+$"}], [{"type": "max_length"}], ["json_valid"], "short"],
)
def test_unusable_rules_in_an_interaction_are_an_error(rules):
    result = scored(configured("format"), "Hi.", metadata={"format_rules": rules})
    assert result.outcome == "error"
    assert "format_rules" in result.reasoning


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("format", {"rules": [{"type": "json_valid", "vaule": 1}]}, "unknown key"),
        ("format", {"rules": [{"type": "shorter"}]}, "max_length"),
        ("format", {"rules": [{"type": "max_length", "value": -1}]}, "whole number"),
        ("format", {"rules": [{"type": "regex", "value": "("}]}, "not a regular expression"),
        ("format", {"rules": [{"type": "json_schema", "value": {"type": 1}}]}, "not a JSON Schema"),
        ("budget", {}, "at least one"),
        ("budget", {"max_steps": -1}, "0 or more"),
    ],
)
def test_bad_settings_are_refused(name, settings, message):
    with pytest.raises(SettingError, match=message):
        configured(name, **settings)


def test_a_budget_scores_its_worst_overrun():
    budget = configured("budget", max_latency_seconds=2, max_tokens=1000, max_steps=1)
    within = scored(budget, latency_seconds=2, input_tokens=900, output_tokens=100)
    over = scored(budget, input_tokens=1200, output_tokens=50, tool_calls=[ToolCall("a")] * 2)
    assert (within.score, within.passed) == (1, True)
    assert (over.score, over.passed) == (0.5, False)
    assert over.reasoning == "tokens: 1,250, over 1,000; steps: 2, over 1; seconds: not recorded"


def test_a_budget_is_skipped_when_nothing_that_it_limits_was_recorded():
    assert scored(configured("budget", max_tokens=10)).outcome == "skipped"
