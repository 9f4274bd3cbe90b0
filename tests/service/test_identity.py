"""A result is identified by its agent and its id, and keeps its labels and earlier calls."""

from tests.support.interactions import CARD, good, unanswered
from tests.support.judge import FakeJudge


def test_two_agents_may_use_the_same_ids(serve, store_config):
    service = serve(store_config)
    get, post = service.http.get, service.http.post
    assert post("/v1/feedback?agent=b", json={"id": "1", "score": 1}).status_code == 202
    service.send(good("1", agent="a", session_id="s"), unanswered("1", agent="b", session_id="s"))
    service.wait_scored(2)

    for path in ("interactions/1", "traces/1", "sessions/s"):
        refusal = get(f"/api/{path}")
        assert (refusal.status_code, refusal.json()["agents"]) == (409, ["a", "b"])
        assert get(f"/api/{path}?agent=a").status_code == 200
        assert get(f"/api/{path}?agent=c").status_code == 404
    a, b = (get(f"/api/interactions/1?agent={agent}").json() for agent in "ab")
    assert (a["passed"], b["passed"]) == (True, False)
    assert ("feedback" in a["scores"], "feedback" in b["scores"]) == (False, True)

    assert post("/v1/feedback", json={"id": "1", "score": 0}).json()["agents"] == ["a", "b"]
    assert post("/api/cases", json={"interaction_id": "1"}).status_code == 409
    assert post("/api/cases?agent=a", json={"interaction_id": "1"}).json()["agent"] == "a"
    assert 'href="/interactions/1?agent=b"' in get("/interactions/1").text
    assert 'href="/interactions/1?agent=b"' in get("/interactions").text

    assert "a, b" in service.cli("forget", "1").stderr
    assert "1 interactions and 1 cases" in service.cli("forget", "1", "--agent", "b").stdout
    assert get("/api/interactions/1").json()["interaction"]["agent"] == "a"
    assert [case["agent"] for case in service.cases()] == ["a"]


def test_labels_and_the_ending_are_kept_without_the_text_and_redacted(serve):
    service = serve({"privacy": {"passing_texts_per_minute": 0}})
    service.send(good("1", labels={"tenant": "globex", "paid_with": CARD, "user_id": "u-1"}))
    result = service.result("1")
    labels = result["interaction"]["labels"]
    assert (result["text_kept"], result["interaction"]["ending"]) == (False, "answered")
    assert (labels.keys(), labels["tenant"]) == ({"tenant", "paid_with"}, "globex")
    assert CARD[-4:] not in labels["paid_with"].split()
    service.cli("forget", "1")
    service.stop()
    assert b"globex" not in b"".join(path.read_bytes() for path in service.data.glob("store.db*"))


def test_earlier_calls_reach_the_judge_and_the_pages_redacted(serve):
    call = {"name": "get_payment", "args": {"order": 7}, "result": {"card": CARD, "by": "courier"}}
    history = [
        {"role": "user", "content": "Paid?"},
        {"role": "assistant", "content": "Yes.", "tool_calls": [call]},
    ]
    with FakeJudge() as judge:
        service = serve({"judge": judge.config(), "dimensions": {"hallucination": {}}})
        service.send(good("1", history=history))
        service.wait_metric("score_count", 1, dimension="hallucination")
    for shown in (judge.calls[0].prompt, service.http.get("/interactions/1").text):
        assert ("get_payment" in shown, "courier" in shown, CARD in shown) == (True, True, False)


def test_overall_is_the_same_in_the_store_and_the_metrics_after_later_scores(serve):
    with FakeJudge() as judge:
        service = serve({"judge": judge.config(), "dimensions": {"helpfulness": {}}})
        service.send(good("1"), good("2", output="I'm sorry, but I can't help with that."))
        service.wait_metric("score_count", 2, dimension="helpfulness")
    service.http.post("/v1/feedback", json={"id": "1", "score": 0}).raise_for_status()
    first, second = map(service.result, "12")
    assert (first["overall"], first["passed"]) == (1, False)
    assert service.metric("score_sum", dimension="overall") == 1 + second["overall"] < 2


def test_an_early_complaint_makes_its_case_across_a_restart(serve):
    service = serve({"privacy": {"passing_texts_per_minute": 0}})
    service.http.post("/v1/feedback", json={"id": "1", "score": 0, "comment": "Wrong day."})
    service.kill()
    service.start().send(good("1"))
    assert service.result("1")["scores"]["feedback"]["evidence"] == ["Wrong day."]
    assert [case["failed_dimensions"] for case in service.cases()] == [["feedback"]]
