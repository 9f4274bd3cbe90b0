"""Saves the golden scores of each bundled scorer's revision that has none yet.

SHARED_DIR=... python -m tests.scorers.golden
"""

import json

from tests.scorers.golden import CORPORA, FILE, SCORERS, digests, key_of

saved = json.loads(FILE.read_text())
for name in SCORERS:
    known = saved.setdefault(key_of(name), {})
    for corpus in CORPORA.keys() - known.keys():
        known[corpus] = digests(name, corpus)
FILE.write_text(json.dumps(saved, indent=1, sort_keys=True) + "\n")
