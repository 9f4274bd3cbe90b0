"""Templates, and the filters that they use."""

import time
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from monitor.series import OUTCOME_FINGERPRINT
from monitor.store.decisions import MAX_COMMENT
from monitor.web.blind import UNRATED, Unrated, is_unrated
from monitor.web.pages.evidence import marked
from monitor.web.people import SESSION_COOKIE
from scorers.text import excerpt

_UNITS = (("d", 86400, 2), ("h", 3600, 1), ("min", 60, 1))
"""A unit's name and seconds, and the least number of it that is shown."""


def new_router() -> APIRouter:
    return APIRouter(include_in_schema=False)


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    services = request.app.state.services
    here: str = request.scope["path"]

    def changed(**changes: object) -> str:
        """This page's address with other parameters, from its first page unless told."""
        given = {name: request.query_params.getlist(name) for name in request.query_params}
        return link(quote(here), **{**given, "cursor": None, "now": None, **changes})

    page = _templates().get_template(template)
    shared = {"config": services.config, "notice": services.notice, "status": status}
    shared["chosen_agent"] = request.query_params.get("agent") if here.count("/") == 1 else None
    shared["person"] = request.scope.get("person")
    shared["has_session"] = SESSION_COOKIE in request.cookies
    # Whoever has just changed something on a page has already chosen to see it.
    shared["reveals"] = request.method == "POST" or {"reveal", "saved"} & {*request.query_params}
    UNRATED.set(Unrated(request))
    return HTMLResponse(page.render(here=here, changed=changed, **shared, **values), status)


def see(path: str, /, **parameters: object) -> RedirectResponse:
    return RedirectResponse(link(path, **parameters), 303)


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    # TLS ends at a proxy, so only the browser knows the scheme. Lax lets links in alerts work.
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")


def link(path: str, /, **parameters: object) -> str:
    given = {name: value for name, value in parameters.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def segment(identifier: str) -> str:
    return quote(identifier, safe="")


def pretty(value: Any) -> str:
    """A string as it is; anything else as JSON, on one line if that is short."""
    if isinstance(value, str):
        return value
    compact = msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=0)
    return (compact if len(compact) <= 100 else msgspec.json.format(compact)).decode()


def _clock(time: float | datetime, form: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    at = time.astimezone(UTC) if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
    return at.strftime(form)


def _duration(seconds: float) -> str:
    for unit, length, least in _UNITS:
        if seconds >= length * least:
            return f"{round(seconds / length):,} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s" if seconds >= 0.01 else "0 s"


def _ago(then: float | datetime) -> str:
    age = time.time() - (then.timestamp() if isinstance(then, datetime) else then)
    if -60 < age < 60:
        return "just now"
    return f"{_duration(age)} ago" if 0 < age < 30 * 86400 else _clock(then, "%Y-%m-%d")


def _share(part: float, whole: float) -> str:
    percent = 100 * part / whole if whole else 0
    if 0 < percent < 0.1:
        return "<0.1%"
    return f"{percent:.1f}%" if 0 < percent < 10 or 99 < percent < 100 else f"{percent:.0f}%"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("monitor.web"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "link": link,
        "MAX_COMMENT": MAX_COMMENT,
        "marked": marked,
        "OUTCOME_FINGERPRINT": OUTCOME_FINGERPRINT,
    }
    templates.tests["unrated"] = is_unrated
    templates.filters |= {
        "ago": _ago,
        "clock": _clock,
        "duration": _duration,
        "excerpt": excerpt,
        "number": "{:,}".format,
        "pretty": pretty,
        "score": lambda value, digits=2: "–" if value is None else f"{value:.{digits}f}",
        "segment": segment,
        "share": _share,
    }
    return templates
