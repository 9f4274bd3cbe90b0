import json

import pytest

from tests.scorers.golden import CORPORA, FILE, SCORERS, digests, key_of

SAVED = json.loads(FILE.read_text())


@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize("name", SCORERS)
def test_scores_change_only_with_the_revision(name, corpus):
    assert key_of(name) in SAVED, "save the new revision's scores: python -m tests.scorers.golden"
    assert digests(name, corpus) == SAVED[key_of(name)][corpus], f"raise the revision of {name}"
