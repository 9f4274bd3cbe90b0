"""Bodies and replies are msgspec types, which FastAPI does not know: this puts them in OpenAPI."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from msgspec import UNSET, Struct, UnsetType

from monitor.web.inputs import Paged

T = TypeVar("T")

_encode = msgspec.json.Encoder(enc_hook=str).encode
_types: list[Any] = []
"""Those that routes name. Their schemas are made only when the document is asked for."""


class Page(Struct, Generic[T]):
    """Give `next` as `cursor` for the following page; it is null on the last."""

    items: list[T]
    next: str | None


class Refusal(Struct):
    error: str
    reason: str | UnsetType | None = UNSET


def new_router(tag: str) -> APIRouter:
    responses: dict[int | str, dict[str, Any]] = {
        "4XX": {"description": "Refused; `error` says why.", **_content(Refusal)},
        503: {"description": "The store is unavailable.", **_content(Refusal)},
    }
    return APIRouter(
        prefix="/api",
        tags=[tag],
        responses=responses,
        generate_unique_id_function=lambda route: route.name,
    )


def gives(kind: Any, takes: Any = None, status: int = 200) -> dict[str, Any]:
    """The arguments of a route's decorator."""
    body = None if takes is None else {"requestBody": {"required": True, **_content(takes)}}
    return {"status_code": status, "responses": {status: _content(kind)}, "openapi_extra": body}


def reply(value: Any, status: int = 200) -> Response:
    return Response(_encode(value), status, media_type="application/json")


def page_of(found: Sequence[Any], query: Paged) -> Response:
    """`found` holds one more than the limit if another page follows."""
    following = str(query.cursor + query.limit) if len(found) > query.limit else None
    return reply(Page(list(found[: query.limit]), following))


def _content(kind: Any) -> dict[str, Any]:
    _types.append(kind)
    return {"content": {"application/json": {"schema": {"$ref": f"#/type/{len(_types) - 1}"}}}}


router = APIRouter(include_in_schema=False)


@router.get("/api/openapi.json")
@router.get("/openapi.json")
def openapi(request: Request) -> Response:
    return reply(_document(request.app))


@cache
def _document(site: FastAPI) -> dict[str, Any]:
    document = get_openapi(title=site.title, version=site.version, routes=site.routes)
    schemas, components = msgspec.json.schema_components(
        _types, ref_template="#/components/schemas/{name}"
    )
    for operations in document["paths"].values():
        for operation in operations.values():
            for part in (operation.get("requestBody", {}), *operation["responses"].values()):
                for media in part.get("content", {}).values():
                    if reference := media.get("schema", {}).get("$ref"):
                        media["schema"] = schemas[int(reference.rpartition("/")[2])]
    bearer = {"read_token": {"type": "http", "scheme": "bearer"}}
    document["components"] = {"schemas": components, "securitySchemes": bearer}
    return document | {"security": [{"read_token": []}, {}]}
