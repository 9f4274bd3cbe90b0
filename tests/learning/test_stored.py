"""Learning from the store, trying the result on it, and watching it in use."""

import hashlib

import pytest
from sqlalchemy import update

from monitor.config import load_config
from monitor.errors import InputError
from monitor.ratings.outcomes import calibration_report
from monitor.scoring.judge.sampler import JudgeSampler
from monitor.scoring.learning.stored import from_store
from monitor.scoring.learning.validation import learn
from monitor.scoring.rescoring import rescore
from monitor.store import Store
from monitor.store.results import results, texts
from scorers import Interaction
from tests.support.conversations import CORRECTED, labelled_runs, talk
from tests.support.interactions import good, leaking
from tests.support.service import cli
from tests.support.session_traffic import SessionTraffic


def send_labelled(traffic, runs, flipped=False):
    runs = list(runs)
    traffic.send(run | {"session_id": run["id"], "metadata": {}} for run in runs)
    for name, key in (("resolved", "session_id"), ("right", "id")):
        labels = [(run["id"], run["metadata"]["label"] != flipped) for run in runs]
        traffic.rate(*[{key: rated, "name": name, "score": score} for rated, score in labels])
    traffic.wait()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A store with outcomes for sessions and turns, and a model learned from the latter."""
    folder = tmp_path_factory.mktemp("data")
    store = Store.open(load_config(), folder, create=True)
    send_labelled(SessionTraffic(store), labelled_runs(100))
    store.close()
    done = cli("learn", "--label", "right", "--data", folder, "--out", folder / "m.json")
    assert done.returncode == 0 and "100 turns" in done.stdout, done.stderr
    (folder / "new.yaml").write_text("dimensions: {success: {scorer: learned, model: m.json}}")
    return folder


def learned(folder):
    return {"success": {"scorer": "learned", "model": str(folder / "m.json"), "threshold": 0.5}}


def test_rescore_shows_flips_and_agreement_and_changes_nothing(folder):
    digest = hashlib.sha256((folder / "store.db").read_bytes()).digest()
    done = cli("rescore", "--data", folder, "--config", folder / "new.yaml")
    assert "fails success" in done.stdout and "pii cannot be rescored" in done.stdout
    assert "resolved" in done.stdout and "may have been fitted" in done.stdout
    assert hashlib.sha256((folder / "store.db").read_bytes()).digest() == digest
    assert cli("rescore", "--data", folder).stdout.count("No verdict flips") == 2
    assert "enough labels" in cli("calibrate", "--data", folder).stdout


def test_an_outcome_of_sessions_is_learned_by_session(store):
    send_labelled(SessionTraffic(store), labelled_runs(60))
    with store.read() as conn:
        report = learn(from_store(conn, "resolved", None, None, None))
        assert (report.model.scope, report.beats_chance) == ("session", True)
        with pytest.raises(InputError, match="resolved, right"):
            from_store(conn, "resolvd", None, None, None)


def test_rescore_weights_texts_and_keeps_what_was_found_in_raw_text(store):
    traffic = SessionTraffic(store)
    traffic.send([good("rare"), leaking("leak"), *talk("s", *CORRECTED)])
    traffic.wait()
    with store.write() as conn:
        seq = conn.execute(results.select().where(results.c.id == "rare")).one().seq
        conn.execute(update(texts).where(texts.c.seq == seq).values(chance=1 / 16))
    dimensions = {
        "closed": {"scorer": "format", "rules": [{"type": "not_contains", "value": "are open"}]},
        "user_correction": {"enabled": False},
    }
    with store.read() as conn:
        turns, whole = rescore(conn, load_config(None, {"dimensions": dimensions}), None, 99).scopes
    [change] = turns.dimensions
    assert (change.examples[0].id, change.failed_after) == ("rare", pytest.approx(16 / 20))
    assert (turns.verdict.newly_passing, turns.verdict.failed_before) == (0, pytest.approx(1 / 20))
    assert [(each.dimension, each.newly_passing) for each in whole.dimensions] == [
        ("user_correction", 1)
    ]


@pytest.mark.parametrize("flipped", [False, True])
def test_calibration_says_whether_a_scorer_still_agrees(folder, tmp_path, flipped):
    store = Store.open(load_config(), tmp_path, create=True)
    traffic = SessionTraffic(store, dimensions=learned(folder))
    send_labelled(traffic, labelled_runs(60, seed=1), flipped)
    with store.read() as conn:
        labels = calibration_report(conn, traffic.config, None, "all").labels
    store.close()
    assert [(each.name, each.scope) for each in labels] == [
        ("resolved", "session"),
        ("right", "turn"),
    ]
    for label in labels:
        assert label.can_learn and label.learned[0].still_agrees is not flipped
        [success] = [each for each in label.dimensions if each.dimension == "success"]
        assert (success.kappa.low > 0) is not flipped


def test_a_low_learned_score_makes_a_suspect_for_the_judge(folder):
    judge = {"base_url": "http://judge.invalid", "model": "m", "rate": 0}
    dimensions = {"helpfulness": {}, "success": learned(folder)["success"] | {"threshold": 0}}
    config = load_config(None, {"judge": judge, "dimensions": dimensions})
    scored = [
        load_config(None, {"dimensions": {"success": dimensions["success"]}})
        .evaluator()
        .evaluate(Interaction(id="a", input="Where is my lamp?", output=answer))
        for answer in ("Your lamp is on its way.", "Somebody may look into it.")
    ]
    sure, doubtful = JudgeSampler(config).select(scored)
    assert doubtful.lane == "suspect" and (sure is None or doubtful.priority < sure.priority)
