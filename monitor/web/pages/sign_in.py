"""Trades the read token for a session cookie."""

import re

from fastapi import Request, Response

from monitor.web.access import SESSION_COOKIE, SESSION_SECONDS, SIGN_IN, is_token, new_session
from monitor.web.inputs import Form, Running
from monitor.web.pages.render import new_router, render, see, set_cookie

router = new_router()

# Browsers read "//host" and "/\host" as another site, and drop tabs and line breaks first.
_OWN_ADDRESS = re.compile(r"/(?!/)[^\\\x00-\x20]*")


@router.get(SIGN_IN)
def sign_in_page(request: Request, services: Running, next: str = "/") -> Response:
    if services.config.auth.read_token is None:
        return see("/")
    return render(request, "sign_in.html", wanted=next)


@router.post(SIGN_IN)
def sign_in(request: Request, services: Running, form: Form) -> Response:
    token, wanted = services.config.auth.read_token, form.get("next", "/")
    if token is None:
        return see("/")
    if not is_token(form.get("token", "").encode(), token):
        return render(request, "sign_in.html", 401, wanted=wanted)
    response = see(wanted if _OWN_ADDRESS.fullmatch(wanted) else "/")
    set_cookie(request, response, SESSION_COOKIE, new_session(token), SESSION_SECONDS)
    return response


@router.post("/sign-out")
def sign_out() -> Response:
    response = see(SIGN_IN)
    response.delete_cookie(SESSION_COOKIE)
    return response
