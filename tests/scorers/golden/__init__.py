"""Digests of what each bundled scorer gives on fixed inputs, saved once for each revision."""

import gzip
from functools import cache
from hashlib import blake2b
from pathlib import Path

from msgspec.structs import replace

from monitor.config import load_config
from monitor.formats.records import read_records
from scorers import Dimension, registry
from scorers.format import Rule
from scorers.judge.request import JudgeRequest
from scorers.redaction import Redactor
from tests.support.needs import shared

FILE = Path(__file__).with_name("scores.json")
SCORERS = [
    name
    for name in registry.SCORERS
    if not registry.scorer_class(name).slow and name != "learned"  # its weights are the user's
]
SETTINGS = {
    "format": {
        "rules": (Rule("max_length", 200), Rule("json_valid"), Rule("not_contains", "sorry"))
    },
    "budget": {"max_steps": 2},
    "judge": {"criteria": "It is polite."},
    "rubric": {"rubrics": ("It is right.", "It is short.")},
}


def _public(*patterns):
    paths = sorted(path for pattern in patterns for path in shared("data").glob(pattern))
    return b"\n".join(
        gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in paths
    )


CORPORA = {
    "examples": Path(__file__).with_name("examples.jsonl").read_bytes,
    "real runs": lambda: _public("runs/*.jsonl.gz"),
    "labelled": lambda: _public("labelled/*.jsonl*"),
}
PARTS = 8
"""A corpus is digested in this many parts, which shows how far a change reaches."""


def key_of(name):
    return f"{name} {registry.scorer_class(name).revision}"


@cache
def interactions(corpus):
    runs = [run.interaction for run in read_records(CORPORA[corpus](), load_config().records)]
    # Each is compared with its neighbour, for the scorers that need an expectation.
    return [
        replace(run, expected_output=other.output, expected_tool_calls=other.tool_calls)
        for run, other in zip(runs, runs[1:] + runs[:1], strict=True)
    ]


def digests(name, corpus):
    dimension = Dimension(name, registry.scorer_class(name)(**SETTINGS.get(name, {})))
    runs = interactions(corpus)
    if dimension.is_judged:  # its score is the model's; ours is the prompt
        prompts = (
            JudgeRequest(run, [dimension], Redactor(), 4000, "").prompt
            for run in runs[:: 1 + len(runs) // 50]
        )
        given = [prompt and (prompt.system, prompt.user) for prompt in prompts]
    else:
        scores = (dimension.scorer(run).score for run in runs)
        given = [score and round(score, 6) for score in scores]
    return " ".join(
        blake2b(repr(given[n::PARTS]).encode(), digest_size=3).hexdigest() for n in range(PARTS)
    )
