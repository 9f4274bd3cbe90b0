"""The quick tests that spare a scorer its full reading must never change its score."""

import random

from scorers import Interaction, refusal
from scorers.finished import Finished
from scorers.grounding.figures import figures_in_digits, figures_near_durations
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


def test_durations_are_the_same_when_every_figure_is_read():
    def durations(figures):
        return [each.seconds for each in figures if each.seconds is not None]

    rng, count = random.Random(1), 0
    leads = ["", "in ", '"duration": ', '"wait_ms": "', "days_per_week: ", "$", "ab", "é😀 "]
    numbers = ["3", "45", "1.5", "1,200", "2-4", "10 to 12", "1h 30", "2m 5", "9" * 30]
    numbers += [" ".join(map(str, range(100, 100 + count))) for count in (31, 47)]
    units = ["", "", "m", "s", " s", "h", "-day", " business days", "k hours", " mining", " kg"]
    for _ in range(500):
        text = "".join(
            "".join(map(rng.choice, (leads, numbers, units, [", ", "\n"])))
            + rng.randbytes(rng.choice([0, 20, 200])).hex(" ", 6)
            + " "
            for _ in range(rng.randint(1, 6))
        )
        expected = durations(figures_in_digits(text))
        assert durations(figures_near_durations(text)) == expected, text
        count += len(expected)
    assert count > 500
    assert len(figures_near_durations(f"{rng.randbytes(6000).hex(' ', 6)} in 3 days")) < 50
