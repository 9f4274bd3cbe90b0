"""Takes images, audio and files out of an interaction's texts, wherever they are written."""

import re
import string
from typing import Any

import msgspec

from scorers import Interaction, ToolCall

SHORTEST_UNLABELLED = 1024
"""Base64 that nothing names as media is taken for a file from this length."""

_SIGNATURES = {
    "iVBORw0KGgo": "image", "/9j/": "image", "R0lGOD": "image", "UklGR": "file",
    "SUQz": "audio", "T2dnUw": "audio", "JVBERi0": "file",
}  # fmt: skip
_CREDENTIALS = ("eyJ", "MII", "LS0tLS1")
"""A token, a key and a PEM file in base64 stay, for the scorer that looks for leaks."""
_KINDS = ("image", "audio", "video")
_TYPE_KEYS = ("mimeType", "mime_type", "media_type", "mediaType", "modality", "type")
_DATA_KEYS = ("data", "blob", "bytes", "base64", "b64_json")

_DIGIT = "[A-Za-z0-9+/]"
# Lines of 60 or more go on in the next, also where the line break is written as in JSON.
_FULL_LINE = rf"{_DIGIT}{{60,}}+(?:\r?\n|(?:\\r)?\\n)(?={_DIGIT}{{16}}|{_DIGIT}++=)"
_RUN = rf"(?:{_FULL_LINE})*+(?:{_DIGIT}|\\/)++=*+"
_ENCODED = re.compile(
    rf"data:(?P<type>[\w.+-]{{0,40}})(?:\\?/[\w.+;=-]{{1,100}})?;base64,{_RUN}"
    rf"|(?<!{_DIGIT})(?={_DIGIT}{{60}}){_RUN}"
)
_UNBROKEN = re.compile(rf"(?:{_DIGIT}|\\/){{{SHORTEST_UNLABELLED}}}")
_ALL_ENCODED = re.compile(r"[\w+/\r\n-]{60,}=*", re.ASCII)
_DIGITS = (string.ascii_letters + string.digits + "+/").encode()
_AS_MASK = bytes(byte in _DIGITS for byte in range(256))
_LONG_RUN = bytes([True]) * 60

_encode = msgspec.json.Encoder(enc_hook=str).encode


def remove_media(interaction: Interaction) -> None:
    """Put `[image]`, `[audio]`, `[video]` or `[file]` in their places, and list them."""
    encoded = _encode(interaction)
    if _LONG_RUN not in encoded.translate(_AS_MASK) and b";base64," not in encoded:
        return
    remover = _Remover()
    for field in ("input", "output", "instructions", "context", "error", "expected_output"):
        setattr(interaction, field, remover.clean(getattr(interaction, field)))
    for call in (*interaction.tool_calls, *(interaction.expected_tool_calls or ())):
        remover.clean_call(call)
    interaction.metadata = remover.clean(interaction.metadata)
    if remover.kinds:
        known = interaction.metadata.get("attachments")
        listed = [*(known if type(known) is list else ()), *remover.kinds]
        interaction.metadata["attachments"] = listed
    for message in interaction.history:
        message.content = remover.clean(message.content)
        for call in message.tool_calls or ():
            remover.clean_call(call)


def is_binary(encoded: str) -> bool:
    """Whether a long run of base64's characters is a file, and no word, number or credential."""
    start = encoded[:SHORTEST_UNLABELLED]
    is_mixed = start not in (start.lower(), start.upper()) and not start.isalpha()
    return start.startswith(tuple(_SIGNATURES)) or (is_mixed and not start.startswith(_CREDENTIALS))


class _Remover:
    def __init__(self) -> None:
        self.kinds: list[str] = []

    def clean_call(self, call: ToolCall) -> None:
        call.args, call.result = self.clean(call.args), self.clean(call.result)
        call.error = self.clean(call.error)

    def clean(self, value: Any) -> Any:
        if type(value) is str:
            return _ENCODED.sub(self._replace, value)
        if type(value) is list:
            return list(map(self.clean, value))
        if type(value) is not dict:
            return value
        kind = _stated_kind(value)
        return {
            key: self._note(kind) if kind and _is_payload(key, item) else self.clean(item)
            for key, item in value.items()
        }

    def _replace(self, match: re.Match[str]) -> str:
        if match["type"] is not None:
            return self._note(match["type"] if match["type"] in _KINDS else "file")
        encoded = match[0]
        for signature, kind in _SIGNATURES.items():
            if encoded.startswith(signature):
                return self._note(kind)
        # A key's lines may follow a header in place of a known beginning.
        is_file = _UNBROKEN.match(encoded) is not None and is_binary(encoded)
        return self._note("file") if is_file else encoded

    def _note(self, kind: str) -> str:
        self.kinds.append(kind)
        return f"[{kind}]"


def _stated_kind(block: dict[str, Any]) -> str | None:
    """From a content block's type or media type, as MCP and the model APIs write them."""
    for key in _TYPE_KEYS:
        if type(stated := block.get(key)) is str:
            if stated.startswith(_KINDS):
                return stated[:5]
            if "/" in stated:
                return "file"
    return None


def _is_payload(key: str, item: Any) -> bool:
    return key in _DATA_KEYS and type(item) is str and _ALL_ENCODED.fullmatch(item) is not None
