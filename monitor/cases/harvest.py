"""Turns failures into pending cases, folding near-duplicates into one with a count."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from monitor.cases.duplicates import (
    are_alike,
    followed_questions,
    normalized_question,
    tools_at_fault,
)
from monitor.config.root import FEEDBACK, HUMAN
from monitor.failure_kinds import cause_of, kind_of_failure
from monitor.series import OUTCOME_FINGERPRINT
from monitor.store import Connection, Store, case_causes, case_members, cases, causes
from monitor.store.case_members import Key, Member
from monitor.store.cases import Case, CaseStatus, DuplicateKeys
from monitor.store.causes import Sighting, sightings_in
from monitor.store.results import Stored, time_of
from monitor.store.sql import chunks, lock
from scorers import Interaction, Score
from scorers.text import excerpt

KEY_WORDS = 4
MAX_QUESTION_LENGTH = 2000
"""Longer questions fold only when their normalized forms are equal."""
QUESTION_SHOWN = 200
MAX_COMMENTS = 50
"""On one interaction."""


class FailedInteraction(NamedTuple):
    """A redacted interaction, and its scores on the dimensions that it failed."""

    interaction: Interaction
    scores: dict[str, Score]
    counted: Collection[str] = ()
    """The dimensions on which it had failed before, so that their causes have counted it."""


def harvest(
    conn: Connection, failures: Sequence[FailedInteraction], max_pending: int
) -> list[Case]:
    """Count these failures by cause, and queue those not ignored; returns the new cases."""
    if not failures:
        return []
    lock(conn, "harvest")
    sightings = [_sightings(failure) for failure in failures]
    ignored = causes.count(conn, [one for some in sightings for one in some])
    wanted = [
        failure
        for failure, seen in zip(failures, sightings, strict=True)
        if any(one.cause.id not in ignored for one in seen)
    ]
    return _merge(conn, wanted, max_pending)[1] if wanted else []


def make_case(conn: Connection, failure: FailedInteraction, max_pending: int) -> str:
    """Queue one interaction at a person's wish; returns its case's id, old or new."""
    lock(conn, "harvest")
    causes.count(conn, _sightings(failure._replace(counted=failure.scores)))
    return _merge(conn, [failure], max_pending)[0][_key_of(failure)]


def group_older_cases(store: Store) -> None:
    """Give causes to the pending cases of a release that had none."""
    with store.write() as conn:
        lock(conn, "harvest")
        for some in chunks(causes.pending_cases_without_cause(conn), 200):
            sightings, pairs = [], []
            for case in cases.with_ids(conn, some):
                for cause, _, _ in sightings_in(case.interaction, case.failures):
                    sightings.append(Sighting(cause, case.first_seen))
                    sightings.append(Sighting(cause, case.last_seen, case.count - 1))
                    pairs.append((cause.id, case.id))
            causes.count(conn, sightings)
            case_causes.add(conn, pairs)


def move_to_new_causes(conn: Connection, old: Stored, new: Stored) -> None:
    """A cause is known by its words, so a failure whose words were redacted has another."""
    pairs = zip(causes.sightings_of(old), causes.sightings_of(new), strict=True)
    if moved := [(before, after) for before, after in pairs if before != after]:
        causes.take_back(conn, [before for before, _ in moved])
        causes.count(conn, [after for _, after in moved])
        for member in case_members.find(
            conn, [(new.result.interaction.agent, new.result.id)]
        ).values():
            case_causes.add(conn, [(after.cause.id, member.case_id) for _, after in moved])


def gist_of(interaction: Interaction) -> str:
    """What its case keeps of its question, for finding near-duplicates."""
    return _gist(normalized_question(interaction))


def _gist(question: str) -> str:
    return question if len(question) < MAX_QUESTION_LENGTH else ""


def is_verdict(name: str, score: Score) -> bool:
    """Whether a score was reported from outside, so that no scorer can repeat it."""
    return name in (HUMAN, FEEDBACK) or score.fingerprint == OUTCOME_FINGERPRINT


def comments_in(scores: Mapping[str, Score]) -> list[str]:
    verdicts = (score for name, score in scores.items() if is_verdict(name, score))
    return [words for score in verdicts for words in score.evidence]


def _merge(
    conn: Connection, failures: Sequence[FailedInteraction], max_pending: int
) -> tuple[dict[Key, str], list[Case]]:
    """An interaction belongs to one case, whatever else it fails later."""
    by_key = _one_each(failures)
    members, own_cases = case_members.find(conn, by_key), cases.made_from(conn, by_key)
    case_ids = {key: member.case_id for key, member in members.items()} | own_cases
    for key in by_key.keys() & case_ids.keys():
        if not _add_to_case(conn, case_ids[key], by_key[key], is_own=key in own_cases):
            del case_ids[key]
    unplaced = {key: failure for key, failure in by_key.items() if key not in case_ids}
    placed, new = _place(conn, list(unplaced.values()))
    case_ids |= zip(unplaced, placed, strict=True)
    statuses = cases.statuses(conn, set(case_ids.values()))
    case_members.save(
        conn,
        [
            _member(failure, case_ids[key], members.get(key), statuses[case_ids[key]])
            for key, failure in by_key.items()
        ],
    )
    linked = {
        (cause_of(key[0], *failed).id, case_ids[key])
        for key, failure in by_key.items()
        for failed in failure.scores.items()
    }
    case_causes.add(conn, linked)
    if new:
        cases.drop_stalest(conn, keep=max_pending)
    return case_ids, new


def _sightings(failure: FailedInteraction) -> list[Sighting]:
    seen = sightings_in(failure.interaction, failure.scores)
    return [
        one._replace(times=0) if one.cause.dimension in failure.counted else one for one in seen
    ]


def _key_of(failure: FailedInteraction) -> Key:
    return failure.interaction.agent, failure.interaction.id


def _one_each(failures: Sequence[FailedInteraction]) -> dict[Key, FailedInteraction]:
    by_key: dict[Key, FailedInteraction] = {}
    for failure in failures:
        if earlier := by_key.get(_key_of(failure)):
            failure = failure._replace(scores=earlier.scores | failure.scores)
        by_key[_key_of(failure)] = failure
    return by_key


def _add_to_case(
    conn: Connection, case_id: str, failure: FailedInteraction, *, is_own: bool
) -> bool:
    """Returns False if the interaction needs another case: its own is gone, or would silence it."""
    case = cases.get(conn, case_id)
    if case is None:
        return False
    more = {name: score for name, score in failure.scores.items() if name not in case.failures}
    was_rejected = case.status == "rejected"
    if more and is_own:
        case.failures |= more
        if was_rejected:  # for another failure than this one
            case.status, case.interaction = "pending", failure.interaction
        cases.save_failures(conn, case)
    return is_own or not (more and was_rejected)


def _place(conn: Connection, failures: list[FailedInteraction]) -> tuple[list[str], list[Case]]:
    """Count each failure in the case that is like it, or in a new one."""
    identities = [_identity(failure) for failure in failures]
    case_ids = {key: key for key in cases.statuses(conn, [key for key, _ in identities])}
    stored = cases.candidates(conn, {keys for key, keys in identities if key not in case_ids})
    new: list[tuple[Case, DuplicateKeys]] = []
    unsaved: defaultdict[int, deque[tuple[str, str]]] = defaultdict(
        lambda: deque(maxlen=cases.CANDIDATES_PER_KEY)
    )
    sightings = []
    for failure, (own_id, keys) in zip(failures, identities, strict=True):
        if own_id not in case_ids:
            near = [*unsaved[keys.head_key], *unsaved[keys.tail_key]]
            near += [*stored[keys.head_key], *stored[keys.tail_key]]
            alike = (key for key, question in near if are_alike(question, keys.question))
            case_ids[own_id] = next(alike, own_id)
            if case_ids[own_id] == own_id:
                new.append((_case(own_id, failure), keys))
                for key in (keys.head_key, keys.tail_key):
                    unsaved[key].append((own_id, keys.question))
                continue
        sightings.append((case_ids[own_id], time_of(failure.interaction)))
    cases.insert(conn, new)
    cases.count_again(conn, sightings)
    return [case_ids[key] for key, _ in identities], [case for case, _ in new]


def _member(
    failure: FailedInteraction, case_id: str, before: Member | None, status: CaseStatus
) -> Member:
    interaction = failure.interaction
    member = Member(
        interaction_id=interaction.id,
        agent=interaction.agent,
        case_id=case_id,
        seen_at=time_of(interaction),
        trace_id=interaction.trace_id,
        session_id=interaction.session_id,
    )
    if status != "rejected":  # which never expires, and so keeps no more text
        said = [*(before.comments if before else ()), *comments_in(failure.scores)]
        member.question = excerpt(interaction.input, QUESTION_SHOWN)
        member.comments = list(dict.fromkeys(said))[:MAX_COMMENTS]
    return member


def _identity(failure: FailedInteraction) -> tuple[str, DuplicateKeys]:
    """The id that its case would have, which any store would give it, and its keys."""
    interaction = failure.interaction
    question = normalized_question(interaction)
    kinds = map(kind_of_failure, failure.scores.values())
    circumstances = [
        *tools_at_fault(interaction, failure.scores),
        *sorted({kind.summary for kind in kinds if kind.tool and kind.is_error}),
        *followed_questions(interaction),
    ]
    way = "\n".join([interaction.agent, *sorted(failure.scores), *circumstances, ""])
    # Initials survive typos and endings; one added word spoils only one of the two keys.
    initials = "".join([word[0] for word in question.split()])
    head, tail = (
        int.from_bytes(_digest(way + part), signed=True)
        for part in (f"<{initials[:KEY_WORDS]}", f">{initials[-KEY_WORDS:]}")
    )
    return _digest(way + question).hex(), DuplicateKeys(_gist(question), head, tail)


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
