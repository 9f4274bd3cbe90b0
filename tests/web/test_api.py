"""The JSON API and the pages' plain HTTP, on both databases."""

import csv
import io
from urllib.parse import quote

import pytest

from tests.support.placeholders import unnumbered
from tests.support.postgres import fresh_database
from tests.support.service import json_lines
from tests.support.site import (
    GREETED,
    HOSTILE,
    INVENTED,
    ODD,
    REFUSED,
    TRACE,
    fill,
    raise_drop,
    running,
)

UNKEPT = [{"id": f"a/b\n{n}", "agent": "busy", "input": "Hi", "output": "Hello"} for n in range(9)]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def service(request, tmp_path_factory):
    config = {"privacy": {"passing_texts_per_minute": 3}}
    if request.param == "postgresql":
        config["store"] = {"url": fresh_database()}
    with running(tmp_path_factory.mktemp("api"), config) as started:
        fill(started, *UNKEPT, ODD, GREETED, INVENTED, REFUSED)
        yield started


def get(service, path, **parameters):
    response = service.http.get(f"/api{path}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def ids(service, path="/interactions", **parameters):
    """From every page."""
    found, cursor = [], ""
    while cursor is not None:
        page = get(service, path, **parameters, limit=2, cursor=cursor)
        found, cursor = found + [one["id"] for one in page["items"]], page["next"]
    return found


def case_of(service, interaction_id):
    return service.http.post("/api/cases", json={"interaction_id": interaction_id}).json()


def test_one_interaction_by_id_or_trace_and_why_there_is_none(service):
    found = get(service, "/interactions/invented")
    assert (
        found
        == get(service, f"/interactions/{TRACE.upper()}")
        == get(service, f"/traces/{TRACE}")[0]
    )
    assert (found["passed"], found["failed_dimensions"]) == (False, ["factual_consistency"])
    assert found["interaction"]["output"] == INVENTED["output"]
    assert found["scores"]["factual_consistency"]["outcome"] == "scored"
    missing = service.http.get("/api/interactions/none")
    assert (missing.status_code, missing.json()) == (
        404,
        {"error": "no such interaction", "reason": None},
    )


def test_lists_are_filtered_and_paged(service):
    assert ids(service, agent="shop") == ["refused", "invented", "greeted"]
    assert ids(service, agent="shop", version="", outcome="failed") == ["refused", "invented"]
    assert ids(service, dimension="refusal", outcome="failed") == ["refused"]
    assert ids(service, agent="shop", dimension="overall", outcome="passed") == ["greeted"]
    assert ids(service, version="v2") == ["invented"]
    assert len(ids(service, agent=HOSTILE, version=HOSTILE)) == 1
    moment = get(service, "/interactions/invented")["interaction"]["timestamp"]
    assert ids(service, since=moment) == ["refused", "invented"]
    assert ids(service, agent="shop", until=moment) == ["greeted"]
    assert len(set(ids(service))) == 13
    assert ids(service, "/sessions/talk") == ["greeted", "invented"]


def test_an_interaction_without_its_text_says_so_and_cannot_be_a_case(service):
    listed = get(service, "/interactions", agent="busy")["items"]
    bare = next(one["id"] for one in listed if not one["text_kept"])
    page = service.http.get(f"/interactions/{quote(bare, safe='')}")
    assert "The text of this interaction was not kept" in page.text
    assert "was not kept" in case_of(service, bare)["error"]


def test_the_overview_and_a_drop(service):
    alert = raise_drop(service, "shop", "factual_consistency")
    shop = get(service, "/overview")["agents"][0]
    trends = {one["dimension"]: one for one in shop["dimensions"]}
    assert (shop["agent"], shop["interactions"]) == ("shop", 3)
    assert sorted(one["version"] for one in shop["versions"]) == ["v1", "v2"]
    assert (trends["refusal"]["mean"], trends["refusal"]["failed"]) == (pytest.approx(2 / 3), 1)
    for span in ("1h", "6h", "24h", "7d", "30d"):
        [again] = get(service, "/overview", agent="shop", range=span)["agents"]
        assert sum(point["scored"] for point in again["dimensions"][0]["points"]) == 3
    assert get(service, "/pipeline")["requests"] == {"accepted": 1}

    assert ids(service, "/alerts") == [alert]
    assert [one["id"] for one in get(service, f"/alerts/{alert}")["worst"]] == ["invented"]
    assert service.http.post(f"/alerts/{alert}/accept").status_code == 303
    assert get(service, f"/alerts/{alert}")["ending"] == "accepted"
    assert service.http.post(f"/api/alerts/{alert}/accept").status_code == 409
    assert "Drops that have ended" in service.http.get("/").text
    assert "accepted" in service.http.get(f"/alerts/{alert}").text


def test_cases_are_corrected_decided_in_bulk_and_downloaded(service):
    invented, refused, greeted = (
        case_of(service, key) for key in ("invented", "refused", "greeted")
    )
    assert (invented["count"], greeted["failed_dimensions"]) == (1, [])
    assert service.http.get("/api/cases.test.json").status_code == 404

    def change(**fields):
        return service.http.patch(f"/api/cases/{invented['id']}", json=fields).json()

    change(expected_output="Ask pat.doe@corp-mail.com", expected_tool_calls=[{"name": "ask"}])
    changed = change(expected_tool_calls=None)
    assert unnumbered(changed["expected_output"]) == "Ask <EMAIL>"
    assert changed["expected_tool_calls"] is None

    decision = {"ids": [invented["id"], refused["id"]], "status": "accepted"}
    decided = service.http.patch("/api/cases", json=decision).json()
    assert decided == {"changed": [invented["id"]], "held": [refused["id"]]}
    assert ids(service, "/cases", status="accepted") == [invented["id"]]
    [exported] = get(service, "/cases.test.json")["eval_cases"]
    assert exported["conversation"][0]["final_response"]["parts"][0]["text"].startswith("Ask ")


def test_a_case_that_is_opened_again_is_not_counted_again(service):
    twins = [REFUSED | {"id": f"twin{n}", "agent": "twins"} for n in range(2)]
    fill(service, *twins)
    assert [case_of(service, key)["count"] for key in ("twin1", "twin0", "twin1")] == [2, 2, 2]


def test_ratings_are_blind_until_submitted_and_export_safely(service):
    post = service.http.post
    batch = post("/api/batches", json={"strategy": "uniform", "agent": "shop", "name": HOSTILE})
    assert (batch.status_code, batch.json()["pending"]) == (201, 3)
    batch, rater = batch.json()["id"], {"rater": "@rater\0"}
    remarks = ["=HYPERLINK(1)", '-2+3,"é"\n😀', "\u3000+1" + "x" * 100]
    for remark in remarks:
        claimed = post(f"/api/batches/{batch}/claim", json=rater)
        task = claimed.json()["task"]["id"]
        for unrated in (claimed, *map(service.http.get, (f"/api/tasks/{task}", f"/tasks/{task}"))):
            assert "factual_consistency" not in unrated.text
        rating = {"scores": {"helpfulness": 1, "accuracy": 5}, "feedback": remark}
        assert (
            post(f"/api/tasks/{task}/submit", json=rating | {"rater": "other"}).status_code == 409
        )
        assert "factual_consistency" in post(f"/api/tasks/{task}/submit", json=rating | rater).text
    assert post(f"/api/batches/{batch}/claim", json=rater).json() == {"task": None}

    lines = json_lines(service.http.get("/api/ratings.jsonl").text)
    assert [one["feedback"] for one in lines] == [remark.strip() for remark in remarks]
    first = get(service, "/ratings", limit=2)
    assert first["items"] + get(service, "/ratings", cursor=first["next"])["items"] == lines
    sheet = service.http.get("/api/ratings.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert [row["feedback"] for row in rows] == [f"'{remark.strip()}" for remark in remarks]
    assert rows[0]["rater"].startswith("'@rater")
    assert (rows[0]["score_helpfulness"], rows[0]["score_accuracy"]) == ("1", "5")
    assert get(service, "/calibration")["ratings"] == 3
    assert "human" in service.http.get(f"/cases/{lines[0]['case_id']}").text


def test_the_forms_of_the_pages_download_unassign_and_keep_a_refused_rating(service):
    post = service.http.post
    chosen = [case_of(service, key)["id"] for key in ("invented", "refused")]
    download = post("/cases/chosen", data={"action": "download", "id": chosen})
    assert sorted(case["eval_id"] for case in download.json()["eval_cases"]) == sorted(chosen)
    assert "Select some cases first" in post("/cases/chosen", data={"action": "accepted"}).text

    page = post("/ratings", data={"agent": "busy", "size": "1", "raters": "away, "}).headers[
        "location"
    ]
    [task] = get(service, page.replace("ratings", "batches") + "/tasks")["items"]
    assert "none_left" in post(f"{page}/claim", data={"rater": "here"}).headers["location"]
    post(f"/tasks/{task['id']}/unassign")
    form = post(f"{page}/claim", data={"rater": "here"}).headers["location"]
    assert form == f"/tasks/{task['id']}"
    rating = {"rater": "here", "score:helpfulness": "3", "feedback": "Long thoughts"}
    partial = post(form, data=rating)
    assert partial.status_code == 400
    assert 'value="3" required checked' in partial.text and "Long thoughts" in partial.text
    post(f"/api/tasks/{task['id']}/release", json={"rater": "here"})
    late = post(form, data=rating | {"score:accuracy": "3"})
    assert (late.status_code, "Your feedback was: Long thoughts" in late.text) == (409, True)


def test_odd_parameters_are_refused_or_match_nothing(service):
    names = "agent version dimension outcome since until cursor limit status range batch id".split()
    paths = "/interactions /cases /ratings /calibration /sessions/talk".split()
    paths += [f"/api{path}" for path in (*paths, "/overview", "/alerts", "/cases.test.json")]
    values = ("\0", "9" * 30, "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00")
    addresses = [
        f"{path}?{name}={quote(value)}"
        for index, path in enumerate(["/", *paths])
        for name in names
        for value in (values if path == "/interactions" else values[index % 2 :][:1])
    ]
    parents = (
        "/interactions /sessions /cases /alerts /tasks /ratings /api/batches /api/cases".split()
    )
    addresses += [f"{path}/{quote(value)}" for path in parents for value in values[:2]]
    answers = {address: service.http.get(address).status_code for address in addresses}
    assert {a: status for a, status in answers.items() if status not in (200, 400, 404)} == {}
    assert "outcome: Input should be" in service.http.get("/api/interactions?outcome=bad").text


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not valid JSON"),
        (b"[" * 5000, 400, "nested"),
        (b'{"sise": 1}', 400, "sise"),
        (b'{"size": 1' + b"0" * 30 + b"}", 400, "size"),
        (b'{"agent": "\\u0000\\ud83d"}', 409, "no interaction fits"),
        (b" " * (16 * 2**20 + 1), 413, "over 16 MiB"),
    ],
    ids=range(6),
)
def test_a_bad_body_is_refused_with_its_cause(service, body, status, cause):
    response = service.http.post("/api/batches", content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_the_openapi_document_has_no_loose_references(service):
    response = service.http.get("/api/openapi.json")
    document = response.json()
    named = {part.partition('"')[0] for part in response.text.split('"$ref":"')[1:]}
    assert named == {f"#/components/schemas/{name}" for name in document["components"]["schemas"]}
    assert "post" in document["paths"]["/api/tasks/{id}/submit"]
