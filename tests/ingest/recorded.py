"""The recorded emitters' requests, and the check of what was made of them."""

from operator import itemgetter

from scorers.jsontext import as_text
from tests.traces.replay import RECORDINGS, SCENARIOS, expected

FILES = [path for scenario in SCENARIOS for path in sorted((RECORDINGS / scenario).glob("[0-9]*"))]
WANTED = [
    run
    for scenario in SCENARIOS
    if not scenario.endswith("no-content")
    for run in expected(scenario)
]
WITHOUT_CONTENT = sum(scenario.endswith("no-content") for scenario in SCENARIOS)
QUICK = {"grace_seconds": 2, "missing_wait_seconds": 4, "root_wait_seconds": 6}


def requests():
    """Each as its body, its signal and its media type."""
    for path in FILES:
        media_type = "application/json" if path.suffix == ".json" else "application/x-protobuf"
        yield path.read_bytes(), path.name.split(".")[1], media_type


def assert_as_recorded(result_of):
    """`result_of(trace_id)` gives a result as `score` prints it."""
    assert len(WANTED) > 100
    for want in WANTED:
        got = result_of(want["trace_id"])["interaction"]
        for field in ("input", "output"):
            assert (got[field] or "").strip() == (want[field] or "").strip(), want["trace_id"]
        assert (got["session_id"], bool(got["error"])) == (want["session_id"], want["error"])
        assert (want["model"] or "") in (got["model"] or "")
        # Parallel calls have no one order.
        calls = (sorted(run["tool_calls"], key=itemgetter("name")) for run in (got, want))
        for call, wanted in zip(*calls, strict=True):
            assert (call["name"], call["args"]) == (wanted["name"], wanted["args"])
            assert (wanted["result_contains"] or "") in as_text([call["result"], call["error"]])
        if want.get("context_source") == "retriever":
            assert got["context"] == want["context_contains"]


def assert_served_as_recorded(service):
    service.wait_scored(len(WANTED))
    service.wait_metric("not_scored_total", WITHOUT_CONTENT, reason="no_content")
    assert_as_recorded(service.result)
    assert service.metric("interactions_scored_total") == len(WANTED)
    assert service.metric("not_scored_total") == WITHOUT_CONTENT
