"""A reviewer's decision on a cause, and what it does to the cause's cases."""

from collections.abc import Sequence

from monitor.cases import review
from monitor.cases.review import CaseChanges
from monitor.config import Config
from monitor.errors import ConflictError, InputError, NotFoundError
from monitor.store import Connection, Store, case_causes, cases, causes, decisions
from monitor.store.cases import CaseStatus
from monitor.store.causes import Among, Cause, CauseStatus, TrendStep
from monitor.store.decisions import Signature
from monitor.store.sql import as_key, chunks, lock


def get(conn: Connection, cause_id: str, step: TrendStep = "hour") -> Cause:
    for cause in causes.listing(conn, Among(id=as_key(cause_id)), 1, step=step):
        return cause
    raise NotFoundError("no such cause; open ones expire when they stop recurring")


def decide(
    store: Store,
    config: Config,
    cause_id: str,
    status: CauseStatus,
    signature: Signature,
    revision: str | None = None,
) -> CaseChanges:
    """Accepting accepts its pending cases, and ignoring rejects those with no other cause.

    Raises ConflictError if the cause has changed since `revision`, and InputError if it is to be
    accepted though none of its cases can be.
    """
    changes = CaseChanges()

    def check(conn: Connection) -> Cause:
        cause = get(conn, cause_id)
        # The same decision twice, as after a double click, overturns nothing.
        if revision not in (None, cause.revision) and cause.status != status:
            raise ConflictError(review.OVERTAKEN)
        return cause

    def give(ids: Sequence[str], new: CaseStatus, *, by_ignoring: bool = False) -> None:
        for some in chunks(ids, cases.MOST_IN_A_PIECE):
            # Without the comment, which is the cause's and would keep each case for good.
            given = review.decide_in_bulk(store, config, some, new, Signature(signature.by))
            if by_ignoring:
                with store.write() as conn:
                    case_causes.mark_ignored(conn, given.changed, True)
            changes.changed += given.changed
            changes.held |= given.held

    with store.read() as conn:
        cause = check(conn)
        set_aside = causes.ignored_cases(conn, cause.id) if status != "ignored" else []
        pending = cases.pending_of_cause(conn, cause.id)
    if status == "accepted":
        give([*pending, *set_aside], "accepted")
        if not changes.changed and not cause.cases["accepted"]:
            why = next(iter(changes.held.values()), "it has no pending case")
            raise InputError(f"the cause was not accepted, since none of its cases can be: {why}")
    with store.write() as conn:
        lock(conn, "harvest")
        check(conn)
        causes.set_status(conn, cause.id, status)
        decisions.record(conn, "cause", cause.id, status, signature)
        case_causes.mark_ignored(conn, set_aside, False)
        unwanted = causes.cases_to_ignore(conn, cause.id) if status == "ignored" else []
    give(unwanted, "rejected", by_ignoring=True)
    give([key for key in set_aside if key not in changes.changed], "pending")
    return changes
