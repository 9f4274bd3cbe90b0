"""Reads plain records as interactions. A bad record costs nothing but itself."""

import hashlib
import io
from collections import Counter
from typing import Any

import msgspec

from monitor.config.sections import RecordsConfig
from monitor.errors import InputError, TooLargeError
from monitor.formats import conversation, values
from monitor.formats.fields import FieldMap
from monitor.formats.json_values import json_values
from monitor.formats.outcome import NotScored, Run, RunOrReason
from monitor.formats.values import timestamp
from scorers import Interaction
from scorers.interaction import MAX_TEXT_LENGTH
from scorers.jsontext import as_text, decoded

MAX_RECORDS, MAX_FAULTS = 200_000, 10_000
"""In one body, all of whose outcomes are in memory at once."""

_encode = msgspec.json.Encoder(order="deterministic").encode


def read_records(body: bytes, config: RecordsConfig, origin: str = "") -> list[RunOrReason]:
    """One JSON interaction, an array of them, or JSON Lines."""
    reader = RecordReader(config, origin)
    outcomes: list[RunOrReason] = []
    faults: list[NotScored] = []
    for where, value in json_values(io.BytesIO(body)):
        outcomes.append(outcome := reader.read(value, where))
        if isinstance(outcome, NotScored):
            faults.append(outcome)
        if len(faults) > MAX_FAULTS:
            raise InputError(f"over {MAX_FAULTS:,} records are bad, from {faults[0].detail}")
        if len(outcomes) > MAX_RECORDS:
            raise TooLargeError(f"it has over {MAX_RECORDS:,} records: send smaller batches")
    if not outcomes:
        raise InputError("there is no interaction in it: expected JSON or JSON Lines")
    return outcomes


def unreadable(where: str, error: InputError) -> NotScored:
    is_large = isinstance(error, TooLargeError)
    return NotScored(None, "too_large" if is_large else "malformed", f"{where}: {error}")


class RecordReader:
    """Reads the records of one body or stream. `origin` goes into the ids that it makes."""

    def __init__(self, config: RecordsConfig, origin: str = "") -> None:
        self._fields = FieldMap(config)
        self._origin = origin
        self._repeats: Counter[bytes] = Counter()

    def read(self, record: Any, where: str) -> RunOrReason:
        """`record` is decoded JSON, or the InputError that decoding it gave."""
        try:
            if isinstance(record, InputError):
                raise record
            if type(record) is not dict:
                raise InputError("an interaction must be a JSON object")
            known, others = self._fields.split(record)
            interaction = build_interaction(known)
        except InputError as error:
            return unreadable(where, error)
        interaction.id = interaction.id or self._id_of(_encode((interaction, others)))
        return Run(interaction)

    def _id_of(self, content: bytes) -> str:
        digest = hashlib.sha256(content).digest()[:16]
        self._repeats[digest] += 1
        place = f"{self._origin} {self._repeats[digest]}".encode()
        return hashlib.sha256(digest + place).hexdigest()[:32]


_HOW_TO_MAP = "if it goes by another name, set records.fields in the config"


def build_interaction(fields: dict[str, Any]) -> Interaction:
    get = fields.get
    history = conversation.history(get("history"))
    tool_calls = values.tool_calls(get("tool_calls"), "tool_calls")
    if turn := _last_turn(fields):
        history, tool_calls = history or turn["history"], tool_calls or turn["tool_calls"]
        given = {name: value for name, value in fields.items() if type(value) is str}
        fields = fields | turn | given
        get = fields.get
    error = values.error_message(get("error"))
    if error is None:
        _require_question_and_answer(fields)
    elif "input" not in fields and "output" not in fields:
        raise InputError(f"there is neither input nor output: {_HOW_TO_MAP}")
    trace_id, expected_calls = values.label(get("trace_id"), "trace_id"), get("expected_tool_calls")
    interaction = Interaction(
        id=values.label(get("id"), "id") or "",
        trace_id=trace_id and trace_id.lower(),
        agent=values.label(get("agent"), "agent") or "default",
        version=values.label(get("version"), "version"),
        session_id=values.label(get("session_id"), "session_id"),
        model=values.label(get("model"), "model"),
        timestamp=timestamp(get("timestamp")),
        instructions=values.text(get("instructions")),
        history=history,
        input=values.text(get("input")),
        output=_answer(get("output")),
        context=values.documents(get("context")),
        tool_calls=tool_calls,
        error=error,
        expected_output=values.text(get("expected_output")),
        expected_tool_calls=(
            None
            if expected_calls is None
            else values.tool_calls(expected_calls, "expected_tool_calls")
        ),
        latency_seconds=values.amount(get("latency_seconds"), "latency_seconds"),
        input_tokens=values.count(get("input_tokens"), "input_tokens"),
        output_tokens=values.count(get("output_tokens"), "output_tokens"),
        metadata=_metadata(fields),
    )
    if _length(interaction) > MAX_TEXT_LENGTH:
        raise TooLargeError(f"its texts are over {MAX_TEXT_LENGTH:,} characters together")
    return interaction


def _last_turn(fields: dict[str, Any]) -> dict[str, Any]:
    if conversation.is_conversation(fields.get("input")):
        listed = fields["input"]
    elif fields.get("input") is None or conversation.is_conversation(fields.get("messages")):
        listed = values.objects(fields.get("messages"), "messages")
    else:
        return {}
    if not listed:
        return {}
    reply = fields.get("choices") or fields.get("response")
    turn = conversation.conversation_fields(listed + conversation.replies(reply))
    if fields.get("output") is not None:
        turn.pop("output", None)
    if fields.get("input") is not None and listed is not fields["input"]:
        del turn["input"]
    return turn


def _require_question_and_answer(fields: dict[str, Any]) -> None:
    if "input" not in fields:
        raise InputError(f"input is missing: {_HOW_TO_MAP}")
    if fields["input"] is None:
        raise InputError("input is null, which it may be only in a run with an error")
    if "output" not in fields and fields.get("messages"):
        raise InputError("messages does not end with the assistant's answer, and output is missing")
    if "output" not in fields:
        raise InputError(f"output is missing: {_HOW_TO_MAP}")


def _answer(output: Any) -> str | None:
    if type(output) in (dict, list) and (reply := conversation.replies(output)):
        return conversation.history(reply)[-1].content
    return values.text(output)


def _metadata(fields: dict[str, Any]) -> dict[str, Any]:
    metadata = decoded(fields.get("metadata")) or {}
    if type(metadata) is not dict:
        raise InputError("metadata must be a JSON object")
    if rules := fields.get("format_rules"):
        return metadata | {"format_rules": decoded(rules)}
    return metadata


def _length(run: Interaction) -> int:
    texts = [run.input, run.output, run.instructions, run.expected_output, run.error, *run.context]
    texts += [message.content for message in run.history]
    texts += [
        as_text(part) for part in (run.tool_calls, run.expected_tool_calls, run.metadata) if part
    ]
    return sum(len(text) for text in texts if text)
