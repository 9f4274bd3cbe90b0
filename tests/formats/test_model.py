"""Labels, endings and tool kinds, from records and from traces."""

import json

import pytest

from monitor.config import load_config
from monitor.formats.interaction import apply_config
from monitor.formats.records import read_records
from scorers import Evaluator, Interaction, Message, ToolCall
from scorers.actions import kind_of
from tests.traces.build import agent, asks, chat, exchange, read, said, span, tool

BASE = {"input": "Open?", "output": "Yes."}


def configured(interaction, **settings):
    apply_config(interaction, load_config(None, settings))
    return interaction


def record(fields, **settings):
    [run] = read_records(json.dumps(fields).encode(), load_config().records)
    return configured(run.interaction, **settings)


def test_labels_are_the_short_scalars_of_labels_and_metadata():
    metadata = {"plan": "free", "beta": True, "seats": 3, "deep": {"a": 1}, "long": "x" * 65}
    run = record(BASE | {"labels": {"tenant": "globex", "plan": "pro"}, "metadata": metadata})
    assert run.labels == {"tenant": "globex", "plan": "pro", "beta": "true", "seats": "3"}


@pytest.mark.parametrize(
    "key",
    "user.id userId USER_ID username customer customer_name enduser.id email contactEmail "
    "phone_number client.address ip first_name created_by birthday name".split(),
)
def test_a_key_that_identifies_a_person_is_a_label_only_if_listed(key):
    fields = BASE | {"metadata": {key: "a17"}}
    assert record(fields).labels == {}
    assert record(fields, labels=[key]).labels == {key: "a17"}


@pytest.mark.parametrize(
    "key",
    "tenant_id user.tier customer_segment deployment.environment.name region k8s.pod.name".split(),
)
def test_other_keys_are_labels(key):
    assert record(BASE | {"metadata": {key: "a17"}}).labels == {key: "a17"}


@pytest.mark.parametrize("key", ["last_message", "userQuery", "api_key", "password"])
def test_content_and_credentials_are_never_labels(key):
    assert record(BASE | {"labels": {key: "a17"}}, labels=[key]).labels == {}


def test_labels_are_capped_and_never_repeat_the_conversation():
    labels = {"echo": "Open?"} | {f"n{number}": "x" for number in range(100)}
    kept = record(BASE | {"labels": labels}, labels=["n99"]).labels
    assert (len(kept), "n99" in kept, "echo" in kept) == (32, True, False)


def test_a_traces_labels_come_from_its_root_and_resource():
    attributes = exchange("invoke_agent", "Open?", "Yes.") | {
        "tenant": "globex",
        "user.id": "u-1",
        "input.value": "Hi",
        "gen_ai.usage.input_tokens": 5,
        "langfuse.trace.metadata.plan": "pro",
        "metadata": {"region": "eu", "langgraph_step": 1},
    }
    run = configured(read(span(1, None, attributes), span(2, 1, {"inner": "no"})))
    assert run.labels == {"tenant": "globex", "plan": "pro", "region": "eu"}


TRANSFER = [{"name": "transfer_to_human_agents", "result": "done"}]


@pytest.mark.parametrize(
    ("fields", "ending"),
    [
        ({}, "answered"),
        ({"output": " "}, "failed"),
        ({"error": "boom"}, "failed"),
        ({"ending": "Paused", "output": None}, "paused"),
        ({"output": None, "tool_calls": TRANSFER}, "handoff"),
        ({"output": "One moment.", "tool_calls": TRANSFER}, "handoff"),
        ({"output": None, "tool_calls": [TRANSFER[0] | {"error": "closed"}]}, "failed"),
        ({"output": None, "tool_calls": [{"name": "transfer_money", "result": "ok"}]}, "failed"),
        ({"tool_calls": [{"name": "transfer_to_billing_agent", "result": "ok"}]}, "answered"),
        ({"finish_reason": "length"}, "truncated"),
        (
            {"output": {"role": "assistant", "content": "Ye", "stop_reason": "max_tokens"}},
            "truncated",
        ),
        (
            {"output": {"role": "assistant", "content": "Yes", "stop_reason": "end_turn"}},
            "answered",
        ),
    ],
)
def test_a_records_ending(fields, ending):
    run = record(BASE | fields)
    assert run.ending == ending
    assert (Evaluator().evaluate(run).scores["answered"].passed is False) == (ending == "failed")


def test_a_traces_ending():
    cut = exchange("chat", "Open?", "Ye") | {"gen_ai.response.finish_reasons": ["length"]}
    assert read(span(1, None, cut)).ending == "truncated"
    assert read(chat(1, None, "Open?", error="503")).ending == "failed"
    asking = chat(2, 1, "Help!", asks("escalate_to_human"))
    handed = read(agent(1, None, "Help!"), asking, tool(3, 1, "escalate_to_human", start=1))
    assert (handed.ending, handed.output) == ("handoff", None)
    asking = chat(2, 1, "Pay it.", asks("pay"))
    waiting = tool(3, 1, "pay", start=1, error="GraphInterrupt(approve?)")
    assert read(agent(1, None, "Pay it."), asking, waiting).ending == "paused"


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (
            "read",
            "get_order getRefund crm.search_customers refund_status book_search mcp__fs__ListFiles",
        ),
        ("write", "refund_order calendar.delete_event update_status sendEmail get_or_create_user"),
        ("write", "check_in cancel_policy"),
        (None, "bash weather run_sql select_seat"),
    ],
)
def test_the_verb_in_a_name_gives_the_kind(kind, names):
    assert {name: kind_of(name) for name in names.split()} == dict.fromkeys(names.split(), kind)


def test_the_config_comes_before_annotations_and_those_before_the_verb():
    definitions = [
        {
            "name": "get_token",
            "annotations": {"readOnlyHint": False},
            "inputSchema": {"type": "object"},
        },
        {"name": "never_called", "annotations": {"readOnlyHint": True}},
    ]
    prompt = [said("user", "Open?"), said("assistant", asks("get_token"))]
    traced = read(
        span(1, None, exchange("chat", prompt, "Yes.") | {"gen_ai.tool.definitions": definitions})
    )
    for run in (traced, record(BASE | {"tools": definitions, "tool_calls": ["get_token"]})):
        assert [(each.name, each.parameters) for each in run.tools] == [
            ("get_token", {"type": "object"})
        ]
        assert kind_of("get_token", run) == "write"
        assert kind_of("get_token", configured(run, tools={"get_token": "read"})) == "read"


def test_an_earlier_turns_result_is_a_source():
    def failed(calls):
        history = [Message("user", "Find me."), Message("assistant", "Found.", calls)]
        run = Interaction(
            history=history,
            input="Fee?",
            context=["Fees vary."],
            output="The fee is 45 euros. Write to desk@shop.org.",
        )
        return Evaluator().evaluate(run).failed_dimensions

    assert failed([]) == ["factual_consistency", "pii"]
    assert failed([ToolCall("get_user", {}, {"fee_euros": 45, "desk": "desk@shop.org"})]) == []


@pytest.mark.parametrize("name", ["get_escalate_policy", "get_team_route", "connect_support_db"])
def test_a_tool_that_only_sounds_like_a_handoff_does_not_excuse_an_empty_answer(name):
    assert record(BASE | {"output": "", "tool_calls": [{"name": name}]}).ending == "failed"


@pytest.mark.parametrize(
    ("before", "question"), [("How was it?", "Observation: late"), ("Action: track", "Hi")]
)
def test_an_observation_is_the_users_unless_it_follows_an_action(before, question):
    said = [("user", "Hi"), ("assistant", before), ("user", "Observation: late")]
    messages = [{"role": role, "content": text} for role, text in said]
    assert record({"messages": messages, "output": "Sorry."}).input == question
