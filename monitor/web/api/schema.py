"""What the API's routes share: bounded JSON bodies, msgspec replies, and their OpenAPI models."""

from collections.abc import Callable, Coroutine, Iterator, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, get_args, get_origin

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from msgspec import Struct
from pydantic import BaseModel, Field, create_model

from monitor.errors import InputError
from monitor.formats.bodies import Body
from monitor.ingest.http import read_body
from monitor.store.decisions import MAX_COMMENT
from monitor.web.inputs import MAX_BODY, Paged
from scorers.jsontext import loads

T = TypeVar("T")

_encode = msgspec.json.Encoder(enc_hook=str).encode


class Page(Struct, Generic[T]):
    """Give `next` as `cursor` for the following page; it is null on the last."""

    items: list[T]
    next: str | None


class Commented(Body):
    """The body of a decision."""

    comment: Annotated[str, Field(max_length=MAX_COMMENT)] = ""


class Refusal(BaseModel):
    error: str
    reason: str | None = None
    agents: list[str] = []
    """With a 409 for an id that several agents use: the choices for `agent`."""


class _JsonRequest(Request):
    """Its body is JSON whatever its Content-Type, and is read as all other JSON is."""

    @classmethod
    async def read(cls, request: Request) -> "_JsonRequest":
        headers = [pair for pair in request.scope["headers"] if pair[0] != b"content-type"]
        read = cls({**request.scope, "headers": [*headers, (b"content-type", b"application/json")]})
        read._body = await read_body(request, MAX_BODY)
        try:
            read._json = loads(read._body) if read._body else None
        except ValueError as error:
            raise InputError(f"the body is not valid JSON: {error}") from None
        return read


class _JsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        known = sorted(self._query_names())

        async def checked(request: Request) -> Response:
            # A misspelt filter that was ignored would give a wrong list in silence.
            for name in request.query_params:
                if name not in known:
                    takes = ", ".join(known) or "none"
                    raise InputError(f"{name[:64]}: no such parameter; this route takes {takes}")
            has_body = self.body_field is not None
            return await handle(await _JsonRequest.read(request) if has_body else request)

        return checked

    def _query_names(self) -> Iterator[str]:
        for field in self.dependant.query_params:
            yield from getattr(field.field_info.annotation, "model_fields", [field.alias])


def new_router(tag: str) -> APIRouter:
    return APIRouter(
        prefix="/api",
        tags=[tag],
        route_class=_JsonRoute,
        # Only for the document: `Access` checks the token.
        dependencies=[Depends(HTTPBearer(scheme_name="read_token", auto_error=False))],
        responses={
            "4XX": {"description": "Refused; `error` says why.", "model": Refusal},
            503: {"description": "The store is unavailable.", "model": Refusal},
        },
        generate_unique_id_function=lambda route: route.name,
    )


@cache
def model_of(kind: Any) -> Any:
    """A type that describes a reply to FastAPI, with a pydantic model for each msgspec Struct."""
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if isinstance(origin, type) and issubclass(origin, Struct):
        may_omit = origin.__struct_config__.omit_defaults
        fields: dict[str, Any] = {
            field.name: (model_of(field.type), None if may_omit and not field.required else ...)
            for field in msgspec.structs.fields(kind)
        }
        name = "".join(each.__name__ for each in (*arguments, origin))
        return create_model(name, __doc__=origin.__doc__, **fields)
    if origin in (Union, UnionType):
        return Union[tuple(map(model_of, arguments))]  # noqa: UP007
    return origin[tuple(map(model_of, arguments))] if origin in (list, dict, Sequence) else kind


def reply(value: Any, status: int = 200) -> Response:
    return Response(_encode(value), status, media_type="application/json")


def cursor_after(shown: Sequence[Any], total: int, query: Paged) -> str | None:
    """For a page that may end before its limit."""
    end = query.cursor + (len(shown) or query.limit)
    return str(end) if end < total else None


def page_of(found: Sequence[Any], query: Paged) -> Response:
    """`found` holds one more than the limit if another page follows."""
    following = str(query.cursor + query.limit) if len(found) > query.limit else None
    return reply(Page(list(found[: query.limit]), following))
