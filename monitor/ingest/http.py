"""The routes that take data: OTLP/HTTP, /v1/interactions and /v1/feedback."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf.message import Message
from google.rpc import code_pb2, status_pb2
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from monitor.errors import (
    AmbiguousError,
    ConflictError,
    ForbiddenError,
    InputError,
    NotFoundError,
    TooLargeError,
    UnavailableError,
)
from monitor.formats.compression import ENCODINGS, MAX_BODY_BYTES, refuse_if_too_large
from monitor.formats.feedback import MAX_BATCH_BYTES, UserRating, read_feedback
from monitor.formats.otlp import Encoding, Signal
from monitor.ingest.admission import RETRY_AFTER_SECONDS, Admission, Ingest, otlp_response
from monitor.ingest.inbox.reader import OTLP_KINDS
from monitor.scoring.feedback import Feedback

PROTOBUF, JSON = "application/x-protobuf", "application/json"
ERRORS_SHOWN = 20
BODY_SECONDS = 60

_ENCODING_OF: dict[str, Encoding] = {
    PROTOBUF: "protobuf",
    "application/protobuf": "protobuf",
    JSON: "json",
}


class UnsupportedError(InputError):
    """A media type or an encoding that is not read."""


_STATUSES = {
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    TooLargeError: 413,
    UnsupportedError: 415,
}


def ingest_routes(ingest: Ingest) -> list[Route]:
    return [
        Route("/v1/traces", partial(_otlp, ingest, "traces"), methods=["POST"]),
        Route("/v1/logs", partial(_otlp, ingest, "logs"), methods=["POST"]),
        Route("/v1/metrics", _discard_metrics, methods=["POST"]),
        Route("/v1/interactions", partial(_interactions, ingest), methods=["POST"]),
    ]


def status_of(error: Exception) -> tuple[int, dict[str, str]]:
    """The HTTP status and headers for an InputError or an UnavailableError."""
    if isinstance(error, UnavailableError):
        return 503, {"Retry-After": str(RETRY_AFTER_SECONDS)}
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400), {}


def refusal_of(error: Exception) -> dict[str, Any]:
    """The JSON body that goes with `status_of`."""
    if isinstance(error, AmbiguousError):
        return {"error": str(error), "agents": error.agents}
    if isinstance(error, NotFoundError):
        return {"error": str(error), "reason": error.reason}
    return {"error": str(error)}


async def read_body(
    request: Request, limit: int, on_piece: Callable[[int], None] | None = None
) -> bytes:
    """A request's body, within a limit of bytes and of time. `on_piece` is told each size."""
    refuse_if_too_large(int(request.headers.get("content-length", 0)), limit)
    pieces, size = [], 0
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for piece in request.stream():
                refuse_if_too_large(size := size + len(piece), limit)
                if on_piece is not None:
                    on_piece(len(piece))
                pieces.append(piece)
    except (ClientDisconnect, TimeoutError):
        raise UnavailableError(f"the body did not arrive within {BODY_SECONDS} s") from None
    return b"".join(pieces)


async def _otlp(ingest: Ingest, signal: Signal, request: Request) -> Response:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    encoding = _ENCODING_OF.get(media_type)
    try:
        if encoding is None:
            raise UnsupportedError(f"Content-Type must be {PROTOBUF} or {JSON}")
        with ingest.admit() as admission:
            body, compression = await _receive(admission, request)
            export = await admission.submit(OTLP_KINDS[signal, encoding], body, compression)
    except (InputError, UnavailableError) as error:
        status, headers = status_of(error)
        code = code_pb2.UNAVAILABLE if status == 503 else code_pb2.INVALID_ARGUMENT
        return _reply(status_pb2.Status(code=code, message=str(error)), encoding, status, headers)
    return _reply(otlp_response(signal, export), encoding)


async def _discard_metrics(request: Request) -> Response:
    """The one variable that points an SDK's traces here also sends its metrics."""
    with suppress(ClientDisconnect, TimeoutError):
        async with asyncio.timeout(BODY_SECONDS):
            async for _ in request.stream():
                pass
    is_json = request.headers.get("content-type", "").startswith(JSON)
    return JSONResponse({}) if is_json else Response(media_type=PROTOBUF)


def _reply(
    message: Message,
    encoding: Encoding | None,
    status: int = 200,
    headers: dict[str, str] | None = None,
) -> Response:
    if encoding == "protobuf":
        return Response(message.SerializeToString(), status, headers, PROTOBUF)
    from google.protobuf.json_format import MessageToDict

    return JSONResponse(MessageToDict(message), status, headers)


async def _interactions(ingest: Ingest, request: Request) -> Response:
    """Good records are kept even when others are bad; sending them again changes nothing."""
    try:
        with ingest.admit() as admission:
            ids, bad = await admission.submit_records(*await _receive(admission, request))
    except (InputError, UnavailableError) as error:
        return JSONResponse({"error": str(error), "accepted": 0}, *status_of(error))
    reply = {"accepted": len(ids), "ids": ids}
    if not bad:
        return JSONResponse(reply)
    errors = [outcome.detail for outcome in bad[:ERRORS_SHOWN]]
    status = 413 if all(outcome.reason == "too_large" for outcome in bad) else 400
    return JSONResponse(
        {"error": errors[0], "rejected": len(bad), "errors": errors} | reply, status
    )


async def _receive(admission: Admission, request: Request) -> tuple[bytes, str]:
    """The body, and how it is compressed."""
    encoding = request.headers.get("content-encoding", "").strip().lower() or "identity"
    if encoding not in ENCODINGS:
        raise UnsupportedError(f"Content-Encoding must be one of {', '.join(ENCODINGS)}")
    return await read_body(request, MAX_BODY_BYTES, admission.claim), encoding


MAX_RATINGS_AT_ONCE = 1000


def feedback_route(feedback: Feedback) -> Route:
    # A thread of its own: ratings that wait for the store must not hold up the inbox.
    thread = ThreadPoolExecutor(1, "feedback")
    slots = asyncio.Semaphore(MAX_RATINGS_AT_ONCE)

    async def rate(request: Request) -> Response:
        try:
            if slots.locked():
                raise UnavailableError("too many ratings at once")
            async with slots:
                body = await read_body(request, MAX_BATCH_BYTES)
                submit = partial(_submit, feedback, body, request.query_params.get("agent"))
                return await asyncio.get_running_loop().run_in_executor(thread, submit)
        except (InputError, UnavailableError) as error:
            return JSONResponse(refusal_of(error), *status_of(error))

    return Route("/v1/feedback", rate, methods=["POST"])


def _submit(feedback: Feedback, body: bytes, agent: str | None) -> Response:
    given = read_feedback(body)
    if isinstance(given, UserRating):
        rated = feedback.submit(given._replace(agent=agent or given.agent))
        return JSONResponse(_receipt(given, rated), 202 if rated is None else 200)
    valid = [r._replace(agent=agent or r.agent) for r in given if isinstance(r, UserRating)]
    outcomes = iter(feedback.submit_all(valid))
    items = [
        _receipt(r, next(outcomes)) if isinstance(r, UserRating) else _rejection(r) for r in given
    ]
    statuses = [item["status"] for item in items]
    counts = {name: statuses.count(name) for name in ("applied", "waiting", "rejected")}
    if items and counts["rejected"] == len(items):
        return JSONResponse({"error": items[0]["error"], **counts, "items": items}, 400)
    return JSONResponse({**counts, "items": items})


def _receipt(rating: UserRating, rated: str | InputError | None) -> dict[str, Any]:
    if isinstance(rated, InputError):
        return _rejection(rated)
    if rated is None:
        return {"status": "waiting", "score": rating.score}
    key = "session_id" if rating.of_session else "id"
    return {"status": "applied", "score": rating.score, key: rated}


def _rejection(error: InputError) -> dict[str, Any]:
    return {"status": "rejected", **refusal_of(error)}
