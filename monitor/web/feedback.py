"""POST /v1/feedback."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from monitor.errors import InputError, TooLargeError, UnavailableError
from monitor.pipeline.feedback import Feedback
from monitor.sources.feedback import read_rating
from monitor.web.ingest import BODY_SECONDS, status_of

MAX_BODY_BYTES = 65_536
MAX_AT_ONCE = 1000


def feedback_route(feedback: Feedback) -> Route:
    # A thread of its own: ratings that wait for the store must not hold up the inbox.
    thread = ThreadPoolExecutor(1, "feedback")
    slots = asyncio.Semaphore(MAX_AT_ONCE)

    async def rate(request: Request) -> Response:
        try:
            if slots.locked():
                raise UnavailableError("too many ratings at once")
            async with slots:
                rating = read_rating(await _body(request))
                loop = asyncio.get_running_loop()
                result_id = await loop.run_in_executor(thread, feedback.submit, rating)
        except (InputError, UnavailableError) as error:
            return JSONResponse({"error": str(error)}, *status_of(error))
        if result_id is None:
            return JSONResponse({"status": "waiting", "score": rating.score}, 202)
        return JSONResponse({"status": "applied", "score": rating.score, "id": result_id})

    return Route("/v1/feedback", rate, methods=["POST"])


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                if len(body) > MAX_BODY_BYTES:
                    raise TooLargeError(f"a rating has at most {MAX_BODY_BYTES:,} bytes")
    except (ClientDisconnect, TimeoutError):
        raise UnavailableError(f"the body did not arrive within {BODY_SECONDS} s") from None
    return bytes(body)
