"""The HTTP listeners."""

import asyncio
import contextlib
import socket
from collections.abc import Iterator

import uvicorn
from starlette.types import ASGIApp

from monitor.errors import InputError

REQUEST_DRAIN_SECONDS = 3
BACKLOG = 2048


def listen(host: str, port: int, setting: str) -> socket.socket:
    """Bound before anything else starts, so that a busy port fails at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(f"cannot listen on {host}:{port}: {cause}; see {setting}") from None
    # Its connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class HttpServer(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        config = uvicorn.Config(
            app,
            http="httptools",
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            # asyncio accepts so many at once, and out of file descriptors retries each of them.
            backlog=1,
            timeout_keep_alive=120,  # longer than the senders', so that they close first
            timeout_graceful_shutdown=REQUEST_DRAIN_SECONDS,
        )
        super().__init__(config)
        self._listener = listener
        self._stopped = asyncio.Event()

    async def run_until_stopped(self) -> None:
        await self.serve([self._listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._listener.listen(BACKLOG)  # asyncio has shortened the kernel's queue to its own

    def stop(self) -> None:
        self._stopped.set()

    async def main_loop(self) -> None:
        await self._stopped.wait()  # uvicorn's own wakes ten times a second

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the service stops its parts in order
