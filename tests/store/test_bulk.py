"""A list of keys that is sent as one parameter finds exactly the rows that have them."""

import random

from sqlalchemy import select

from monitor.store.bulk import KEYS, NUMBERS, is_among, rows_with
from monitor.store.sql import as_key
from monitor.store.tombstones import tombstones


def test_any_key_finds_its_own_row_and_no_other(store):
    rng, c = random.Random(1), tombstones.c
    pieces = [*"a01 .,'\"\\{}[]%\0\x1f\né退😀", "NULL", "null", "1e3", "\\u0041"]
    texts = sorted({as_key("".join(rng.choices(pieces, k=rng.randrange(4)))) for _ in range(600)})
    numbers = [-(2**63), 2**63 - 1, 0, *(rng.getrandbits(64) - 2**63 for _ in texts)]
    rows = list(zip(texts, numbers, strict=False))
    with store.write() as conn:
        conn.execute(
            tombstones.insert(), [{"agent": t, "digest": n, "erased_at": 0} for t, n in rows]
        )
        for some in (rows, rows[::2], rows[1::2], rows[2:3], []):
            for place, is_wanted in enumerate(
                (is_among(c.agent, KEYS), is_among(c.digest, NUMBERS))
            ):
                query = select(c.agent, c.digest).where(is_wanted)
                assert sorted(rows_with(conn, query, [row[place] for row in some])) == some
