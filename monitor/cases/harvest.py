"""Turns failures into pending cases, folding near-duplicates into one with a count."""

from collections import defaultdict, deque
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from monitor.cases.duplicates import are_alike, normalized_question
from monitor.store import Connection, cases
from monitor.store.cases import Case, DuplicateKeys
from monitor.store.results import time_of
from monitor.store.sql import lock
from scorers import Interaction, Score

KEY_WORDS = 4
MAX_QUESTION_LENGTH = 2000
"""Longer questions fold only when their normalized forms are equal."""


class FailedInteraction(NamedTuple):
    """A redacted interaction, and its scores on the dimensions that it failed."""

    interaction: Interaction
    scores: dict[str, Score]


def harvest(
    conn: Connection, failures: Sequence[FailedInteraction], max_pending: int
) -> list[Case]:
    """Queue these failures; returns the cases that are new."""
    return _merge(conn, failures, max_pending)[1] if failures else []


def make_case(
    conn: Connection, failure: FailedInteraction, max_pending: int, *, count: bool = False
) -> str:
    """Queue one interaction at a person's wish; returns its case's id, old or new.

    An old case's count rises only with `count`: the pipeline may have counted this failure.
    """
    return _merge(conn, [failure], max_pending, count=count)[0][0]


def _merge(
    conn: Connection, failures: Sequence[FailedInteraction], max_pending: int, *, count: bool = True
) -> tuple[list[str], list[Case]]:
    lock(conn, "harvest")
    identities = [_identity(failure) for failure in failures]
    case_ids = {key: key for key in cases.existing(conn, [key for key, _ in identities])}
    new: list[tuple[Case, DuplicateKeys]] = []
    unsaved: defaultdict[int, deque[tuple[str, str]]] = defaultdict(
        lambda: deque(maxlen=cases.CANDIDATES_PER_KEY)
    )
    sightings = []
    for failure, (own_id, keys) in zip(failures, identities, strict=True):
        if own_id not in case_ids:
            near = [*unsaved[keys.head_key], *unsaved[keys.tail_key]]
            near += [(key, question) for key, question in cases.candidates(conn, keys)]
            alike = (key for key, question in near if are_alike(question, keys.question))
            case_ids[own_id] = next(alike, own_id)
            if case_ids[own_id] == own_id:
                new.append((_case(own_id, failure), keys))
                for key in (keys.head_key, keys.tail_key):
                    unsaved[key].append((own_id, keys.question))
                continue
        sightings.append((case_ids[own_id], time_of(failure.interaction)))
    cases.insert(conn, new)
    cases.count_again(conn, sightings if count else [])
    if new:
        cases.drop_stalest(conn, keep=max_pending)
    return [case_ids[key] for key, _ in identities], [case for case, _ in new]


def _identity(failure: FailedInteraction) -> tuple[str, DuplicateKeys]:
    """The id that its case would have, which any store would give it, and its keys."""
    question = normalized_question(failure.interaction)
    way = "\n".join([failure.interaction.agent, *sorted(failure.scores), ""])
    # Initials survive typos and endings; one added word spoils only one of the two keys.
    initials = "".join([word[0] for word in question.split()])
    head, tail = (
        int.from_bytes(_digest(way + part), signed=True)
        for part in (f"<{initials[:KEY_WORDS]}", f">{initials[-KEY_WORDS:]}")
    )
    return _digest(way + question).hex(), DuplicateKeys(
        question if len(question) < MAX_QUESTION_LENGTH else "", head, tail
    )


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=8).digest()


def _case(case_id: str, failure: FailedInteraction) -> Case:
    interaction = failure.interaction
    return Case(
        id=case_id,
        agent=interaction.agent,
        first_seen=time_of(interaction),
        last_seen=time_of(interaction),
        failed_dimensions=list(failure.scores),
        failures=failure.scores,
        interaction=interaction,
        expected_output=interaction.expected_output,
        expected_tool_calls=interaction.expected_tool_calls,
    )
