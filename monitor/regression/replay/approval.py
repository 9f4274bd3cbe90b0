"""Approves a case's writes in its eval set, as a snapshot test is updated."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from monitor.errors import InputError
from monitor.regression.evalsets.files import decode, replace_file
from monitor.regression.evalsets.model import EvalCase
from monitor.regression.evalsets.records import PROVENANCE
from monitor.regression.replay.matching import digest_of
from scorers import ToolCall
from scorers.jsontext import as_text
from scorers.redaction import Redactor
from scorers.text import folded_words

APPROVED = "approved_writes"


def approval_command(case: EvalCase, writes: Sequence[ToolCall], redactor: Redactor) -> str | None:
    """None for a case that is in no file.

    The command ends up in CI logs and the writes in the repository, so a private value that is not
    already in the case is given as a digest.
    """
    if not case.file:
        return None
    known = set(folded_words(as_text([case.turns, case.history, case.instructions])))
    known.update(folded_words(as_text(case.approved_writes)))
    calls = [
        {"name": c.name, "args": _publishable(c.args, redactor.start().value(c.args), known)}
        for c in writes
    ]
    document = json.dumps(calls, ensure_ascii=False)
    document = document if document.isprintable() else json.dumps(calls)
    place = ["--"] * (case.file.startswith("-") or case.id.startswith("-")) + [case.file, case.id]
    return shlex.join(["agent-monitor", "cases", "approve", "--writes", document, *place])


def approve(path: Path, case_id: str, writes: Sequence[ToolCall]) -> None:
    """Make these the writes that the case expects."""
    calls = [{"name": call.name, "args": call.args} for call in writes]
    try:
        document = decode(path)
        if path.suffix.lower() == ".jsonl":
            changed = _approve_in(document, path.name, case_id, calls)
            lines = [line for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
            text = "".join(
                f"{json.dumps(changed, ensure_ascii=False) if item is changed else line}\n"
                for item, line in zip(document, lines, strict=True)
            )
        else:
            listed = document
            if isinstance(document, dict):
                listed = document.get("eval_cases") or document.get("evalCases")
            _approve_in(listed if isinstance(listed, list) else [], path.name, case_id, calls)
            text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        replace_file(path, text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _approve_in(items: list[Any], file: str, case_id: str, calls: list[Any]) -> Any:
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            continue
        if "conversation" in item and str(item.get("eval_id", item.get("evalId"))) == case_id:
            metadata = item["metadata"] = item.get("metadata") or {}
            if not isinstance(metadata, dict):
                raise InputError(f"the metadata of {case_id!r} is not an object")
            metadata[PROVENANCE] = (metadata.get(PROVENANCE) or {}) | {APPROVED: calls}
            return item
        if "conversation" not in item and str(item.get("id") or f"{file}:{number}") == case_id:
            item[APPROVED] = calls
            return item
    raise InputError(f"no ADK case or record has the id {case_id!r}")


def _publishable(value: Any, redacted: Any, known: set[str]) -> Any:
    if value == redacted:
        return value
    if isinstance(value, dict) and isinstance(redacted, dict) and len(value) == len(redacted):
        pairs = zip(value.values(), redacted.items(), strict=True)
        return {key: _publishable(item, safe, known) for item, (key, safe) in pairs}
    if isinstance(value, list) and isinstance(redacted, list):
        return [_publishable(*pair, known) for pair in zip(value, redacted, strict=True)]
    removed = set(folded_words(as_text(value))) - set(folded_words(as_text(redacted)))
    return value if removed <= known else digest_of(value)
