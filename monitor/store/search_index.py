"""An inverted index: for each block of consecutive results, which of them have each term.

A new result costs one row in `unindexed`, which a search reads whole. Those rows are merged into
`postings` a block at a time, in several merges if they are long. Unlike FTS5 and GIN, which only
mark a deletion, a removal rewrites its block, so no erased word stays behind.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from zlib import crc32

import msgspec
from sqlalchemy import (
    Column,
    Connection,
    Dialect,
    Double,
    LargeBinary,
    Row,
    Select,
    Table,
    Text,
    delete,
    func,
    select,
    update,
)

from monitor.store.bulk import NUMBERS, BulkWrite, is_among, rows_with
from monitor.store.sql import Serial, chunks, digest_of, lock, metadata, stored_bytes, upsert
from monitor.store.terms import ATTRIBUTE, of_identity, of_scores, own_words
from scorers import Result

BLOCK_ROWS = 4096
ATTRIBUTE_BUCKETS, WORD_BUCKETS = 64, 448
BUCKETS = ATTRIBUTE_BUCKETS + WORD_BUCKETS
"""A block's terms are spread over so many rows by their hashes, so a search reads only a few."""
LONGEST_TERM = 32
"""A longer one, such as a piece of base64, is held as its digest."""
MERGE_CHARS = 12 * 2**20
"""One merge stops at the row that brings its terms to this length, so that it writes briefly."""
OLDER_ROW_CHARS = MERGE_CHARS // 256
"""What a result of an earlier release counts for, since its length is not known."""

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
    Column("block", Serial, primary_key=True, autoincrement=False),  # seq // BLOCK_ROWS
    Column("earliest", Double, nullable=False),
    Column("latest", Double, nullable=False),
)

Bucket = dict[str, bytes]
"""For each term, the places in the block of the results that have it, in 16 bits each."""

_Row = Row[int, float, Any, Any]
"""Of `unindexed`."""

_read_bucket = msgspec.msgpack.Decoder(Bucket).decode
_with_seqs = select(unindexed).where(is_among(unindexed.c.seq, NUMBERS))
_delete_seqs = (
    delete(unindexed).where(is_among(unindexed.c.seq, NUMBERS)).returning(unindexed.c.seq)
)


class Entry(NamedTuple):
    """Terms to add for one result, with spaces between them."""

    seq: int
    time: float
    attributes: str = ""
    words: str = ""


OlderReader = Callable[[Sequence[int]], Iterable[Entry]]
"""Reads the results of an earlier release, each given by its `seq`."""


class Merge(NamedTuple):
    """The first rows of `unindexed`, and the buckets of their block with their terms added."""

    block: int
    rows: dict[int, _Row]
    """By `seq`, as they were read."""
    times: list[float]
    stored: dict[int, bytes]
    """The block's buckets, as they were read."""
    changed: dict[int, bytes]
    is_cut_short: bool
    """The block has more rows."""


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
    return conn.scalar(beyond_a_block) is not None or lacks_older_results(conn)


def lacks_older_results(conn: Connection) -> bool:
    """Whether results of an earlier release are still to be read. They have the lowest `seq`."""
    first = select(unindexed.c.attributes.is_(None)).order_by(unindexed.c.seq).limit(1)
    return bool(conn.scalar(first))


def plan_merge(conn: Connection) -> Merge | None:
    """Do the work of a merge, for `apply_merge`. It needs no lock, and changes nothing."""
    return _plan(conn, select(unindexed).where(unindexed.c.attributes.is_not(None)), lambda _: ())


def apply_merge(conn: Connection, plan: Merge) -> bool:
    """Give it a transaction of its own. Returns False, and does nothing, if the plan is outdated.

    A row that has gained terms since stays in `unindexed`, and so does one that a writer holds,
    since waiting for it could deadlock.
    """
    lock(conn, "index")
    free = rows_with(conn, _with_seqs.with_for_update(skip_locked=True), plan.rows)
    unchanged = {row[0] for row in free if row == plan.rows[row[0]]}
    others = rows_with(conn, _with_seqs, plan.rows.keys() - unchanged)
    grown = [row for row in others if _has_all_terms(row, plan.rows[row.seq])]
    has_lost_terms = len(unchanged) + len(grown) < len(plan.rows)
    if has_lost_terms or not unchanged or _of_block(conn, plan.block) != plan.stored:
        return False
    rows_with(conn, _delete_seqs, unchanged)
    _save(conn, plan.changed)
    of_block = delete(blocks).where(blocks.c.block == plan.block)
    before = conn.execute(of_block.returning(blocks.c.earliest, blocks.c.latest)).first()
    if times := [*(before or ()), *plan.times]:
        span = {"earliest": min(times), "latest": max(times)}
        conn.execute(blocks.insert().values(block=plan.block, **span))
    return True


def merge(conn: Connection, read_older: OlderReader) -> None:
    """Plan and apply a merge in one transaction, which the results of an earlier release need:
    their rows do not show that they have changed."""
    lock(conn, "index")
    if plan := _plan(conn, select(unindexed).with_for_update(skip_locked=True), read_older):
        apply_merge(conn, plan)


def remove(conn: Connection, seqs: Sequence[int], *, only_words: bool = False) -> None:
    if not seqs:
        return
    lock(conn, "index")
    for some in chunks(seqs):
        removal = update(unindexed).values(words="") if only_words else delete(unindexed)
        conn.execute(removal.where(unindexed.c.seq.in_(some)))
    by_block = defaultdict(set)
    for seq in seqs:
        by_block[seq // BLOCK_ROWS].add(seq % BLOCK_ROWS)
    for block, gone in by_block.items():
        stored = _of_block(conn, block, first=ATTRIBUTE_BUCKETS if only_words else 0)
        old = {number: _read_bucket(terms) for number, terms in stored.items()}
        new = {number: _without(bucket, gone) for number, bucket in old.items()}
        _save(conn, _packed({n: bucket for n, bucket in new.items() if bucket != old[n]}))
        if not only_words and not any(new.values()):
            conn.execute(delete(blocks).where(blocks.c.block == block))


def size(conn: Connection) -> int:
    """In bytes."""
    return int(conn.scalar(select(func.sum(stored_bytes(conn, postings.c.terms)))) or 0)


class Lookup:
    """Finds the results that have all of some terms."""

    def __init__(self, conn: Connection, terms: Collection[str]) -> None:
        self._conn = conn
        self._terms = dict.fromkeys(sorted(terms, key=len, reverse=True), 1.0)
        """The share of candidates that each last let through. Long words tend to be rare."""
        self._unmerged: defaultdict[int, list[tuple[int, float, str]]] = defaultdict(list)
        self.spans: dict[int, tuple[float, float]] = {}
        """The earliest and the latest time in each block."""
        # Before the postings: a row that is merged meanwhile is then seen twice, and never missed.
        self._read_unindexed()
        for block, earliest, latest in conn.execute(select(blocks)):
            self._widen(block, earliest, latest)

    def matches(self, some_blocks: Collection[int]) -> dict[int, list[int]]:
        """The `seq` of each match, for those of these blocks that have any."""
        left: dict[int, set[int] | None] = dict.fromkeys(some_blocks)
        candidates = len(left) * BLOCK_ROWS
        for term in sorted(self._terms, key=self._terms.__getitem__):
            if not left:
                break
            key, whole = _key(term), f" {term} "
            numbers = [block * BUCKETS + _bucket_of(key) for block in left]
            rows = self._conn.execute(select(postings).where(postings.c.bucket.in_(numbers)))
            merged = {number // BUCKETS: _read_bucket(terms).get(key) for number, terms in rows}
            for block, so_far in list(left.items()):
                places = array("H", merged.get(block) or b"")
                unmerged = self._unmerged.get(block, ())
                places.extend([seq % BLOCK_ROWS for seq, _, held in unmerged if whole in held])
                left[block] = set(places) if so_far is None else so_far.intersection(places)
                if not left[block]:
                    del left[block]
            remaining = sum(len(places or ()) for places in left.values())
            self._terms[term], candidates = remaining / candidates, remaining
        return {
            block: [block * BLOCK_ROWS + place for place in places or ()]
            for block, places in left.items()
        }

    def _read_unindexed(self) -> None:
        c = unindexed.c
        has_words = any(not term.startswith(ATTRIBUTE) for term in self._terms)
        query = select(c.seq, c.time, c.attributes + c.words if has_words else c.attributes)
        for seq, time, held in self._conn.execute(query).all():
            self._unmerged[seq // BLOCK_ROWS].append((seq, time, held))
        for block, rows in self._unmerged.items():
            times = [time for _, time, _ in rows]
            self._widen(block, min(times), max(times))

    def _widen(self, block: int, earliest: float, latest: float) -> None:
        first, last = self.spans.get(block, (earliest, latest))
        self.spans[block] = min(first, earliest), max(last, latest)


def _plan(
    conn: Connection, among: Select[int, float, Any, Any], read_older: OlderReader
) -> Merge | None:
    first = conn.scalar(select(func.min(unindexed.c.seq)))
    block = (first or 0) // BLOCK_ROWS
    rows, is_cut_short = _first_rows(conn, among.where(unindexed.c.seq < (block + 1) * BLOCK_ROWS))
    if not rows:
        return None
    entries = [entry for entry in map(Entry._make, rows) if entry.attributes is not None]
    entries += read_older([seq for seq, _, attributes, _ in rows if attributes is None])
    stored, changed = _of_block(conn, block), dict[int, Bucket]()
    for term, found in _places_by_term(entries).items():
        key = _key(term)
        number = block * BUCKETS + _bucket_of(key)
        if (bucket := changed.get(number)) is None:
            bucket = changed[number] = _read_bucket(stored[number]) if number in stored else {}
        bucket[key] = bucket.get(key, b"") + found
    by_seq, times = {row[0]: row for row in rows}, [entry.time for entry in entries]
    return Merge(block, by_seq, times, stored, _packed(changed), is_cut_short)


def _first_rows(conn: Connection, among: Select[int, float, Any, Any]) -> tuple[list[_Row], bool]:
    """As many as one merge takes, and whether there are more."""
    rows, room = list[_Row](), MERGE_CHARS
    with conn.execute(among.order_by(unindexed.c.seq).execution_options(yield_per=64)) as found:
        for row in found:
            if room <= 0:
                return rows, True
            rows.append(row)
            _, _, attributes, words = row
            room -= OLDER_ROW_CHARS if attributes is None else len(attributes) + len(words)
    return rows, False


def _places_by_term(entries: Iterable[Entry]) -> dict[str, bytearray]:
    places: defaultdict[str, bytearray] = defaultdict(bytearray)
    for seq, _, attributes, words in entries:
        place = array("H", [seq % BLOCK_ROWS]).tobytes()
        for term in f"{attributes} {words}".split():
            places[term].extend(place)
    return places


def _has_all_terms(row: _Row, earlier: _Row) -> bool:
    """Terms are only ever added at the end."""
    return bool(
        row.attributes.startswith(earlier.attributes) and row.words.startswith(earlier.words)
    )


def _key(term: str) -> str:
    return term if len(term) <= LONGEST_TERM else f"#{digest_of(term):x}"


def _bucket_of(key: str) -> int:
    """Attributes have buckets of their own, since they outlive the words."""
    if key[0] == ATTRIBUTE:
        return crc32(key.encode()) % ATTRIBUTE_BUCKETS
    return ATTRIBUTE_BUCKETS + crc32(key.encode()) % WORD_BUCKETS


def _of_block(conn: Connection, block: int, first: int = 0) -> dict[int, bytes]:
    within = postings.c.bucket.between(block * BUCKETS + first, (block + 1) * BUCKETS - 1)
    return dict(conn.execute(select(postings).where(within)).all())


def _without(bucket: Bucket, gone: set[int]) -> Bucket:
    kept = {}
    for key, packed in bucket.items():
        places = array("H", packed)
        if gone.isdisjoint(places):
            kept[key] = packed
        elif rest := set(places) - gone:
            kept[key] = array("H", rest).tobytes()
    return kept


def _packed(buckets: Mapping[int, Bucket]) -> dict[int, bytes]:
    """An empty bucket takes no bytes, and has no row."""
    return {n: msgspec.msgpack.encode(bucket) if bucket else b"" for n, bucket in buckets.items()}


def _save(conn: Connection, packed: Mapping[int, bytes]) -> None:
    if packed:
        conn.execute(delete(postings).where(postings.c.bucket.in_(packed)))
    if rows := [{"bucket": n, "terms": terms} for n, terms in sorted(packed.items()) if terms]:
        conn.execute(postings.insert(), rows)


@BulkWrite
def _add_terms(dialect: Dialect) -> Any:
    statement = upsert(dialect, unindexed)
    both = {name: unindexed.c[name] + statement.excluded[name] for name in ("attributes", "words")}
    return statement.on_conflict_do_update(index_elements=unindexed.primary_key, set_=both)
