"""Sessions and outcomes through a running service."""

from tests.support.conversations import CORRECTED, SMOOTH, call, talk
from tests.support.judge import FakeJudge, verdict
from tests.support.service import wait_for

OWN = """
def short(session):
    return len(session.turns) <= 3

def fussy(session):
    assert session.session_id != "bad"
    return True
"""


def listed(service, **query):
    return service.http.get("/api/sessions", params=query).json()["items"]


def test_sessions_are_scored_listed_and_shown_and_take_outcomes(serve, tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    dimensions = {
        "short": {"scorer": f"{tmp_path}/own.py:short", "scope": "session"},
        "fussy": {"scorer": f"{tmp_path}/own.py:fussy", "scope": "session"},
        "goal_met": {"scorer": "judge", "scope": "session", "criteria": "The user got it."},
    }
    with FakeJudge(verdict) as judge:
        config = {"sessions": {"idle_seconds": 1}, "judge": judge.config(rate=1)}
        service = serve(config | {"dimensions": dimensions})
        moved = ("I have <b>moved</b>.", None, [call("transfer_to_human_agents")])
        gapped = talk("gapped", *SMOOTH[:2], ("One more thing.", "Yes?"), moved)
        service.send(*talk("fine", *SMOOTH), *talk("bad", *CORRECTED), gapped[0], *gapped[2:])
        service.wait_metric("score_count", 3, dimension="goal_met")
    assert (
        sum("One more thing." in c.prompt and "transfer_to" in c.prompt for c in judge.calls) == 1
    )
    assert service.metric("score_sum", dimension="handoff") == 2

    found = {each["session_id"]: each for each in listed(service)}
    assert list(found)[-1] == "fine" and found["gapped"]["ending"] == "handoff"
    assert found["gapped"]["failed_dimensions"] == ["short"]
    [bad] = listed(service, dimension="user_correction", outcome="failed")
    assert (bad["session_id"], bad["turns"], bad["open"]) == ("bad", 3, False)
    assert listed(service, outcome="error") == [bad]
    assert listed(service, dimension="fussy", outcome="error") == [bad]
    assert listed(service, agent="nobody") == listed(service, until="2020-01-01T00:00:00Z") == []
    assert service.http.get("/api/sessions?agnt=bot").status_code == 400

    assert "handed over" in service.http.get("/sessions").text
    assert "not what I asked.</mark>" in service.http.get("/sessions/bad").text
    page = service.http.get("/sessions/gapped").text
    assert page.index("When do you") < page.index(">missing<") < page.index("And on holidays?")
    assert "<b>moved" not in page

    batch = [
        {"session_id": "fine", "name": "resolved", "score": 0},
        {"session_id": "later", "name": "resolved", "score": 1},
        {"session_id": "fine", "name": "Resolved!", "score": 0},
    ]
    answer = service.http.post("/v1/feedback", json=batch).json()
    assert [item["status"] for item in answer["items"]] == ["applied", "waiting", "rejected"]
    nothing = service.http.post("/v1/feedback", json=[])
    assert (nothing.status_code, nothing.json()["items"]) == (200, [])
    assert service.metric("evaluations_total", dimension="resolved", outcome="failed") == 1
    assert service.http.post("/v1/feedback", json=batch[0] | {"name": "pii"}).status_code == 400
    service.send(*talk("later", SMOOTH[0]))
    wait_for(lambda: listed(service, dimension="resolved", outcome="passed"))
