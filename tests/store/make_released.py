"""Saves a small data folder as this release writes it, for later releases to open.

    python -m tests.store.make_released

Run it once for each new store format; never replace a saved one.
"""

import json
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from monitor.store.database import HEAD
from tests.support.interactions import agent_span, good, leaking, spans, tool_span, unanswered
from tests.support.judge import FakeJudge, verdict
from tests.support.service import Service

RELEASED = Path(__file__).parent / "released"
OPEN_TRACE, UNREAD_TRACE = 0xA1, 0xA2
READ_BACK = ("interactions/leak", "interactions/judged", "cases?status=all", "ratings", "batches")


def fill(service):
    start = time.time() - 3600
    service.send(*(good(f"before{n}", timestamp=start + 20 * n, version="v1") for n in range(150)))
    service.send(
        *(unanswered(f"after{n}", timestamp=start + 3400, version="v2") for n in range(40))
    )
    service.send(leaking("leak", session_id="ann@example.org"), good("judged", agent="other"))
    service.wait_metric("evaluations_total", 1, dimension="helpfulness")
    service.wait_metric("score_drop", 1)
    post = service.http.post
    post("/v1/feedback", json={"id": "judged", "score": 0, "comment": "Rude."}).raise_for_status()
    service.cli("cases", "accept", service.cases()[0]["id"], "--answer", "Yes, until six.")
    post("/api/batches", json={"strategy": "uniform", "size": 2}).raise_for_status()
    task = post("/api/batches/1/claim", json={"rater": "fixture"}).json()["task"]
    rating = {"rater": "fixture", "scores": {"helpfulness": 1, "accuracy": 2}, "feedback": "No."}
    post(f"/api/tasks/{task['id']}/submit", json=rating).raise_for_status()
    service.send_otlp(spans((OPEN_TRACE, 2, 1, tool_span("fee", {"fee": 40}))))
    return {path: service.http.get(f"/api/{path}").raise_for_status().json() for path in READ_BACK}


def main():
    with TemporaryDirectory() as folder, FakeJudge(lambda call: verdict(call, 4)) as judge:
        judged = {"judge": judge.config(), "dimensions": {"helpfulness": {"agents": ["other"]}}}
        service = Service(Path(folder), judged).start()
        try:
            answers = fill(service)
            service.stop()
            service.configure({"assembly": {"grace_seconds": 3600}})
            service.start().send_otlp(spans((UNREAD_TRACE, 1, None, agent_span("Open?", "Yes."))))
        finally:
            service.kill()
        (service.data / "answers.json").write_text(json.dumps(answers))
        with tarfile.open(RELEASED / f"{HEAD}.tar.xz", "x:xz") as archive:
            archive.add(service.data, "data")


if __name__ == "__main__":
    main()
