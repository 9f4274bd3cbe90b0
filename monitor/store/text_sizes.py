"""Measures stored texts, and divides results and their copies into pieces that fit in memory."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from monitor.store import passages
from monitor.store.bulk import NUMBERS, is_among, rows_with
from monitor.store.results import held_texts, results, texts
from monitor.store.sql import json_bytes
from scorers import Interaction

MAX_CHARS = 20_000_000
"""The most JSON in a piece. Small records take ten times as many bytes once decoded."""
WORKING_COPIES = 5
"""Searching or redacting a text takes about as much memory as reading it so many times."""
_REPEATED_SHARE = 0.25
"""History and instructions count for so much: what repeats is searched once, though each copy is
read and written."""

K = TypeVar("K")

_seq = results.c.seq
_own = func.length(func.coalesce(texts.c.interaction, held_texts.c.interaction, ""))
_of_results = (
    select(_seq, _own + passages.length_used_by(_seq))
    .outerjoin(texts, texts.c.seq == _seq)
    .outerjoin(held_texts, held_texts.c.seq == _seq)
    .where(is_among(_seq, NUMBERS))
)


def share_of_session(turn: Interaction) -> int:
    """In bytes, what a turn adds to the work of redacting its session again."""
    own = json_bytes(replace(turn, history=[], instructions=None))
    return len(own) + int(_REPEATED_SHARE * len(json_bytes([turn.history, turn.instructions])))


def in_pieces(conn: Connection, seqs: Sequence[int], copies: int = 1) -> Iterator[list[int]]:
    """At least one piece, in order. So many copies of its text, kept or held, fit in memory."""
    return by_size(seqs, {seq: size * copies for seq, size in rows_with(conn, _of_results, seqs)})


def by_size(keys: Sequence[K], sizes: Mapping[K, int]) -> Iterator[list[K]]:
    """At least one piece, in order. Only a piece of one key has more than `MAX_CHARS`."""
    piece, room = list[K](), MAX_CHARS
    for key in keys:
        size = sizes.get(key, 0)
        if piece and size > room:
            yield piece
            piece, room = [], MAX_CHARS
        piece.append(key)
        room -= size
    yield piece


def first_piece(conn: Connection, seqs: Sequence[int]) -> list[int]:
    return next(in_pieces(conn, seqs))


def fit_together(conn: Connection, seqs: Sequence[int]) -> bool:
    return len(first_piece(conn, seqs)) == len(seqs)
