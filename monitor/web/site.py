"""The JSON API and the review pages."""

import msgspec
from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse

from monitor.store import results
from monitor.web.context import Services


def create_site(services: Services) -> FastAPI:
    site = FastAPI(title="agent-monitor", docs_url=None, redoc_url=None)

    @site.get("/api/interactions/{key:path}")
    def interaction(key: str) -> Response:
        with services.store.read() as conn:
            found = results.find(conn, services.recorder.privacy.key(key))
        if not found:
            reason, detail = services.pipeline.why_not_scored(key) or (None, "no such interaction")
            return JSONResponse({"error": detail, "reason": reason}, 404)
        body = msgspec.to_builtins(found[0].result) | {"text_kept": found[0].text_kept}
        return JSONResponse(body)

    return site
