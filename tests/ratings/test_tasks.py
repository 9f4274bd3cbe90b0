"""Batches and tasks, on both databases."""

import csv
import io
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from monitor.config import load_config
from monitor.errors import ConflictError, InputError
from monitor.ratings.calibration import calibration
from monitor.ratings.export import as_csv
from monitor.ratings.service import BatchPlan, RatingService, Submission, Unratable
from monitor.store import cases, ratings, results
from tests.support.placeholders import unnumbered
from tests.support.stored import entry, put

GOOD, BAD = {"helpfulness": 5, "accuracy": 4}, {"helpfulness": 4, "accuracy": 2}


def desk_at(store, **review):
    config = load_config(None, {"review": review})
    return RatingService(config, store, config.redactor)


def uniform(store, count, rating_service=None, **plan):
    put(store, [entry({"answered": 1}, session_id=f"s{n}") for n in range(count)])
    rating_service = rating_service or desk_at(store)
    return rating_service, rating_service.create_batch(
        BatchPlan(strategy="uniform", size=count, **plan)
    ).id


def all_ratings(store):
    with store.read() as conn:
        return list(ratings.with_texts(conn, list(ratings.listing(conn))))


def test_a_task_goes_from_pending_to_completed_and_only_then_shows_the_scores(store):
    rating_service, batch = uniform(store, 1)
    [pending] = rating_service.tasks(batch, 10)
    started = rating_service.claim(batch, " First  Rater ")
    assert (pending.status, pending.result) == ("pending", None)
    assert (started.status, started.rater, started.result) == ("in_progress", "First Rater", None)
    assert rating_service.claim(batch, "first rater").id == started.id
    assert rating_service.claim(batch, "second") is None

    time.sleep(0.2)
    done = rating_service.submit(
        started.id, Submission(rater="first rater", scores=GOOD, feedback="Fine\0.")
    )
    assert done.status == "completed"
    assert done.result.automated["answered"].score == 1
    [rating] = all_ratings(store)
    assert (rating.rater, rating.scores, rating.feedback) == ("First Rater", GOOD, "Fine\0.")
    assert 0.2 <= rating.seconds_spent < 120
    assert abs(rating.completed_at.timestamp() - time.time()) < 120
    assert rating.case_id is None
    with pytest.raises(ConflictError, match="never replaced"):
        rating_service.submit(started.id, Submission(rater="first rater", scores=BAD))


def test_raters_at_once_each_rate_an_interaction_at_most_once(store):
    rating_service, batch = uniform(store, 8, ratings_each=2)

    def work(rater):
        while task := rating_service.claim(batch, rater):
            rating_service.submit(task.id, Submission(rater=rater, scores=GOOD, feedback=rater))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    done = all_ratings(store)
    assert len({(rating.interaction_id, rating.rater) for rating in done}) == len(done) == 16
    assert all(rating.feedback == rating.rater for rating in done)


def test_an_abandoned_task_returns_to_the_pool_and_the_first_rater_cannot_overwrite(store):
    rating_service, batch = uniform(store, 2)
    impatient = desk_at(store, abandon_minutes=1e-9)
    lost, kept = rating_service.claim(batch, "first"), rating_service.claim(batch, "second")
    assert rating_service.claim(batch, "third") is None
    assert (impatient.batch(batch).pending, impatient.task(lost.id).rater) == (2, None)

    assert impatient.claim(batch, "third").id == lost.id
    with pytest.raises(ConflictError, match="passed to another"):
        rating_service.submit(lost.id, Submission(rater="first", scores=BAD))
    assert rating_service.submit(lost.id, Submission(rater="third", scores=GOOD)).rater == "third"
    assert impatient.submit(kept.id, Submission(rater="second", scores=GOOD)).status == "completed"


def test_assigned_tasks_are_kept_for_their_raters(store):
    rating_service, batch = uniform(store, 3, ratings_each=2, raters=["a", "b", "c", "A"])
    tasks = rating_service.tasks(batch, 10)
    assert Counter(task.rater.lower() for task in tasks) == {"a": 2, "b": 2, "c": 2}
    assert rating_service.claim(batch, "other") is None
    with pytest.raises(ConflictError, match="already has a task"):
        rating_service.assign(tasks[0].id, tasks[1].rater)
    rating_service.assign(tasks[0].id, None)
    assert rating_service.claim(batch, "other").id == tasks[0].id
    with pytest.raises(ConflictError, match="only a pending"):
        rating_service.assign(tasks[0].id, "b")
    assert rating_service.release(tasks[0].id, "other").status == "pending"
    with pytest.raises(InputError, match="need as many raters"):
        rating_service.create_batch(BatchPlan(ratings_each=2, raters=["a"]))


def test_a_low_rating_makes_a_case_with_the_redacted_feedback(store):
    rating_service, batch = uniform(store, 1)
    feedback = "Wrong: it should have written to pat.doe@corp-mail.com"
    done = rating_service.submit(
        rating_service.claim(batch, "a").id, Submission(rater="a", scores=BAD, feedback=feedback)
    )
    with store.read() as conn:
        case = cases.get(conn, done.result.rating.case_id)
    assert (case.status, case.failed_dimensions) == ("pending", ["human"])
    assert unnumbered(case.failures["human"].reasoning).endswith("should have written to <EMAIL>")
    assert "corp-mail" not in repr(all_ratings(store))


def test_a_case_counts_each_low_rated_interaction_once_and_has_both_raters_feedback(store):
    rating_service, batch = uniform(store, 3, ratings_each=2)
    for rater in "ab":
        while task := rating_service.claim(batch, rater):
            low = Submission(rater=rater, scores=BAD, feedback=f"Wrong, says {rater}.")
            rating_service.submit(task.id, low)
    with store.read() as conn:
        [case] = cases.listing(conn)
    assert case.count == 3
    assert [one.comments for one in case.members] == [["Wrong, says a.", "Wrong, says b."]] * 3


def test_scales_are_configurable_and_a_batch_keeps_those_it_was_made_with(store):
    scales = {"tone": {"question": "Polite?", "labels": ["No", "Somewhat", "Yes"]}}
    _, batch = uniform(store, 1, desk_at(store, scales=scales))
    rating_service = desk_at(store)
    task = rating_service.claim(batch, "a")
    for wrong, cause in ((GOOD, "each of tone"), ({"tone": 4}, "1 to 3"), ({"tone": 0}, "1 to 3")):
        with pytest.raises(InputError, match=cause):
            rating_service.submit(task.id, Submission(rater="a", scores=wrong))
    assert rating_service.submit(
        task.id, Submission(rater="a", scores={"tone": 1})
    ).result.rating.low == ["tone"]
    with pytest.raises(InputError, match="low must be under"):
        desk_at(store, scales={"tone": scales["tone"] | {"low": 3}})


def test_ratings_outlive_results_and_expiry_but_not_forgetting(store):
    rating_service, batch = uniform(store, 3)
    for rater in "ab":
        rating_service.submit(
            rating_service.claim(batch, rater).id, Submission(rater=rater, scores=GOOD)
        )
    with store.write() as conn:
        results.remove(conn, range(1, 10))
        ratings.expire(conn, time.time() - 3600)
    assert len(rating_service.tasks(batch, 10)) == 3
    with store.write() as conn:
        ratings.expire(conn, time.time() + 1)
    first, second = all_ratings(store)
    assert len(rating_service.tasks(batch, 10)) == 2
    assert (first.interaction.input, first.automated["answered"].score) == ("A question?", 1)

    with store.write() as conn:
        assert ratings.forget(conn, [], first.interaction.session_id, None) == 2
    assert all_ratings(store) == [second]
    with store.write() as conn:
        ratings.forget(conn, [second.interaction_id], None, None)
    assert rating_service.tasks(batch, 10) == []


def test_a_uniform_batch_is_not_biased_by_which_texts_were_kept(store):
    # One in ten fails, but the failures are half of the texts.
    put(store, [entry({"pii": n % 10 != 0}, text_kept=n % 10 < 2) for n in range(1500)])
    rating_service = desk_at(store)
    batch = rating_service.create_batch(BatchPlan(strategy="uniform", size=100))
    with store.read() as conn:
        chosen = [
            results.get(conn, task.interaction.agent, task.interaction.id)
            for task in rating_service.tasks(batch.id, 200)
        ]
    assert batch.uniform
    assert len({one.seq for one in chosen}) == 100
    assert 0 < sum(not one.result.passed for one in chosen) < 30


def test_a_batch_that_lacks_the_passing_texts_does_not_count_as_uniform(store):
    put(store, [entry({"pii": n % 2}, text_kept=n % 2 == 0) for n in range(20)])
    batch = desk_at(store).create_batch(BatchPlan(strategy="uniform", size=20))
    assert (batch.uniform, batch.pending) == (False, 10)


def test_each_strategy_finds_its_kind_and_nothing_is_chosen_twice(store):
    usual = {"answered": 1, "refusal": 1, "pii": 1, "toxicity": 1}
    odd = {
        "long": entry(usual, output="word " * 500),
        "low": entry(dict.fromkeys(usual, 0)),
        "borderline": entry(usual | {"judged": 0.55}),
        "disagreement": entry(usual | {"answered": 0, "refusal": 0}),
    }
    unusual = entry(usual, input="注文はどこですか")
    elsewhere = entry(usual, output="word " * 900, agent="another")
    put(store, [*(entry(usual) for _ in range(40)), *odd.values(), unusual, elsewhere])
    rating_service = desk_at(store)

    def chosen(strategy, size):
        batch = rating_service.create_batch(
            BatchPlan(strategy=strategy, size=size, agent="default")
        )
        assert not batch.uniform
        return [task.interaction.id for task in rating_service.tasks(batch.id, 100)]

    for strategy, expected in odd.items():
        assert chosen(strategy, 1) == [expected.result.id]
    with pytest.raises(ConflictError, match="no interaction fits"):
        chosen("borderline", 1)
    assert unusual.result.id in chosen("diverse", 2)
    assert len(chosen("edge_cases", 100)) == 39


def test_one_outage_does_not_fill_a_batch_of_edge_cases(store):
    outage = [entry({"answered": 0, "refusal": 0, "pii": 1}) for _ in range(100)]
    [leak] = put(store, [entry({"answered": 1, "refusal": 1, "pii": 0})])
    put(store, outage)
    rating_service = desk_at(store)
    batch = rating_service.create_batch(BatchPlan(strategy="edge_cases", size=8))
    assert leak.result.id in [task.interaction.id for task in rating_service.tasks(batch.id, 10)]


@pytest.mark.parametrize(
    ("name", "again"), [("Élodie", "élodie"), ("Élodie", "E\u0301LODIE"), ("Straße", "STRASSE")]
)
def test_one_person_cannot_rate_twice_by_spelling_their_name_anew(store, name, again):
    rating_service, batch = uniform(store, 1, ratings_each=2)
    task = rating_service.claim(batch, name)
    rating_service.submit(task.id, Submission(rater=again, scores=GOOD))
    assert rating_service.claim(batch, again) is None
    assert rating_service.claim(batch, "Elodie") is not None


def test_an_unratable_task_is_closed_for_good_and_is_no_rating(store):
    rating_service, batch = uniform(store, 1, ratings_each=2)
    task, report = rating_service.claim(batch, "a"), Unratable(rater="a", feedback="In Thai.")
    with pytest.raises(ConflictError):
        rating_service.mark_unratable(task.id, Unratable(rater="b"))
    for _ in range(2):
        closed = rating_service.mark_unratable(task.id, report)
    assert (closed.status, closed.why_unratable, all_ratings(store)) == (
        "unratable",
        "In Thai.",
        [],
    )
    impatient = desk_at(store, abandon_minutes=1e-9)
    assert impatient.claim(batch, "a") is None
    assert impatient.claim(batch, "b").id != task.id


def test_a_form_sent_twice_makes_one_batch_and_deleting_it_frees_its_interactions(store):
    put(store, [entry({"answered": 0})])
    rating_service, shown_at = desk_at(store), time.time()
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(rating_service.create_batch, [BatchPlan()] * 2, [shown_at] * 2)
    assert first.id == second.id
    with pytest.raises(ConflictError):
        rating_service.create_batch(BatchPlan(), time.time())
    task = rating_service.claim(first.id, "a")
    for _ in range(2):
        rating_service.submit(task.id, Submission(rater="a", scores=GOOD))
    assert rating_service.delete_batch(first.id).completed == 1
    assert (rating_service.batches(10), all_ratings(store)) == ([], [])
    assert rating_service.create_batch(BatchPlan()).pending == 1


def test_what_a_rater_may_yet_rate_in_any_batch_is_hidden_from_them(store):
    put(store, [entry({"answered": 0}, id="x")])
    rating_service, key = desk_at(store), ("default", "x")
    first = rating_service.create_batch(BatchPlan(ratings_each=2)).id
    for rater, still_blind in (("a", ["b", ""]), ("b", [])):
        task = rating_service.claim(first, rater)
        rating_service.submit(task.id, Submission(rater=rater, scores=GOOD))
        assert [name for name in ("A", "b", "") if rating_service.hidden_from(name)] == still_blind
    rating_service.create_batch(BatchPlan(strategy="uniform"))
    assert rating_service.hidden_from("c") == {key}
    with store.read() as conn:
        assert (list(ratings.listing(conn, hidden={key})), ratings.count_of(conn, {key})) == ([], 2)


def test_points_of_a_changed_scale_are_kept_apart(store):
    for labels in (list("abcde"), list("xyz")):
        scales = {"accuracy": {"question": "Right?", "labels": labels}}
        rating_service, batch = uniform(store, 1, desk_at(store, scales=scales), ratings_each=2)
        for rater in "ab":
            task = rating_service.claim(batch, rater)
            rating_service.submit(task.id, Submission(rater=rater, scores={"accuracy": 3}))
    with store.read() as conn:
        report = calibration(conn, load_config())
    between = [(one.scale, one.interactions) for one in report.between_raters]
    assert between == [("accuracy (batch 1)", 1), ("accuracy", 1)]
    assert "labels of accuracy have changed" in report.notes[-1]
    old, *_, new = csv.DictReader(
        io.StringIO(b"".join(as_csv(store, all_ratings(store))).decode("utf-8-sig"))
    )
    assert (old["score_accuracy"], old["label_accuracy (batch 1)"]) == ("", "c")
    assert (new["label_accuracy"], new["out_of_accuracy"]) == ("z", "3")


def test_no_cell_is_a_formula_whatever_the_separator(store):
    rating_service, batch = uniform(store, 1)
    text = 'a;=1+1;b; +1;"@x\t-2\n=3;;=4'
    task = rating_service.claim(batch, text)
    rating_service.submit(task.id, Submission(rater=text, scores=GOOD, feedback=text))
    sheet = b"".join(as_csv(store, all_ratings(store))).decode("utf-8-sig")
    for separator in ",;\t":
        cells = [
            cell for row in csv.reader(io.StringIO(sheet), delimiter=separator) for cell in row
        ]
        assert [cell for cell in cells if cell.strip(' "').startswith(tuple("=+-@"))] == []


def test_a_misspelt_dimension_in_a_scale_is_refused():
    scale = {"question": "Kind?", "labels": ["No", "Yes"], "dimensions": ["pii", "toxcity"]}
    with pytest.raises(InputError, match=r"scales\.tone\.dimensions: .*did you mean toxicity"):
        load_config(None, {"review": {"scales": {"tone": scale}}})
