"""Filtered searches give exactly what reading every result would."""

import random
from contextlib import closing
from threading import Thread

import pytest
from msgspec.structs import replace
from sqlalchemy import select, update

from monitor.config import load_config
from monitor.config.sections import RetentionConfig
from monitor.errors import UnavailableError
from monitor.store import Store, erasure, results, retention, search, search_index, search_merging
from monitor.store.search import Filter
from monitor.store.search_index import Entry, blocks, postings, unindexed
from monitor.store.search_lookup import Lookup
from monitor.store.sql import lock
from monitor.store.terms import own_words
from scorers import Interaction, Message, ToolCall
from scorers.text import folded_words
from tests.support.stored import entry, put

WORDS = {"refund": 20, "parcel": 8, "late": 3, "zebra": 0.3, "x" * 40: 1, "x" * 41: 1}


def outcome_of(score):
    return {True: "passed", False: "failed", None: score.outcome}[score.passed]


def matches(stored, wanted):
    result = stored.result
    one, time = result.interaction, result.interaction.timestamp.timestamp()
    outcomes = {name: outcome_of(score) for name, score in result.scores.items()}
    if wanted.dimension:
        fits = wanted.dimension in outcomes and wanted.outcome in (None, outcomes[wanted.dimension])
    else:
        fits = {
            None: True,
            "passed": result.passed and result.overall is not None,
            "failed": not result.passed,
            "skipped": result.overall is None,
            "error": "error" in outcomes.values(),
        }[wanted.outcome]
    said = f"{one.input} {one.output}".split() if stored.text_kept else []
    return (
        fits
        and all(
            getattr(wanted, n) in (None, getattr(one, n)) for n in ("agent", "version", "model")
        )
        and set(wanted.labels) <= set(map(":".join, one.labels.items()))
        and wanted.tool in (None, *(call.name for call in one.tool_calls))
        and set(wanted.words) <= set(said)
        and (wanted.since or 0) <= time < (wanted.until or 1e12)
    )


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(search_index, "BLOCK_ROWS", 16)
    monkeypatch.setattr(search_merging, "MERGE_CHARS", 2000)  # so that some end early
    monkeypatch.setattr(search, "NEWEST_ROWS", 30)
    monkeypatch.setattr(search, "BLOCKS_AT_ONCE", 4)


def without_text(stored):
    bare = replace(stored.result.interaction, input=None, output=None, tool_calls=[])
    return stored._replace(result=replace(stored.result, interaction=bare))


def index(store):
    while search.index_some(store):
        pass


def ids(store, **wanted):
    with store.read() as conn:
        return [one.result.id for one in search.newest(conn, Filter(**wanted), 200)[0]]


def test_every_filter_pages_through_exactly_its_matches(store, small_blocks):
    rng = random.Random(8)

    def scores():
        names = [name for name in ("a", "A", "a_b", "b") if rng.random() < 0.8]
        return {name: rng.choices([1, 0, None, "error"], [12, 2, 4, 1])[0] for name in names}

    def words(count):
        return rng.choices(list(WORDS), list(WORDS.values()), k=count)

    def arriving(number):  # many ties, and some that are very late or early
        return entry(
            scores(),
            time=1000 + (number // 7 if rng.random() < 0.9 else rng.randrange(60)),
            text_kept=rng.random() < 0.8,
            agent=rng.choices(["x", "y", "rare"], [20, 10, 1])[0],
            version=rng.choice(["1", "2", None]),
            model=rng.choice(["m", "M"]),
            labels={"tenant": rng.choice(["a", "b c"]), "plan": rng.choice(["a", "a", "b"])},
            tool_calls=[ToolCall(name) for name in rng.sample(["get", "get_all", "put"], 2)],
            input=" ".join(words(2)),
            output=words(1)[0],
        )

    everything = []
    for at in range(4):
        index(store)
        new = [arriving(at * 99 + n) for n in range(99)]
        with store.write() as conn:
            kept = [one if one.text_kept else without_text(one) for one in new]
            stored = results.insert(conn, kept, [one.result for one in new])
            everything += [new[place]._replace(seq=one.seq) for place, one in stored.items()]
            for place in rng.sample(range(len(everything)), 5):  # late scores
                late = entry(scores() | {"late": rng.random()}).result
                late.interaction = everything[place].result.interaction
                everything[place] = everything[place]._replace(result=late)
                results.replace_scores(conn, everything[place])
            rng.shuffle(everything)
            results.remove(conn, [everything.pop().seq for _ in range(3)])
            results.remove_texts(conn, [one.seq for one in everything[:3]])
            results.keep_texts(conn, everything[3:9])
            everything[:9] = [one._replace(text_kept=n > 2) for n, one in enumerate(everything[:9])]
    everything.sort(key=lambda one: (one.result.interaction.timestamp, one.seq), reverse=True)

    def seldom(*values, otherwise=None):
        return rng.choice(values) if rng.random() < 0.3 else otherwise

    hits = 0
    with store.read() as conn:
        for _ in range(100):
            wanted = Filter(
                seldom("x", "rare"),
                seldom("1"),
                seldom("a", "A", "b", "late", "%"),
                seldom("passed", "failed", "skipped", "error"),
                seldom(1010),
                seldom(1040),
                model=seldom("m"),
                labels=seldom(["tenant:b c"], ["tenant:a", "plan:b"], ["plan:c"], otherwise=()),
                tool=seldom("get", "put"),
                words=seldom(words(2), [rng.choice([*WORDS, "ref"])], otherwise=()),
            )
            found, position = search.newest(conn, wanted, 19)
            while position:
                more, position = search.newest(conn, wanted, 19, position)
                assert more
                found += more
            assert [one.seq for one in found] == [s.seq for s in everything if matches(s, wanted)]
            hits += len(found)
    assert hits > 1000


def test_only_a_turns_own_words_are_searched(store):
    call = ToolCall(
        "get_order", {"note": "first\nsecond"}, '{"a": "third\\nfourth"}', "502 Gateway"
    )
    texts = {"instructions": "rules", "context": ["paper"], "history": [Message("user", "earlier")]}
    put(
        store,
        [entry({}, id="a", input="Zürich? 退款", output="C:\\new", tool_calls=[call], **texts)],
    )
    for word in "zurich 退 new order second fourth 502".split():
        assert ids(store, words=[word]) == ["a"], word
    for word in "rules paper earlier nsecond".split():
        assert ids(store, words=[word]) == [], word


def test_a_result_is_indexed_under_the_words_that_a_query_is_cut_into():
    rng = random.Random(1)
    pieces = [*"aZ9 _.=\n\x1cİßﬁ™½’—\u00a0\u0301\u0338٣退ก\u0e31क\u093f😀", "Zürich", "plain " * 9]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.randrange(12)))
        indexed = own_words(Interaction(input=text, output=None)).split()
        assert sorted(indexed) == sorted(set(folded_words(text))), text


@pytest.mark.parametrize("is_merged", [False, True])
def test_forget_and_retention_leave_no_word_in_the_file(is_merged, tmp_path, small_blocks):
    def on_disk(word):
        store.empty_log()
        return any(word in path.read_bytes() for path in tmp_path.iterdir())

    with closing(Store.open(load_config(), tmp_path, create=True)) as store:
        put(store, [entry({}, id="gone", input="QUOKKA"), entry({}, id="old", input="WOMBAT")])
        put(store, [entry({}, model="m") for _ in range(30)])
        if is_merged:
            index(store)
        assert on_disk(b"quokka")
        erasure.forget(store, None, "gone")
        assert (on_disk(b"quokka"), on_disk(b"wombat")) == (False, True)
        list(retention.apply(store, RetentionConfig(text_days=1e-12)))
        assert (on_disk(b"wombat"), len(ids(store, model="m"))) == (False, 30)
        list(retention.apply(store, RetentionConfig(score_days=1e-12)))
        with store.read() as conn:
            assert not any(conn.execute(select(t)).all() for t in (unindexed, postings, blocks))


def words_found(store, words):
    with store.read() as conn:
        lookups = {word: Lookup(conn, [word]) for word in words}
        found = {word: lookup.matches(lookup.spans) for word, lookup in lookups.items()}
    return {word: set().union(*by_block.values()) for word, by_block in found.items()}


@pytest.mark.parametrize(("limit", "value"), [("MERGE_CHARS", 45), ("MERGE_TERMS", 6)])
def test_a_block_of_many_terms_ends_early_and_is_worked_out_without_the_lock(
    limit, value, store, small_blocks, monkeypatch
):
    def take_lock():
        with store.write() as conn:
            lock(conn, "index")

    def add_places_after_a_write(*arguments):
        writer = Thread(target=take_lock)
        writer.start()
        writer.join(10)
        assert not writer.is_alive()
        add_places(*arguments)

    add_places = search_merging._add_places
    monkeypatch.setattr(search_merging, limit, value)
    monkeypatch.setattr(search_merging, "_add_places", add_places_after_a_write)
    with store.write() as conn:
        search_index.add(conn, [Entry(n, n, "=a", f"all w{n:02}") for n in range(16)])
    assert search.index_some(store)
    with store.write() as conn:
        search_index.remove(conn, [15])  # from a block that is listed, but has no postings yet
    index(store)
    with store.read() as conn:
        assert sorted(conn.execute(select(blocks))) == [
            (n, n, min(n + 3, 14)) for n in (0, 4, 8, 12)
        ]
    assert words_found(store, ["all", "w09"]) == {"all": set(range(15)), "w09": {9}}


@pytest.mark.parametrize("seed", range(3))
def test_what_happens_between_a_merges_plan_and_its_write_is_not_undone(
    seed, store, small_blocks, monkeypatch
):
    monkeypatch.setattr(search_merging, "MERGE_CHARS", 40)
    rng, words = random.Random(seed), ["aa", "bb", "cc", "dd"]
    expected, plans, applied = {word: set() for word in words}, [], []
    for _ in range(150):
        seq, word = rng.randrange(20), rng.choice(words)
        with store.write() as conn:
            match rng.choice(["add", "add", "add", "remove", "plan", "plan", "apply", "apply"]):
                case "add":
                    search_index.add(conn, [Entry(seq, seq, "=a", word)])
                    expected[word].add(seq)
                case "remove":
                    search_index.remove(conn, [seq], only_words=rng.random() < 0.5)
                    expected = {word: seqs - {seq} for word, seqs in expected.items()}
                case "plan" if plan := search_merging.plan_merge(conn):
                    plans = [*plans[-1:], plan]
                case "apply" if plans:
                    applied.append(search_merging.apply_merge(conn, rng.choice(plans)))
        assert words_found(store, words) == expected
    assert set(applied) == {True, False}


def test_a_search_is_refused_until_older_results_are_indexed(store):
    put(store, [entry({}, id="old", model="m", input="parcel")])
    with store.write() as conn:  # as the migration leaves it
        conn.execute(update(unindexed).values(attributes=None, words=None))
    put(store, [entry({}, id="new", model="m", input="parcel")])
    assert ids(store, model="m") == ["new", "old"]
    with pytest.raises(UnavailableError, match="still being indexed"):
        ids(store, words=["parcel"])
    index(store)
    assert ids(store, words=["parcel"]) == ["new", "old"]
