"""An inverted index: for each block of consecutive results, which of them have each term.

A new result costs one row in `unindexed`, which a search reads whole. Those rows are merged into
`postings` a block at a time. Unlike FTS5 and GIN, which only mark a deletion, a removal rewrites
its block, so no erased word stays behind. A block ends early where its results have many terms,
which keeps a merge and a removal short.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from zlib import crc32

import msgspec
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Double,
    LargeBinary,
    Table,
    Text,
    delete,
    func,
    select,
    update,
)

from monitor.store.bulk import BulkWrite
from monitor.store.sql import Serial, chunks, digest_of, lock, metadata, stored_bytes, upsert
from monitor.store.terms import ATTRIBUTE, of_identity, of_scores, own_words
from scorers import Result

BLOCK_ROWS = 4096
ATTRIBUTE_BUCKETS, WORD_BUCKETS = 64, 448
BUCKETS = ATTRIBUTE_BUCKETS + WORD_BUCKETS
"""A block's terms are spread over so many rows by their hashes, so a search reads only a few."""
LONGEST_TERM = 32
"""A longer one, such as a piece of base64, is held as its digest."""

unindexed = Table(
    "unindexed",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),  # of its result
    Column("time", Double, nullable=False),
    # Terms with spaces around each. Null for a result of a release that had no such index.
    Column("attributes", Text),
    Column("words", Text),
)

postings = Table(
    "postings",
    metadata,
    Column("bucket", Serial, primary_key=True, autoincrement=False),  # block * BUCKETS + its own
    Column("terms", LargeBinary, nullable=False),  # MessagePack: Bucket
)

blocks = Table(
    "index_blocks",
    metadata,
    Column("first_seq", Serial, primary_key=True, autoincrement=False),
    Column("earliest", Double, nullable=False),
    Column("latest", Double, nullable=False),
)

Bucket = dict[str, bytes]
"""For each term, the places in the block of the results that have it, in 16 bits each."""

_PLACE_BYTES = 2

read_bucket = msgspec.msgpack.Decoder(Bucket).decode


class Entry(NamedTuple):
    """Terms to add for one result, with spaces between them."""

    seq: int
    time: float
    attributes: str = ""
    words: str = ""


class Extents:
    """Which results each block has. One begins at every multiple of `BLOCK_ROWS`, and wherever
    `blocks` lists another."""

    def __init__(self, listed: Iterable[int]) -> None:
        self._listed = sorted(listed)

    @classmethod
    def read(cls, conn: Connection) -> "Extents":
        return cls(conn.scalars(select(blocks.c.first_seq)))

    def around(self, seq: int) -> range:
        """The `seq` of the results of this one's block."""
        first, at = seq - seq % BLOCK_ROWS, bisect_right(self._listed, seq)
        before, after = self._listed[max(at - 1, 0) : at], self._listed[at : at + 1]
        return range(max([first, *before]), min([first + BLOCK_ROWS, *after]))


def entry_of(
    seq: int, time: float, result: Result, outcomes: str, raw: Result | None = None
) -> Entry:
    """`raw` has the tools' names where the text is not kept. Only their digests are stored."""
    run = result.interaction
    calls = [*run.tool_calls, *raw.interaction.tool_calls] if raw else run.tool_calls
    identity = of_identity(run, {call.name for call in calls})
    scored = of_scores(run.agent, result.scores, outcomes)
    return Entry(seq, time, f"{identity} {scored}", own_words(run))


def add(conn: Connection, entries: Sequence[Entry]) -> None:
    """A result keeps the terms that it has, so a search must check those that can change."""
    rows = [
        {"seq": seq, "time": time, "attributes": f" {attributes} ", "words": f" {words} "}
        for seq, time, attributes, words in entries
    ]
    _add_terms(conn, rows)


def is_merge_due(conn: Connection) -> bool:
    beyond_a_block = select(unindexed.c.seq).offset(BLOCK_ROWS - 1).limit(1)
    first = select(func.min(unindexed.c.seq)).scalar_subquery()
    after_an_early_end = select(blocks.c.first_seq).where(blocks.c.first_seq == first)
    is_due = select(beyond_a_block.exists() | after_an_early_end.exists())
    return conn.scalar(is_due) or lacks_older_results(conn)


def lacks_older_results(conn: Connection) -> bool:
    """Whether results of an earlier release are still to be read. They have the lowest `seq`."""
    first = select(unindexed.c.attributes.is_(None)).order_by(unindexed.c.seq).limit(1)
    return bool(conn.scalar(first))


def remove(conn: Connection, seqs: Sequence[int], *, only_words: bool = False) -> None:
    if not seqs:
        return
    lock(conn, "index")
    for some in chunks(seqs):
        removal = update(unindexed).values(words="") if only_words else delete(unindexed)
        conn.execute(removal.where(unindexed.c.seq.in_(some)))
    extents, by_block = Extents.read(conn), defaultdict(set)
    for seq in seqs:
        extent = extents.around(seq)
        by_block[extent].add(seq - extent.start)
    for extent, gone in by_block.items():
        old = buckets_of(conn, extent.start, first=ATTRIBUTE_BUCKETS if only_words else 0)
        new = _without(old, gone)
        save_buckets(conn, {number: terms for number, terms in new.items() if terms != old[number]})
        if not only_words and not any(new.values()):
            unmerged = select(unindexed.c.seq).where(is_within(extent)).exists()
            conn.execute(delete(blocks).where(blocks.c.first_seq == extent.start, ~unmerged))


def is_within(extent: range) -> ColumnElement[bool]:
    """For rows of `unindexed`."""
    return unindexed.c.seq.between(extent.start, extent[-1])


def size(conn: Connection) -> int:
    """In bytes."""
    return int(conn.scalar(select(func.sum(stored_bytes(conn, postings.c.terms)))) or 0)


def key_of(term: str) -> str:
    return term if len(term) <= LONGEST_TERM else f"#{digest_of(term):x}"


def bucket_of(key: str) -> int:
    """Attributes have buckets of their own, since they outlive the words."""
    if key[0] == ATTRIBUTE:
        return crc32(key.encode()) % ATTRIBUTE_BUCKETS
    return ATTRIBUTE_BUCKETS + crc32(key.encode()) % WORD_BUCKETS


def buckets_of(conn: Connection, block: int, first: int = 0) -> dict[int, bytes]:
    within = postings.c.bucket.between(block * BUCKETS + first, (block + 1) * BUCKETS - 1)
    return dict(conn.execute(select(postings).where(within)).all())


def _without(stored: Mapping[int, bytes], gone: set[int]) -> dict[int, bytes]:
    """A block's buckets, without these places."""
    alone, buckets = set(map(packed_place, gone)), {}
    for number, terms in stored.items():
        # Most terms, such as ids, are in one result only.
        kept = {key: held for key, held in read_bucket(terms).items() if held not in alone}
        for key in [key for key, held in kept.items() if len(held) > _PLACE_BYTES]:
            if not gone.isdisjoint(places := array("H", kept[key])):
                kept[key] = array("H", set(places) - gone).tobytes()
                if not kept[key]:
                    del kept[key]
        buckets[number] = packed_bucket(kept)
    return buckets


def packed_place(place: int) -> bytes:
    return array("H", [place]).tobytes()


def packed_bucket(bucket: Bucket) -> bytes:
    """An empty bucket takes no bytes, and has no row."""
    return msgspec.msgpack.encode(bucket) if bucket else b""


def save_buckets(conn: Connection, packed: Mapping[int, bytes]) -> None:
    if packed:
        conn.execute(delete(postings).where(postings.c.bucket.in_(packed)))
    if rows := [{"bucket": n, "terms": terms} for n, terms in sorted(packed.items()) if terms]:
        conn.execute(postings.insert(), rows)


@BulkWrite
def _add_terms(dialect: Dialect) -> Any:
    statement = upsert(dialect, unindexed)
    both = {name: unindexed.c[name] + statement.excluded[name] for name in ("attributes", "words")}
    return statement.on_conflict_do_update(index_elements=unindexed.primary_key, set_=both)
