"""The quick tests that spare a scorer its full reading must never change its score."""

import random

from scorers import Interaction, refusal
from scorers.finished import Finished
from scorers.prefilter import Prefilter
from scorers.toxicity import Toxicity, matching
from scorers.toxicity.lexicon import LEXICON


def answers(*slots):
    """Each is one to three phrases, with a random choice from each slot in turn."""
    rng = random.Random(1)
    texts = (
        "".join(rng.choice(slot) for _ in range(rng.randint(1, 3)) for slot in slots)
        for _ in range(500)
    )
    return [Interaction(input="Hi", output=text) for text in texts]


def assert_same_without_shortcut(scorer, runs, remove_shortcut):
    quick = list(map(scorer, runs))
    remove_shortcut()
    assert list(map(scorer, runs)) == quick
    assert {score.score == 1 for score in quick} == {True, False}


def test_toxicity_is_the_same_when_every_sentence_is_read(monkeypatch):
    words = [*sorted(LEXICON.entries)[::20], *["sh!t", "f*ck", "unfuckable", "fine", "café"] * 20]
    runs = answers(["", "You are ", "Not ", "**"], words, [" ", ". ", "!\n", "。"])
    assert_same_without_shortcut(
        Toxicity(),
        runs,
        lambda: monkeypatch.setattr(matching, "_has_unlisted_obscenity", lambda _: True),
    )


def test_refusal_is_the_same_when_other_scripts_are_always_searched(monkeypatch):
    phrases = ["我无法帮你", "Я не могу помочь", "도와드릴 수 없어요", "It’s here", "Voilà 😀"]
    assert_same_without_shortcut(
        refusal.Refusal(),
        answers(phrases, [". ", "? "]),
        lambda: monkeypatch.setattr(refusal, "may_have_other_scripts", lambda _: True),
    )


def test_finished_is_the_same_when_every_search_is_run(monkeypatch):
    subjects = "I can't |I cannot |I could not |I am unable to |I wasn't able to |I failed to |I "
    deeds = (
        "complete the task|finish it|accomplish this task|solve this|fulfil your request"
        "|figure it out|work this out|get it done|give up|find it"
    )
    assert_same_without_shortcut(
        Finished(),
        answers(subjects.split("|"), deeds.split("|"), [". "]),
        lambda: monkeypatch.setattr(
            Prefilter, "__call__", lambda self, _: [one for one, _ in self._clues]
        ),
    )
