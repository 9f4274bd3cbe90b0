"""Picks an interaction's labels from the attributes and metadata that came with it."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from scorers import Interaction
from scorers.interaction import SOURCES_MISSING
from scorers.jsontext import as_text, decoded
from scorers.pii.credentials import names_a_credential
from scorers.text import fold_name, name_words

MAX_LABELS = 32
MAX_LENGTH = 64
"""Of a name, and of a value."""

# Emitters put the application's own values under these.
_USERS_OWN = re.compile(
    r"(?:(?:langfuse\.(?:trace|observation)|langsmith|ai\.telemetry)\.)?metadata\."
    r"|traceloop\.association\.properties\.|ai\.settings\.context\."
)
# The rest of their namespaces describes the run itself, as do these of OpenTelemetry's own.
_RESERVED = re.compile(
    r"(?:gen_ai|llm|ai|input|output|tool|tool_call|retrieval|embedding|reranker|openinference"
    r"|langfuse\.(?:trace|observation|internal)|langsmith|mlflow|traceloop|llamaindex|gcp\.vertex"
    r"|function|logfire|pydantic_ai|code|exception|telemetry|process|thread|url|http\.request"
    r"|http\.url|http\.target|session|service\.(?:name|version|instance))(?:\.|$)"
    rf"|ls_|langgraph_|checkpoint_|(?:input_missing|{SOURCES_MISSING}|events|final_result)$"
)
_CONTENT = frozenset(
    "answer args arguments body comment completion content description feedback input instructions "
    "message messages msg note notes output prompt query question reply response result statement "
    "raw reason subject summary term text title transcript utterance".split()
)
_PEOPLE = frozenset(
    "account author buyer caller cardholder client contact customer employee enduser guest "
    "holder member owner passenger patient person recipient requester sender student "
    "subscriber user visitor".split()
)
_IDENTIFIERS = frozenset(
    "id identifier ids uid uuid guid name login handle number no key ref hash".split()
)
_PERSONAL = re.compile(
    r"e?mail|phone|mobile|msisdn|fax|address|addr|street|zip|zipcode|postcode|postal|ip|ssn|passport"
    r"|dob|birth\w*|lat|lon|latitude|longitude|cookie|iban|uid|sub|surname"
    r"|(?:user|first|last|full|given|family|nick|display)name|(?:user|customer|device|distinct)id"
)


def labels_from(*sources: Mapping[str, Any]) -> dict[str, str]:
    """The scalar values that are short enough and no content. An earlier source wins a name."""
    labels: dict[str, str] = {}
    for source in sources:
        for key, value in source.items():
            if key == "metadata" and type(nested := decoded(value)) is dict:  # OpenInference
                labels = labels | {k: v for k, v in labels_from(nested).items() if k not in labels}
            elif type(value) in (str, int, float, bool) and (name := _label_name(key[:200])):
                text = as_text(value)
                if 0 < len(text) <= MAX_LENGTH:
                    labels.setdefault(name, text)
    return labels


def permitted_labels(interaction: Interaction, listed: Collection[str]) -> dict[str, str]:
    """Its labels without those that identify a person and are not `listed`, and within the cap."""
    said = (interaction.input, interaction.output)
    kept = {name: interaction.labels[name] for name in listed if name in interaction.labels}
    for name, value in interaction.labels.items():
        if len(kept) < MAX_LABELS and not identifies_a_person(name) and value not in said:
            kept[name] = value
    return kept


@lru_cache(4096)
def _label_name(key: str) -> str | None:
    name = key[prefix.end() :] if (prefix := _USERS_OWN.match(key)) else key
    words = name_words(name)
    if not words or len(name) > MAX_LENGTH or _RESERVED.match(name):
        return None
    return None if words[-1] in _CONTENT or names_a_credential(name) else name


@lru_cache(4096)
def identifies_a_person(name: str) -> bool:
    """`user.id`, `customer` and `email` do; `user.tier` and `tenant_id` do not."""
    words = name_words(name)
    if any(map(_PERSONAL.fullmatch, [*words, fold_name(name)])) or words == ["name"]:
        return True
    if words[-1] in _PEOPLE or words[-1] == "by":  # as in created_by
        return True
    return words[-1] in _IDENTIFIERS and words[0] != "cloud" and not _PEOPLE.isdisjoint(words)
