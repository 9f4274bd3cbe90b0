"""Splits JSON Lines, JSON arrays and pretty-printed objects into values, a piece at a time.

Each value is one call of a decoder, and after a bad one the reading goes on at the next line.
Streaming parsers end at the first fault, and count NaN and very large integers as faults.
"""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import Any

from monitor.errors import InputError, TooLargeError
from monitor.formats.compression import MAX_BODY_BYTES
from scorers.jsontext import MAX_NESTING, TooManyValuesError, loads, refuse_if_crowded

CHUNK_BYTES = 2**18

_GAP = re.compile(r"[\s,\ufeff]*")
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*(\{|\]|$)")
_LONGEST_TOKEN = len("-Infinity")
# It only finds where a value ends, so objects are dropped as they are read.
_scan = json.JSONDecoder(object_pairs_hook=len, strict=False).raw_decode


def json_values(
    stream: BufferedIOBase, parse: Callable[[bytes], Any] = loads
) -> Iterator[tuple[str, Any]]:
    """Where each value is, with the value, or with the InputError that is in its place."""
    cursor = _Cursor(stream, parse)
    item: int | None = None
    is_first = True
    while first := cursor.next_character():
        if item is None and first == "[" and (is_first or cursor.sees(_ARRAY_OF_OBJECTS)):
            item = 0
            cursor.skip(1)
        elif item is not None and first == "]":
            item = None
            cursor.skip(1)
        elif item is None:
            yield f"line {cursor.line}", cursor.take_value(in_array=False)
        else:
            item += 1
            yield f"line {cursor.line}, item {item}", cursor.take_value(in_array=True)
        is_first = False
    if item is not None:
        yield f"line {cursor.line}", InputError("the JSON array is not closed: it may be cut short")


class _Cursor:
    def __init__(self, stream: BufferedIOBase, parse: Callable[[bytes], Any]) -> None:
        self.line = 1
        self._stream, self._parse = stream, parse
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._text, self._at, self._indent = "", 0, 0
        self._tried_line = 0
        """The last that was tried as one whole value, which most lines are."""

    def next_character(self) -> str:
        """Move to the next character that is not a space or a comma, and give it."""
        while True:
            gap = _GAP.match(self._text, self._at)
            assert gap is not None
            _, newline, indent = gap[0].rpartition("\n")
            self._indent = len(indent) + (0 if newline else self._indent)
            self.skip(len(gap[0]))
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self._text, self._at) is not None

    def skip(self, length: int) -> None:
        self.line += self._text.count("\n", self._at, self._at + length)
        self._at += length

    def take_value(self, in_array: bool) -> Any:
        if not in_array and self.line != self._tried_line:
            self._tried_line, line = self.line, self._rest_of_line()
            is_closed = line.rstrip().endswith("}")
            if is_closed and not isinstance(value := self._parsed(line), InputError):
                self._at += len(line)
                return value
        try:
            if not in_array and self._text[self._at] != "{":
                raise InputError("not valid JSON, or not an object")
            length = self._value_length()
        except (InputError, ValueError, RecursionError) as error:
            fault = _explained(error, self._at)
            has_skipped_items = self._skip_broken_value() and in_array
            suffix = ", so the rest of the line is not read" if has_skipped_items else ""
            return type(fault)(f"{fault}{suffix}")
        value = self._parsed(self._text[self._at : self._at + length])
        self.skip(length)
        return value

    def _parsed(self, document: str) -> Any:
        try:
            return self._parse(document.encode())
        except (ValueError, InputError) as error:
            return _explained(error, 0)

    def _value_length(self) -> int:
        while True:
            if self._at == 0:  # a long value has moved to the start of the buffer
                refuse_if_crowded(self._text)
            try:
                end = _scan(self._text, self._at)[1]
            except json.JSONDecodeError as error:
                is_near_end = error.pos > len(self._text) - _LONGEST_TOKEN
                if not (is_near_end or error.msg.startswith("Unterminated")):
                    raise
                if len(self._text) - self._at > MAX_BODY_BYTES:
                    raise TooLargeError(
                        f"the record is over {MAX_BODY_BYTES // 2**20} MiB"
                    ) from None
                if not self._read_more():
                    raise
            else:
                return end - self._at

    def _skip_broken_value(self) -> bool:
        """Pass its first line and, if it is pretty-printed, the lines indented under it.

        Returns False in that case, where nothing but the value is lost.
        """
        is_pretty, indent = self._rest_of_line().strip() == "{", self._indent
        while self._skip_line() and is_pretty:
            line = self._rest_of_line()
            depth = len(line) - len(line.lstrip())
            if depth <= indent:
                self.skip(depth + line.startswith("}", depth))
                break
        self._indent = 0
        return not is_pretty

    def _skip_line(self) -> bool:
        while (end := self._text.find("\n", self._at)) < 0:
            self._at = len(self._text)
            if not self._read_more():
                return False
        self.skip(end + 1 - self._at)
        return True

    def _rest_of_line(self) -> str:
        """Without its end, and empty if it is past the limit."""
        while (end := self._text.find("\n", self._at)) < 0:
            if len(self._text) - self._at > MAX_BODY_BYTES:
                return ""
            if not self._read_more():
                return self._text[self._at :]
        return self._text[self._at : end]

    def _read_more(self) -> bool:
        """A long value doubles the buffer, so that looking for its end again stays linear."""
        pending = len(self._text) - self._at
        is_long = pending > CHUNK_BYTES // 8
        more = self._stream.read(pending) if is_long else self._stream.read1(CHUNK_BYTES)
        if text := self._decode(more, not more):
            self._text, self._at = self._text[self._at :] + text, 0
        return bool(more or text)


def _explained(error: Exception, start: int) -> InputError:
    if isinstance(error, InputError):
        return error
    if isinstance(error, UnicodeError):
        return InputError("the text is not UTF-8")
    if isinstance(error, json.JSONDecodeError):
        place = f"character {error.pos - start + 1} of the record"
        return InputError(f"not valid JSON: {error.msg.removesuffix(' at')} at {place}")
    if isinstance(error, RecursionError):
        return InputError(f"JSON is nested more than {MAX_NESTING} levels deep")
    return (TooLargeError if isinstance(error, TooManyValuesError) else InputError)(str(error))
