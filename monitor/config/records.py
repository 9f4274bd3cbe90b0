"""How plain JSON and CSV records are read as interactions."""

from pydantic import field_validator

from monitor.config.section import Section
from scorers import Interaction

RECORD_FIELDS = (*Interaction.__struct_fields__, "messages", "choices", "response", "format_rules")


class RecordsConfig(Section):
    fields: dict[str, str] = {}
    """Where each field of an interaction is in a record, such as `input: request.question` or
    `output: response.choices[0].message.content`. For CSV, the column's name."""

    @field_validator("fields")
    @classmethod
    def _name_fields(cls, fields: dict[str, str]) -> dict[str, str]:
        for name, path in fields.items():
            if name not in RECORD_FIELDS:
                raise ValueError(f"{name} is not a field; use one of {', '.join(RECORD_FIELDS)}")
            if not path.strip():
                raise ValueError(f"{name} needs a path, such as request.question")
        return fields
