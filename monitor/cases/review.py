"""A reviewer's decisions on cases, the same from the commands, the pages and the API."""

import json
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from pydantic import TypeAdapter, ValidationError

from monitor.cases.export import with_passes
from monitor.config import Config
from monitor.errors import ConflictError, InputError
from monitor.formats.bodies import Body
from monitor.store import Connection, Store, cases, decisions
from monitor.store.cases import Case, CaseStatus
from monitor.store.decisions import Signature
from monitor.store.sql import as_key, lock
from scorers import ToolCall
from scorers.jsontext import as_text, loads
from scorers.pii.finding import BIRTH_DATE, CARD, NATIONAL_ID, SECRET
from scorers.redaction import Redactor

OVERTAKEN = "somebody else has changed it since you opened it"

_NEVER_PUBLIC = frozenset({BIRTH_DATE, CARD, NATIONAL_ID, SECRET})
_TOKEN = re.compile(r"<[A-Z_]+\d+>|\w+|\S")


def find_case(conn: Connection, id_or_prefix: str) -> Case:
    ids = cases.ids_starting(conn, as_key(id_or_prefix))
    found = cases.get(conn, ids[0]) if len(ids) == 1 else None
    if found is None:
        raise InputError(f"{'several cases start with' if ids else 'no case'} {id_or_prefix!r}")
    return found


def needs_single_review(case: Case) -> bool:
    """A refusal may have been right, so such a case is never accepted in bulk."""
    return "refusal" in case.failed_dimensions


def objections(
    store: Store, config: Config, chosen: Sequence[Case], *, bulk: bool
) -> dict[str, str]:
    """By id, why each of these cases that cannot be accepted cannot be."""
    from monitor.cases.soundness import objection_to
    from monitor.regression.plan import Planner

    with store.read() as conn:  # what passed in production changes how a test is graded
        chosen = [with_passes(conn, case) for case in chosen]
    planner, found = Planner(config), {}
    for case in chosen:
        if bulk and needs_single_review(case):
            found[case.id] = "a refusal may have been right, so it is accepted only on its own"
        elif objection := objection_to(case, config, planner):
            found[case.id] = objection
    return found


def decide(
    store: Store,
    config: Config,
    chosen: Sequence[Case],
    status: CaseStatus,
    signature: Signature,
    *,
    bulk: bool,
    seen: Mapping[str, str] = {},
) -> dict[str, str]:
    """Give the cases this status; returns those held back, with the reasons.

    `seen` has, by id, the revisions that the reviewer decided on: a case that has changed since is
    held back. Without `bulk`, a case that would be held back raises InputError.
    """
    held = objections(store, config, chosen, bulk=bulk) if status == "accepted" else {}
    if held and not bulk:
        raise InputError(f"the case was not accepted: {next(iter(held.values()))}")
    with store.write() as conn:
        lock(conn, "review")
        for case in chosen:
            reviewed = replace(with_passes(conn, case), status=status)
            if case.id in seen and _is_overtaken(conn, reviewed, seen[case.id]):
                if not bulk:
                    raise ConflictError(OVERTAKEN)
                held[case.id] = OVERTAKEN
            if case.id not in held:
                cases.save_review(conn, reviewed, time.time())
                decisions.record(conn, "case", case.id, status, signature)
    return held


class CaseChanges(Struct):
    changed: list[str] = []
    held: dict[str, str] = {}
    """By id, why each of these cases was left as it was."""


def decide_in_bulk(
    store: Store,
    config: Config,
    ids: Sequence[str],
    status: CaseStatus,
    signature: Signature,
    seen: Mapping[str, str] = {},
    allow: Sequence[str] | None = None,
) -> CaseChanges:
    """As `decide`, in a transaction for every few cases. It refuses before it changes any."""
    if status != "rejected":
        with store.read() as conn:
            cases.check_none_has_expired(conn, ids)
    if allow:
        for case in chain.from_iterable(cases.read_in_pieces(store, ids)):
            allowing(case, allow, config)  # raises for a name that this one cannot allow
    changes = CaseChanges()
    for piece in cases.read_in_pieces(store, ids):
        revisions = {case.id: seen.get(case.id, case.revision) for case in piece}
        chosen = piece if allow is None else [allowing(case, allow, config) for case in piece]
        held = decide(store, config, chosen, status, signature, bulk=True, seen=revisions)
        changes.changed += [key for key in revisions if key not in held]
        changes.held |= held
    return changes


def _is_overtaken(conn: Connection, reviewed: Case, seen: str) -> bool:
    """The same decision twice, as after a double click, overturns nothing."""
    current = cases.get(conn, reviewed.id)
    return current is None or current.revision not in (seen, reviewed.revision)


def allowing(case: Case, names: Sequence[str], config: Config) -> Case:
    from monitor.regression.correction import CORRECTION
    from monitor.regression.job import SUBSTANCE, WRITES

    dimensions = [dimension.name for dimension in config.active_dimensions]
    known = {*dimensions, *case.failed_dimensions, CORRECTION, SUBSTANCE, WRITES}
    for name in names:
        if name not in known:
            raise InputError(f"{name[:64]!r} cannot be allowed: give {', '.join(sorted(known))}")
    return replace(case, allow=sorted(set(names)))


def corrected(
    case: Case, redactor: Redactor, answer: str | None, tool_calls: list[ToolCall] | None
) -> Case:
    """The case with what the agent should have said and called; `decide` saves it."""
    typed = replace(
        case.interaction,
        expected_output=answer.strip() or None if answer else None,
        expected_tool_calls=tool_calls,
    )
    safe = redactor.start(case.interaction).interaction(typed)
    real_values = case.real_values.copy()
    for part in ("expected_output", "expected_tool_calls"):
        before, after = (as_text(getattr(interaction, part)) for interaction in (typed, safe))
        real_values |= _digests(before, after, redactor.detector.placeholder)
    correction = as_text([safe.expected_output, safe.expected_tool_calls])
    # The agent is given the made-up form of whatever the user said, and never the real one.
    asked = as_text([safe.input, [turn.content for turn in safe.history if turn.role == "user"]])
    return replace(
        case,
        expected_output=safe.expected_output,
        expected_tool_calls=safe.expected_tool_calls,
        edited=(safe.expected_output, safe.expected_tool_calls) != (None, None),
        real_values={k: v for k, v in real_values.items() if k in correction and k not in asked},
    )


def _digests(typed: str, redacted: str, placeholders: re.Pattern[str]) -> dict[str, str]:
    """For each placeholder of a value that a company may publish, a digest of what it replaced."""
    from monitor.regression.real_values import digest_of_spelling

    if typed == redacted:
        return {}
    old, new, digests = _TOKEN.findall(typed), _TOKEN.findall(redacted), {}
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        stand_ins = new[new_start:new_end] if change == "replace" else []
        kinds = [found[1] for found in map(placeholders.fullmatch, stand_ins) if found]
        if kinds and len(kinds) == len(stand_ins) and _NEVER_PUBLIC.isdisjoint(kinds):
            digests[" ".join(stand_ins)] = digest_of_spelling("".join(old[start:end]))
    return digests


class ExpectedCall(Body):
    name: str
    args: dict[str, Any] = {}


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> None:
    """A parser would keep the last in silence, and so lose a call."""
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise ValueError(f"the key {key[:64]!r} is repeated within one pair of braces")


def parse_tool_calls(document: str) -> list[ToolCall]:
    try:
        calls = TypeAdapter(list[ExpectedCall]).validate_python(loads(document))
        json.loads(document, strict=False, object_pairs_hook=_refuse_repeated_keys)
    except ValueError as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        shape = '[{"name": "get_order", "args": {"id": 1}}]'
        raise InputError(f"tool calls must be JSON such as {shape}: {cause}") from None
    return [ToolCall(call.name, call.args) for call in calls]
