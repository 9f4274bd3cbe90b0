"""Splits JSON Lines, JSON arrays and pretty-printed objects into values, a piece at a time.

A JSON parser gives up at the first fault. This finds where each value ends without parsing it,
so that the values after a bad one are still read.
"""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import Any

from monitor.errors import InputError, TooLargeError
from monitor.formats.compression import MAX_BODY_BYTES
from scorers.jsontext import MAX_NESTING, TooManyValuesError, loads

CHUNK_BYTES = 2**18
MAX_BRACKETS = 1_000_000


def _any_number_of(pattern: bytes) -> bytes:
    """In atomic runs, so that the regex engine does not keep a way back to every repeat."""
    return rb"(?>(?>(?:" + pattern + rb"){1,1000})*)"


_STRING = b'"' + _any_number_of(rb'[^"\\\n]++|\\.') + b'"'
_GAP = re.compile(_any_number_of(rb"[\s,]++|" + codecs.BOM_UTF8))
_TO_BRACKET = re.compile(_any_number_of(rb'[^][{}"]++|' + _STRING))
_SCALAR = re.compile(_STRING + rb"|[^,\]\n]*+")
_ARRAY_OF_OBJECTS = re.compile(rb"\[\s*+(\{|\]|$)")
_BARE_OPENER = re.compile(rb"\{[ \t\r]*+\n")
_INDENT = re.compile(rb"[ \t]*+")


def json_values(
    stream: BufferedIOBase, parse: Callable[[bytes], Any] = loads
) -> Iterator[tuple[str, Any]]:
    """Where each value is, with the value, or with the InputError that is in its place."""
    cursor = _Cursor(stream, parse)
    item: int | None = None
    is_first = True
    while first := cursor.next_token():
        if item is None and first == b"[" and (is_first or cursor.sees(_ARRAY_OF_OBJECTS)):
            item = 0
            cursor.skip(1)
        elif item is not None and first == b"]":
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
        self._buffer, self._at, self._indent = b"", 0, 0
        self._brackets = 0
        """Seen in the value whose end was last looked for."""
        self._tried_line = 0
        """The last that was tried as one whole value, which most lines are."""

    def next_token(self) -> bytes:
        """Moves to the next thing that is not a space or a comma, and gives its first byte."""
        while True:
            gap = self._span(_GAP, self._at)
            newline = self._buffer.rfind(b"\n", self._at, self._at + gap)
            self._indent = self._at + gap - newline - 1 if newline >= 0 else self._indent + gap
            self.skip(gap)
            if len(self._buffer) - self._at >= len(codecs.BOM_UTF8) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def sees(self, pattern: re.Pattern[bytes]) -> bool:
        return pattern.match(self._buffer, self._at) is not None

    def skip(self, length: int) -> None:
        self.line += self._buffer.count(b"\n", self._at, self._at + length)
        self._at += length

    def take_value(self, in_array: bool) -> Any:
        if not in_array and self.line != self._tried_line:
            self._tried_line, line = self.line, self._rest_of_line()
            if line.rstrip().endswith(b"}") and not isinstance(
                value := self._parsed(line), InputError
            ):
                self._at += len(line)
                return value
        while (length := self._value_length(in_array)) is None:
            if self._brackets >= MAX_BRACKETS:
                self._skip_broken_value()
                return TooLargeError(f"the record has more than {MAX_BRACKETS:,} brackets")
            if len(self._buffer) - self._at > MAX_BODY_BYTES:
                self._skip_broken_value()
                return TooLargeError(f"the record is over {MAX_BODY_BYTES // 2**20} MiB")
            if not self._read_more():
                break
        if length:
            value = self._parsed(self._buffer[self._at : self._at + length])
            self.skip(length)
            return value
        cause = "not valid JSON: a bracket or a quotation mark is missing"
        if self.sees(_BARE_OPENER):
            value = InputError(cause)
        elif in_array:
            value = InputError(f"{cause}, so the rest of the line is not read")
        else:
            value = self._parsed(self._rest_of_line())
        self._skip_broken_value()
        return value

    def _parsed(self, document: bytes) -> Any:
        try:
            return self._parse(document)
        except UnicodeError:
            return InputError("the text is not UTF-8")
        except json.JSONDecodeError as error:
            place = f"character {error.pos + 1} of the record"
            return InputError(f"not valid JSON: {error.msg.removesuffix(' at')} at {place}")
        except TooManyValuesError as error:
            return TooLargeError(str(error))
        except (ValueError, InputError) as error:
            return InputError(str(error))

    def _value_length(self, in_array: bool) -> int | None:
        """0 for a value whose end cannot be found; None if it may end past the buffer."""
        buffer, at, self._brackets = self._buffer, self._at, 0
        if buffer[at] not in (b"{[" if in_array else b"{"):
            length = self._span(_SCALAR, at) if in_array else 0
            return length if at + length < len(buffer) else None
        closers = bytearray()
        while len(closers) <= MAX_NESTING:
            start, at = at, at + self._span(_TO_BRACKET, at)
            bracket = buffer[at : at + 1]
            self._brackets += 1
            if self._brackets >= MAX_BRACKETS:
                return None
            if bracket in (b"", b'"'):
                return 0 if bracket and buffer.find(b"\n", at) >= 0 else None
            if bracket in b"{[":
                before = buffer[start:at].rstrip()[-1:] or buffer[start - 1 : start]
                if closers and before not in (b":" if closers.endswith(b"}") else b"[,"):
                    return 0
                closers += b"}" if bracket == b"{" else b"]"
            elif closers.pop() != bracket[0]:
                return 0
            at += 1
            if not closers:
                return at - self._at
        return 0

    def _skip_broken_value(self) -> None:
        """Its first line and, if it is pretty-printed, the lines that are indented under it."""
        is_pretty, indent = self.sees(_BARE_OPENER), self._indent
        while self._skip_line() and is_pretty:
            self._rest_of_line()
            depth = self._span(_INDENT, self._at)
            if depth <= indent:
                self.skip(depth + self._buffer.startswith(b"}", self._at + depth))
                break
        self._indent = 0

    def _skip_line(self) -> bool:
        while (end := self._buffer.find(b"\n", self._at)) < 0:
            self._at = len(self._buffer)
            if not self._read_more():
                return False
        self.skip(end + 1 - self._at)
        return True

    def _rest_of_line(self) -> bytes:
        """Without its end, and empty if it is past the limit."""
        while (end := self._buffer.find(b"\n", self._at)) < 0:
            if len(self._buffer) - self._at > MAX_BODY_BYTES:
                return b""
            if not self._read_more():
                return self._buffer[self._at :]
        return self._buffer[self._at : end]

    def _span(self, pattern: re.Pattern[bytes], at: int) -> int:
        match = pattern.match(self._buffer, at)
        return match.end() - at if match else 0

    def _read_more(self) -> bool:
        """A long value doubles the buffer, so that looking for its end again stays linear."""
        pending = len(self._buffer) - self._at
        is_long = pending > CHUNK_BYTES // 8
        more = self._stream.read(pending) if is_long else self._stream.read1(CHUNK_BYTES)
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
