"""Reads retrieved documents, as retrievers and records give them."""

from typing import Any

from monitor.formats.messages import (
    first,
)
from scorers.jsontext import as_text


def find_documents(value: Any) -> list[str]:
    """The texts in a retriever's decoded output or a record's `context`."""
    if type(value) is dict:
        inner = first(value, ("documents", "docs", "nodes", "results", "output", "outputs"))
        value = inner if type(inner) is list else [value]
    items = value if type(value) is list else [value]
    return [text for item in items if (text := _document_text(item))]


def _document_text(item: Any) -> str:
    if type(item) is list and len(item) == 2 and type(item[1]) in (int, float):
        item = item[0]  # a document and its score
    if type(item) is not dict:
        return as_text(item)
    text = first(item, ("content", "page_content", "pageContent", "text", "document"))
    if type(text) is str:
        return text
    inner = text or first(item, ("node", "kwargs", "text_resource"))
    if inner:
        return _document_text(inner)
    return "" if item.keys() <= {"id", "score", "metadata"} else as_text(item)
