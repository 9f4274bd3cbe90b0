"""What requests bring: the running service, query parameters, and bodies of limited size."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import Depends, Path, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.datastructures import ImmutableMultiDict

from monitor.config.auth import Person
from monitor.errors import ForbiddenError, InputError
from monitor.ingest.http import read_body
from monitor.store.decisions import Signature
from monitor.store.search import OutcomeFilter
from monitor.store.sessions import Order
from monitor.web.access import READING_METHODS, SIGN_IN, SIGN_OUT
from monitor.web.context import Services
from scorers.text import folded_words

Model = TypeVar("Model", bound=BaseModel)

MAX_BODY = 16 * 2**20
MAX_SIGN_IN_BODY = 16 * 2**10
MAX_FORM_FIELDS = 1000
MAX_SEARCH_WORDS = 32
MAX_LABEL_FILTERS = 8
MAX_ID = 2**31 - 1
PAGE_SIZE = 50


class _AnyText(PathConvertor):
    regex = "(?s:.+)"  # users' ids may hold slashes and line breaks


register_url_convertor("text", _AnyText())


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _person(request: Request) -> Person:
    person: Person = request.scope["person"]
    return person


async def require_role(request: Request) -> None:
    """Guards every route, so that a new one cannot forget to: only a reviewer changes anything."""
    if request.method in READING_METHODS or request.scope["path"] in (SIGN_IN, SIGN_OUT):
        return
    if (person := await _person(request)).role != "reviewer":
        raise ForbiddenError(f"only a reviewer may do this, and {person.name} is a viewer")


async def _signer(request: Request) -> Callable[[str], Signature]:
    name, services = (await _person(request)).name, await _services(request)
    return lambda comment: Signature.of(name, comment, services.recorder.privacy.redactor)


async def _body(request: Request) -> bytes:
    return await read_body(
        request, MAX_SIGN_IN_BODY if request.scope["path"] == SIGN_IN else MAX_BODY
    )


def _form(body: Annotated[bytes, Depends(_body)]) -> ImmutableMultiDict[str, str]:
    """Empty fields are left out, and line breaks are as they were before the browser sent them."""
    try:
        fields = parse_qsl(body.decode(), max_num_fields=MAX_FORM_FIELDS)
    except ValueError:
        raise InputError("the body is not a form of these pages") from None
    return ImmutableMultiDict([(name, value.replace("\r\n", "\n")) for name, value in fields])


Running = Annotated[Services, Depends(_services)]
Asker = Annotated[Person, Depends(_person)]
Sign = Annotated[Callable[[str], Signature], Depends(_signer)]
"""Signs a decision as the person who asks, with their comment."""
Form = Annotated[ImmutableMultiDict[str, str], Depends(_form)]
Id = Annotated[int, Path(ge=1, le=MAX_ID)]


def from_form(fields: Mapping[str, Any], model: type[Model]) -> Model:
    """A form's fields, which are all text, as the body that the API takes."""
    try:
        return model.model_validate(fields, strict=False)
    except ValidationError as error:
        raise InputError(first_fault(error.errors())) from None


def first_fault(faults: Sequence[Any]) -> str:
    place = ".".join(
        str(step) for step in faults[0]["loc"] if step not in ("body", "query", "path")
    )
    return f"{place or 'the body'}: {faults[0]['msg'].removeprefix('Value error, ')}"


class Parameters(BaseModel):
    """An empty parameter is as good as none: forms and dashboards send them."""

    @model_validator(mode="before")
    @classmethod
    def _without_empty(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != ""}


class Paged(Parameters):
    limit: Annotated[int, Field(ge=1, le=200)] = PAGE_SIZE
    cursor: Annotated[int, Field(ge=0, le=MAX_ID, description="`next` of the page before.")] = 0


class OfAgent(Parameters):
    agent: Annotated[str | None, Field(description="Needed where agents share the id.")] = None


class SessionPage(Paged, OfAgent):
    pass


def _in_utc(time: datetime) -> datetime:
    try:
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


Moment = Annotated[datetime, AfterValidator(_in_utc)]


class Filters(Parameters):
    agent: str | None = None
    version: str | None = None
    model: str | None = None
    dimension: str | None = None
    outcome: OutcomeFilter | None = None
    since: Moment | None = None
    until: Moment | None = None


class SessionSearch(Filters, Paged):
    model_config = ConfigDict(extra="forbid")

    order: Order = "worst"


def _named_labels(labels: list[str]) -> list[str]:
    given = [label for label in labels if label]
    if not all(all(label.partition(":")) for label in given):
        raise ValueError("give NAME:VALUE, such as tenant:globex")
    return given


def _searchable(text: str) -> str:
    if text.strip() and not 0 < len(set(folded_words(text))) <= MAX_SEARCH_WORDS:
        raise ValueError(f"give 1 to {MAX_SEARCH_WORDS} words, made of letters or digits")
    return text


class Search(Filters):
    model_config = ConfigDict(extra="forbid")

    label: Annotated[
        list[str],
        Field(max_length=MAX_LABEL_FILTERS, description="NAME:VALUE. Each one given must match."),
        AfterValidator(_named_labels),
    ] = []
    tool: Annotated[str | None, Field(description="A tool that the turn called.")] = None
    cause: Annotated[str | None, Field(description="The id of a cause that it failed by.")] = None
    q: Annotated[
        Annotated[str, Field(max_length=1000), AfterValidator(_searchable)] | None,
        Field(description="Words that are all in the turn's kept text."),
    ] = None
    limit: Annotated[int, Field(ge=1, le=200)] = PAGE_SIZE
    cursor: Annotated[
        str | None,
        Field(
            pattern=r"^-?[0-9]{1,12}(\.[0-9]{1,30})?_[0-9]{1,18}$",
            description="`next` of the page before.",
        ),
    ] = None


AgentQuery = Annotated[OfAgent, Query()]
SessionQuery = Annotated[SessionPage, Query()]
SessionSearchQuery = Annotated[SessionSearch, Query()]
PageQuery = Annotated[Paged, Query()]
SearchQuery = Annotated[Search, Query()]
