"""A fingerprint changes when scores may, and only then."""

import os
import subprocess
import sys

import pytest

from monitor.user_code import load_object
from scorers import Dimension
from scorers.judge import prompt
from scorers.judge.questions import Helpfulness

CHECKS = """
import functools, re, time
from dataclasses import dataclass
from scorers.dimension import BuiltinScorer
import limits

LIMIT = 100
BANNED = {"alpha", "beta", "gamma", "delta"}
PATTERN = re.compile("sorry")
STARTED = time.time()
UNUSED = 1
WAIT = __import__("datetime").timedelta(seconds=41)
API_KEY = __import__("os").getenv("CHECKS_API_KEY", "first")

@functools.cache
def length(text):
    return len(text.strip())

def check(run, slack=5, *, scale=1):
    'Is it brief?'
    # A comment.
    print(time.time() - STARTED, WAIT, API_KEY)
    words = [word for word in run.output.split() if word in BANNED]
    is_short = length(run.output) < LIMIT + slack + limits.EXTRA
    return is_short and not PATTERN.search(run.output) and not words

def make(margin):
    return lambda run: check(run, margin)

@dataclass(frozen=True)
class Bundled(BuiltinScorer):
    description = "Brief."
    room: int = 7
    def __call__(self, run):
        return check(run, self.room)

class Instance:
    def __init__(self, room):
        self.room = room
        self.made = time.time()
    def __call__(self, run):
        return check(run, self.room)

partial = functools.partial(check, scale=11)
closure = make(12)
bundled = Bundled(13)
instance = Instance(14)
"""
SCORERS = ("check", "partial", "closure", "bundled", "instance")


@pytest.fixture
def fingerprints(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def of(old="", new=""):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        for name, text in (("checks", CHECKS), ("limits", "EXTRA = 15\n")):
            (folder / f"{name}.py").write_text(text.replace(old, new))
        sys.modules.pop("limits", None)
        sys.path.insert(0, str(folder))
        return {n: Dimension(n, load_object(f"checks.py:{n}", folder)).fingerprint for n in SCORERS}

    return of


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("LIMIT = 100", "LIMIT = 200", SCORERS),
        ('"delta"', '"omega"', SCORERS),
        ('"sorry"', '"alas"', SCORERS),
        ("text.strip()", "text", SCORERS),
        ("seconds=41", "seconds=42", SCORERS),
        ('"first"', '"rotated"', []),
        ("slack=5", "slack=6", SCORERS),
        ("EXTRA = 15", "EXTRA = 16", SCORERS),
        ("scale=11", "scale=21", ["partial"]),
        ("make(12)", "make(22)", ["closure"]),
        ("Bundled(13)", "Bundled(23)", ["bundled"]),
        ("Instance(14)", "Instance(24)", ["instance"]),
        ("# A comment.", "# Another.\n\n", []),
        ("Is it brief?", "Whether it is brief.", []),
        ("UNUSED = 1", "UNUSED = 2\n\n\n", []),
        ("run.output.split()", "run.output.split(\n    )", []),
    ],
)
def test_what_changes_a_users_scorer(fingerprints, old, new, changed):
    before, after = fingerprints(), fingerprints(old, new)
    assert [name for name in SCORERS if before[name] != after[name]] == list(changed)


def test_another_process_gives_the_same(fingerprints, tmp_path):
    expected = " ".join(fingerprints().values())
    program = (
        "import checks, scorers\n"
        f"print(*(scorers.Dimension(n, getattr(checks, n)).fingerprint for n in {SCORERS}))"
    )
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", program], cwd=tmp_path / "0", env=environment, text=True
        )
        assert printed.strip() == expected


@pytest.mark.parametrize(("owner", "name"), [(Helpfulness, "wording"), (prompt, "_CLOSING")])
def test_the_judges_wording_is_part_of_its_fingerprint(monkeypatch, owner, name):
    before = Dimension("a", Helpfulness()).fingerprint
    monkeypatch.setattr(owner, name, "Rate it.")
    assert Dimension("a", Helpfulness()).fingerprint != before
