"""What DeepEval's datasets hold beyond plain records: conversations, and expectations in words."""

from typing import Any

from monitor.errors import InputError
from monitor.formats.fields import FieldMap
from monitor.formats.literals import collection
from monitor.regression.evalsets.model import CaseRubric, EvalCase, Turn
from monitor.regression.evalsets.records import read_record
from monitor.regression.evalsets.schema import snake_case
from scorers.jsontext import as_text

_OUTCOME = "expected_outcome"
_WORDING = {"must": "The assistant does this", "must_not": "The assistant does not do this"}


def is_conversation(keys: set[str]) -> bool:
    is_record = not keys.isdisjoint(("input", "prompt", "messages"))
    return not is_record and "scenario" in keys and not keys.isdisjoint(("turns", _OUTCOME))


def read_conversation(
    item: dict[str, Any], fields: FieldMap, default_id: str, path: str
) -> EvalCase:
    """The user's turns are asked in order, and the expected outcome is a rubric of the last."""
    named = {snake_case(key): value for key, value in item.items() if value not in (None, "")}
    outcome = as_text(named.pop(_OUTCOME, None)).strip()
    if collection(named.get("turns")):
        case = read_record(named, fields, default_id, path)
    else:
        case = EvalCase(default_id, [Turn(as_text(named.get("scenario")))])
        case.unrunnable = "it is a scenario with no turns, which needs DeepEval's simulated user"
    rubrics = case.turns[-1].rubrics
    if outcome:
        rubrics.append(CaseRubric(_OUTCOME, f"The conversation has this outcome: {outcome}"))
    rubrics += rubrics_of(named, path)
    return case


def rubrics_of(item: dict[str, Any], path: str) -> list[CaseRubric]:
    """What a golden's `expectations` require and forbid."""
    if type(expectations := collection(item.get("expectations"))) is not dict:
        return []
    rubrics = []
    for key, wording in _WORDING.items():
        if type(listed := expectations.get(key) or []) is not list:
            raise InputError(f"{path}: expectations.{key} must be a list of texts")
        for number, text in enumerate(listed, 1):
            rubrics.append(CaseRubric(f"{key}_{number}", f"{wording}: {as_text(text)}"))
    return rubrics
