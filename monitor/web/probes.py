"""/metrics, /healthz and /readyz: no user text, so no token."""

from prometheus_client.exposition import choose_encoder
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from monitor.exporters.prometheus import REGISTRY
from monitor.health import Health

PROBE_PATHS = ("/metrics", "/healthz", "/readyz")


def probe_routes(health: Health) -> list[Route]:
    def metrics(request: Request) -> Response:
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(REGISTRY), headers={"Content-Type": media_type})

    async def alive(_: Request) -> Response:
        return JSONResponse({"status": "alive"})

    async def ready(_: Request) -> Response:
        if problems := health.problems:
            return JSONResponse({"status": "not ready", "problems": problems}, 503)
        if warnings := health.warnings:
            return JSONResponse({"status": "degraded", "warnings": warnings})
        return JSONResponse({"status": "ready"})

    return list(map(Route, PROBE_PATHS, (metrics, alive, ready)))
