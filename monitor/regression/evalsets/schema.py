"""What an eval set's JSON may hold, and errors that name the path of whatever is wrong in it."""

from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_snake

from monitor.errors import InputError

_KINDS = {"string": "text", "list": "a list", "dict": "an object", "model": "an object"}

snake_case = lru_cache(1024)(to_snake)

Name = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
"""An id, which people also type as a number."""
Texts = Annotated[
    list[str], BeforeValidator(lambda value: [value] if type(value) is str else value)
]
"""A list of texts, or a single one."""


class Open(BaseModel):
    """Keys may be in snake_case or camelCase, and null means absent."""

    model_config = ConfigDict(extra="allow", protected_namespaces=(), defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _in_snake_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {snake_case(key): value for key, value in given.items() if value is not None}


class Closed(Open):
    """Refuses other keys: one of them may hold an expectation that would go unchecked."""

    model_config = ConfigDict(extra="forbid")


Model = TypeVar("Model", bound=Open)


def validated(model: type[Model], value: Any, path: str = "") -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        fault = min(error.errors(), key=lambda fault: len(fault["loc"]))  # the outermost
    steps, kind = fault["loc"], fault["type"]
    if kind == "missing":
        keys = ", ".join(name[:30] for name in list(fault["input"])[:8]) or "nothing"
        steps, message = steps[:-1], f"has no `{steps[-1]}` (it has {keys})"
    elif kind == "extra_forbidden":
        key = str(steps[-1])[:60]
        steps, message = steps[:-1], f"has `{key}`, which is no part of an ADK eval set"
    elif expected := _KINDS.get(kind.removesuffix("_type")):
        message = f"must be {expected}"
    else:
        message = fault["msg"].replace("Input should", "must")
    path += "".join(f"[{step}]" if type(step) is int else f".{step}" for step in steps)
    raise InputError(f"{path.removeprefix('.') or 'the top level'} {message}")


class Call(Closed):
    id: str | None = None
    name: str
    args: dict[str, Any] = {}
    expected_response: Any = None
    partial_args: Any = None
    will_continue: Any = None


class Part(Open):
    text: str | None = None
    thought: bool = False
    function_call: Call | None = None


class Content(Closed):
    role: Any = None
    parts: list[Part] = []


class Question(Content):
    parts: list[Part]


class Event(Open):
    content: Content | None = None


class IntermediateData(Closed):
    tool_uses: list[Call] = []
    tool_responses: list[dict[str, Any]] = []
    intermediate_responses: Any = None
    invocation_events: list[Event] = []


class RubricContent(Open):
    text_property: str


class AdkRubric(Open):
    rubric_id: Name
    rubric_content: RubricContent
    type: str | None = None
    weight: float = 1


class Invocation(Closed):
    user_content: Question
    final_response: Content | None = None
    intermediate_data: IntermediateData | None = None
    rubrics: list[AdkRubric] = []
    invocation_id: Any = None
    creation_timestamp: Any = None
    duration: Any = None
    model_duration: Any = None
    tool_duration: Any = None
    app_details: Any = None


class SessionInput(Open):
    app_name: str | None = None
    user_id: Name | None = None
    state: dict[str, Any] = {}
    events: list[Any] = []


class AdkCase(Open):
    eval_id: Name
    session_input: SessionInput | None = None
    conversation: list[Invocation] | None = None
    conversation_scenario: Any = None
    final_session_state: Any = None
    rubrics: list[AdkRubric] = []
    metadata: Any = None


class LegacyCall(Closed):
    tool_name: str
    tool_input: dict[str, Any] = {}
    mock_tool_output: Any = None


class LegacyTurn(Closed):
    query: str
    reference: str | None = None
    expected_tool_use: list[LegacyCall] | None = None
    expected_intermediate_agent_responses: Any = None


class LegacyCase(Open):
    name: Name
    data: list[LegacyTurn]
    initial_session: SessionInput | None = None


class EvalSet(Open):
    eval_cases: list[Any] | None = None
    test_files: Texts | None = None


class Evidence(Closed):
    dimension: str
    quotes: Texts = []


class RealValue(Closed):
    made_up: str
    digest: Annotated[str, Field(pattern=r"^[0-9]{1,4}:[0-9a-f]+$")]


class Harvested(Open):
    """What `cases export` writes beside an interaction's own fields."""

    failed_dimensions: Texts | None = None
    comment: str | None = None
    failed_output: str | None = None
    failure_evidence: list[Evidence] = []
    outcomes: Texts = []
    passed_dimensions: Texts = []
    allow: Texts = []
    approved_writes: list[Call] | None = None
    agent_writes: Texts = []
    real_values: list[RealValue] = []


class CriteriaFile(Open):
    criteria: dict[str, Any]
    multi_run_config: Any = None


class Criterion(Open):
    """Any other key is a setting of its scorer."""

    threshold: Any = None


class RubricList(Open):
    rubrics: list[AdkRubric] = []
