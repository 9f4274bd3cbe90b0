"""What the API and the pages do with cases and drops."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Literal

from fastapi import Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from monitor.cases import review as reviewing
from monitor.cases.export import new_eval_set
from monitor.cases.exported import ExportedCases
from monitor.cases.harvest import FailedInteraction, make_case
from monitor.errors import ConflictError, NotFoundError
from monitor.store import Connection, alerts, cases, decisions
from monitor.store.cases import Case, CaseStatus
from monitor.store.decisions import Signature
from monitor.store.sql import as_key
from monitor.web import lookup
from monitor.web.context import Services
from monitor.web.inputs import Paged, Parameters
from scorers import ToolCall

MAX_CHOSEN = 500
_NO_SUCH_CASE = "no such case; pending ones expire when they stop recurring"


class CaseSearch(Paged):
    status: Literal[CaseStatus, "all"] = "pending"
    agent: str | None = None
    cause: str | None = None


class CaseExport(Parameters):
    status: Literal["accepted", "pending", "all"] = "accepted"
    agent: str | None = None
    id: list[str] = Field([], max_length=MAX_CHOSEN, description="These, unless one is rejected.")


CaseQuery = Annotated[CaseSearch, Query()]


def search(services: Services, query: CaseSearch) -> tuple[list[Case], int]:
    """A page of cases, most frequent first, and how many match."""
    status = None if query.status == "all" else query.status
    agent = lookup.as_stored(services, query.agent)
    cause = query.cause and as_key(query.cause)
    with services.store.read() as conn:
        found = cases.page(conn, status, agent, cause, query.limit, query.cursor)
        return found, cases.total(conn, status, agent, cause)


def get(conn: Connection, case_id: str) -> Case:
    if (case := cases.get(conn, as_key(case_id))) is None:
        raise NotFoundError(_NO_SUCH_CASE)
    return case


def _existing(conn: Connection, ids: Sequence[str]) -> list[str]:
    """Each once, as the store holds it."""
    keys = list(dict.fromkeys(map(as_key, ids)))
    if len(cases.statuses(conn, keys)) < len(keys):
        raise NotFoundError(_NO_SUCH_CASE)
    return keys


def make(services: Services, key: str, agent: str | None, signature: Signature) -> Case:
    result, text_kept, _ = lookup.runs(services, key, agent)[0]
    if not text_kept:
        raise ConflictError("the text of this interaction was not kept, so it cannot be a case")
    failure = FailedInteraction(
        result.interaction, {n: result.scores[n] for n in result.failed_dimensions}
    )
    with services.store.write() as conn:
        case_id = make_case(conn, failure, services.config.cases.max_pending)
        if result.passed or signature.comment:  # to open a failure's case decides nothing
            decisions.record(conn, "case", case_id, "reported", signature)
        return get(conn, case_id)


def decide(
    services: Services,
    ids: Sequence[str],
    status: CaseStatus,
    signature: Signature,
    seen: Mapping[str, str] = {},
) -> tuple[list[str], dict[str, str]]:
    """In bulk. Returns the ids that changed, and why each of the others was held back."""
    with services.store.read() as conn:
        keys = _existing(conn, ids)
    done = reviewing.decide_in_bulk(services.store, services.config, keys, status, signature, seen)
    return done.changed, done.held


def review(
    services: Services,
    case: Case,
    status: CaseStatus,
    signature: Signature,
    correction: tuple[str | None, list[ToolCall] | None],
    allow: Sequence[str],
    revision: str | None = None,
) -> Case:
    """Raises ConflictError if the case has changed since `revision`, by default the given one's."""
    seen = {case.id: revision or case.revision}
    case = reviewing.allowing(case, allow, services.config)
    case = reviewing.corrected(case, services.recorder.privacy.redactor, *correction)
    reviewing.decide(
        services.store, services.config, [case], status, signature, bulk=False, seen=seen
    )
    with services.store.read() as conn:
        return get(conn, case.id)


def download(services: Services, query: CaseExport) -> Response:
    status = None if query.status == "all" else query.status
    agent = lookup.as_stored(services, query.agent)
    with services.store.read() as conn:
        ids = _existing(conn, query.id) if query.id else cases.listed_ids(conn, status, agent)
    chosen = ExportedCases(services.store, ids)
    if query.id:
        _check_none_is_left_out(chosen, len(ids))
    if not chosen.ids:
        cause = "the question was not recorded" if chosen.without_question else "no case matches"
        raise NotFoundError(f"there is nothing to download: {cause}")
    name = f"case-{ids[0]}" if len(query.id) == 1 else "cases"
    text = new_eval_set(chosen, name, services.config, chosen.writes)
    return attachment(text, f"{name}.test.json", "application/json")


def _check_none_is_left_out(chosen: ExportedCases, asked_for: int) -> None:
    if chosen.rejected:
        raise ConflictError(f"case {chosen.rejected[0]} was rejected: reopen it, or leave it out")
    if chosen.without_question and asked_for > 1:
        case_id = chosen.without_question[0]
        raise ConflictError(f"the question of case {case_id} was not recorded: leave it out")


def attachment(parts: Iterable[str | bytes], name: str, media_type: str) -> Response:
    """If `parts` raises, the connection is cut, so that the client knows the file is not whole."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(parts, 200, headers, media_type)


def alert(conn: Connection, alert_id: int) -> alerts.Alert:
    if (found := alerts.get(conn, alert_id)) is None:
        raise NotFoundError("no such alert")
    return found


def accept_drop(services: Services, alert_id: int, signature: Signature) -> alerts.Alert:
    with services.store.write() as conn:
        alert(conn, alert_id)
        if not alerts.accept(conn, alert_id):
            raise ConflictError("this drop has already ended")
        decisions.record(conn, "alert", alert_id, "accepted", signature)
        return alert(conn, alert_id)
