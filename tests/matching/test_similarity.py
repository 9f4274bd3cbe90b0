import json
import random
import subprocess

import pytest
from rouge_score.rouge_scorer import RougeScorer

from scorers import Interaction
from scorers.similarity import Similarity
from tests.support.adk import adk_python

ADK_RUST = [
    Similarity("exact"),
    Similarity("contains"),
    Similarity("levenshtein"),
    Similarity("jaccard"),
    Similarity("rouge1_recall"),
    Similarity("rouge2_recall"),
    Similarity("rouge_l", stem=False, ignore_punctuation=False),
]
ROOTS = "run hop hope rate sens agre condition geo sky di ty by ox fizz fall roll ee y 42".split()
ENDINGS = (
    "s es ies ied ed eed ing y ly ally fully e ational ization logy bly ion tion ness ful ative "
    "ement ous ibility er ll ical"
).split()
SCRIPTS = "東京は 晴れ カード 한국어 ที่นี่ สวัสดี नमस्ते Доставка مرحبا café İ ＡＢ１ ß 👍 a_b".split()


def similarity(scorer, expected, actual):
    return scorer(Interaction(input="", output=actual, expected_output=expected)).score


def pairs(seed, count, other_words=()):
    rng = random.Random(seed)
    for _ in range(count):
        roots = rng.sample(ROOTS, 3)
        pool = [
            rng.choice(roots) + "".join(rng.sample(ENDINGS, rng.randint(0, 2))) for _ in range(9)
        ]
        pool += rng.sample(other_words, min(4, len(other_words)))
        gaps = [" ", " ", ", ", "-", "'", ".\n", ""]
        yield tuple(
            "".join(rng.choice(pool) + rng.choice(gaps) for _ in range(rng.randint(0, 12))).title()
            for _ in range(2)
        )


@pytest.mark.parametrize(
    ("expected", "actual", "google_adk", "adk_rust"),
    [
        (
            "the cat sat on the mat",
            "the cat is on the mat",
            0.8333,
            [0, 0, 0.8636, 0.6667, 0.8, 0.6, 0.8333],
        ),
        ("Hello, World!", "hello world", 1, [0, 0, 0.8462, 0, 0, 0, 0]),
        ("cats running", "cat runs", 1, [0, 0, 0.5833, 0, 0, 0, 0]),
        ("yes", "yes but actually no", 0.4, [0, 1, 0.1579, 0.25, 1, 0, 0.4]),
        ("東京は晴れ", "東京は雨", 0.6667, [0, 0, 0.6, 0.5, 0.6, 0.5, 0.6667]),
        ("", "", 0, [1, 1, 1, 1, 1, 1, 1]),
        ("明天上午九点开门", "明天上午九点开门", 1, [1, 1, 1, 1, 1, 1, 1]),
        ("明天上午九点开门", "Доставка завтра", 0, [0, 0, 0, 0, 0, 0, 0]),
        # adk-rust itself gives 1 for `contains` and for `rouge2` in these two.
        ("refund approved", "", 0, [0, 0, 0, 0, 0, 0, 0]),
        ("yes", "no", 0, [0, 0, 0, 0, 0, 0, 0]),
    ],
)
def test_known_values(expected, actual, google_adk, adk_rust):
    scores = [similarity(scorer, expected, actual) for scorer in [Similarity(), *ADK_RUST]]
    assert scores == pytest.approx([google_adk, *adk_rust], abs=1e-4)


@pytest.mark.parametrize("stem", [True, False])
def test_it_agrees_with_rouge_score(stem):
    names = {"rouge1": "rouge1", "rouge2": "rouge2", "rougeL": "rouge_l"}
    reference = RougeScorer(list(names), use_stemmer=stem)
    for expected, actual in pairs(1, 600):
        if expected.count(" ") < 2:  # rouge-score gives 0 for a text too short, even against itself
            continue
        for name, theirs in reference.score(expected, actual).items():
            ours = similarity(Similarity(names[name], stem=stem), expected, actual)
            assert ours == pytest.approx(theirs.fmeasure), (name, expected, actual)


def test_it_agrees_with_google_adk_in_every_script():
    cases = list(pairs(2, 1000, SCRIPTS))
    program = """
import json, sys
from google.adk.evaluation.final_response_match_v1 import _calculate_rouge_1_scores as rouge
print(json.dumps([rouge(actual, expected).fmeasure for expected, actual in json.load(sys.stdin)]))
"""
    reply = subprocess.check_output([adk_python(), "-c", program], input=json.dumps(cases).encode())
    for case, theirs in zip(cases, json.loads(reply), strict=True):
        assert similarity(Similarity(), *case) == pytest.approx(theirs), case


@pytest.mark.parametrize(
    ("settings", "actual", "equal"),
    [
        ({}, "it's  1.5 ＫＧ.", True),
        ({"ignore_case": False}, "it's 1.5 kg.", False),
        ({"normalize": False}, "It's  1.5 kg.", False),
        ({}, "Its 1.5 kg", False),
        ({"ignore_punctuation": True}, "Its - 1.5 kg!", True),
        ({"ignore_punctuation": True}, "Its 15 kg", False),
    ],
)
def test_settings(settings, actual, equal):
    assert similarity(Similarity("exact", **settings), "It's 1.5 kg.", actual) == equal


def test_it_is_skipped_without_an_expected_output_and_fails_without_an_answer():
    assert Similarity()(Interaction(input="", output="hello")).outcome == "skipped"
    assert similarity(Similarity(), "hello", None) == 0


def test_long_texts_are_aligned_if_they_are_close_and_refused_if_not():
    scorer, text = Similarity("levenshtein"), "abcdefghij" * 100_000
    assert similarity(scorer, text, text[:500] + text[600:]) == pytest.approx(0.9999)
    far = Interaction(input="", output="z" * 300_000, expected_output=text)
    assert scorer(far).outcome == "error"


@pytest.mark.parametrize("settings", [{"algorithm": "bleu"}, {"algorithm": "exact", "stem": True}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError):
        Similarity(**settings)
