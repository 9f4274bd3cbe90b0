"""Says why an id has no result, and no more than is known."""

from monitor.errors import NoResultYetError, NotFoundError
from monitor.scoring.feedback import waiting_comments
from monitor.web.context import Services
from monitor.web.pipeline_health import pipeline_health


def why_no_result(services: Services, key: str) -> NotFoundError:
    with services.store.read() as conn:
        comments = waiting_comments(conn, services.recorder.privacy.key(key))
    waiting = "".join(f"; a rating waits for it, with the comment: {one}" for one in comments)
    if known := services.pipeline.why_not_scored(key):
        reason, detail = known
        return NotFoundError(detail + waiting, reason)
    inbox, sampling = services.ingest.inbox, services.config.sampling
    if inbox.holds(key):
        return NoResultYetError("it has arrived, and is waiting to be scored" + waiting, "pending")
    has_queued_runs = not services.pipeline.agent_queues.is_empty
    if inbox.holds_unknown_ids or has_queued_runs or pipeline_health(services.health).kafka_lag:
        detail = "there is no record of this id so far, but a backlog has yet to be scored"
    elif min([sampling.rate, *sampling.agents.values()]) < 1:
        detail = "there is no record of this id: it never arrived, or was outside sampling.rate"
    else:
        detail = "no such interaction"
    return NotFoundError(detail + waiting)
