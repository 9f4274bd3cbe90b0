"""OTLP/gRPC. Requests go into the inbox as the bytes that they came as."""

import asyncio
import hmac
import os
import socket
from collections.abc import AsyncIterator
from functools import partial

import grpc
from grpc.aio import Server, ServicerContext

from monitor.config import Config
from monitor.errors import InputError, TooLargeError, UnavailableError
from monitor.formats.compression import MAX_BODY_BYTES
from monitor.formats.otlp import Export, Signal
from monitor.ingest.admission import Ingest, count_unauthorized, otlp_response
from monitor.ingest.inbox.reader import OTLP_KINDS

METRICS_SERVICE = "opentelemetry.proto.collector.metrics.v1.MetricsService"
SERVICES: dict[Signal, str] = {
    "traces": "opentelemetry.proto.collector.trace.v1.TraceService",
    "logs": "opentelemetry.proto.collector.logs.v1.LogsService",
}
READ_AT_ONCE = 4
"""gRPC hands over a request only when it has all of it, so their number bounds the memory."""
READ_SECONDS = 30

_OPTIONS = [
    ("grpc.so_reuseport", 0),  # or a second monitor would silently take half of the traffic
    ("grpc.max_receive_message_length", MAX_BODY_BYTES),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
]

Context = ServicerContext[bytes, bytes]


async def start_grpc(config: Config, ingest: Ingest) -> Server:
    """Raises InputError if the port cannot be had."""
    address = _free_address(config.server.host, config.server.grpc_port)
    server = grpc.aio.server(options=_OPTIONS)
    receiver = _Receiver(config, ingest)
    for signal, service in SERVICES.items():
        # Declared as a stream, which is the same on the wire, to read the token before the body.
        method: grpc.RpcMethodHandler[bytes, bytes]
        method = grpc.stream_unary_rpc_method_handler(partial(receiver.export, signal))
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service, {"Export": method})]
        )
    discard: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_unary_rpc_method_handler(_discard)
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(METRICS_SERVICE, {"Export": discard})]
    )
    server.add_insecure_port(address)
    await server.start()
    return server


async def _discard(_requests: AsyncIterator[bytes], _context: Context) -> bytes:
    """The one variable that points an SDK's traces here also sends its metrics."""
    return b""


def _free_address(host: str, port: int) -> str:
    """Tried here first, since gRPC prints a page about a failure and raises without its cause."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            bound = probe.getsockname()[0]
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on {host}:{port}: {cause}; see --grpc-port") from None
    return f"[{bound}]:{port}" if family == socket.AF_INET6 else f"{bound}:{port}"


class _Receiver:
    def __init__(self, config: Config, ingest: Ingest) -> None:
        token = config.auth.ingest_token
        self._credentials = f"Bearer {token.get_secret_value()}".encode() if token else None
        self._ingest = ingest
        self._reading = asyncio.Semaphore(READ_AT_ONCE)

    async def export(self, signal: Signal, _requests: object, context: Context) -> bytes:
        await self._check_access(context)
        try:
            with self._ingest.admit() as admission:
                body = await self._read(context)
                admission.claim(len(body))
                export = await admission.submit(OTLP_KINDS[signal, "protobuf"], body)
        except UnavailableError as error:
            await context.abort(grpc.StatusCode.UNAVAILABLE, str(error))
        except TooLargeError as error:
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, str(error))
        except InputError as error:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        assert isinstance(export, Export)
        return otlp_response(signal, export).SerializeToString()

    async def _check_access(self, context: Context) -> None:
        """gRPC keeps Host to itself. Browsers, which that check is for, cannot speak HTTP/2
        without TLS; one that comes through a proxy still says where it is from."""
        headers = {name: str(value) for name, value in context.invocation_metadata() or ()}
        if self._credentials is None:
            if "origin" in headers:
                count_unauthorized("a web page called over gRPC")
                await context.abort(grpc.StatusCode.PERMISSION_DENIED, "web pages are refused")
        elif not hmac.compare_digest(headers.get("authorization", "").encode(), self._credentials):
            count_unauthorized("the ingest token is needed over gRPC, as a bearer token")
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "a valid bearer token is needed")

    async def _read(self, context: Context) -> bytes:
        try:
            async with self._reading, asyncio.timeout(READ_SECONDS):
                body = await context.read()
        except TimeoutError:
            raise UnavailableError("the request took too long to arrive") from None
        if not isinstance(body, bytes):  # gRPC has refused it for its size, or the sender is gone
            raise UnavailableError("the request did not arrive whole")
        return body
