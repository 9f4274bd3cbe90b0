"""Trades a token for a session cookie."""

import re

from fastapi import Request, Response

from monitor.web.access import SIGN_IN, SIGN_OUT
from monitor.web.inputs import Form, Running
from monitor.web.pages.render import new_router, render, see, set_cookie
from monitor.web.people import SESSION_COOKIE, SESSION_SECONDS, new_session
from monitor.web.sign_in_limit import LimitedTokens, TooManyTriesError

router = new_router()

# Browsers read "//host" and "/\host" as another site, and drop tabs and line breaks first.
_OWN_ADDRESS = re.compile(r"/(?!/)[^\\\x00-\x20]*")


@router.get(SIGN_IN)
def sign_in_page(request: Request, services: Running, next: str = "/") -> Response:
    if services.config.auth.ingest_token is None:
        return see("/")
    return render(request, "sign_in.html", wanted=next)


@router.post(SIGN_IN)
async def sign_in(request: Request, services: Running, form: Form) -> Response:
    token, wanted = form.get("token", "").strip().encode(), form.get("next", "/")
    if services.config.auth.ingest_token is None:
        return see("/")
    tokens: LimitedTokens = request.app.state.sign_ins
    try:
        if tokens.holder_of(token, request) is None:
            return render(request, "sign_in.html", 401, wanted=wanted)
    except TooManyTriesError as error:
        refusal = render(request, "sign_in.html", 429, wanted=wanted, limit=str(error))
        refusal.headers.update(error.headers)
        return refusal
    response = see(wanted if _OWN_ADDRESS.fullmatch(wanted) else "/")
    set_cookie(request, response, SESSION_COOKIE, new_session(token), SESSION_SECONDS)
    return response


@router.post(SIGN_OUT)
def sign_out() -> Response:
    response = see(SIGN_IN)
    response.delete_cookie(SESSION_COOKIE)
    return response
