"""A large run is redacted beside the others, which do not wait for it."""

import os

from tests.support.interactions import CARD, good
from tests.support.service import wait_for

GATED = """
import os, sys, time
if "serve" in sys.orig_argv:
    from monitor.results.privacy import Privacy
    redact = Privacy.redact

    def gated(self, raw):
        while raw.id == "large" and not os.path.exists(os.path.dirname(__file__) + "/go"):
            time.sleep(0.05)
        return redact(self, raw)

    Privacy.redact = gated
"""


def test_others_are_stored_meanwhile_and_a_kill_loses_nothing(serve, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(GATED)
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", ".")])
    service = serve(env={"PYTHONPATH": path})
    report = {"name": "get_report", "args": {}, "result": "line\n" * 80_000 + CARD}
    service.send(good("large", tool_calls=[report]), good("first"))
    service.result("first", 15)
    service.result(service.send(good("second"))[0], 15)
    assert service.metric("interactions_scored_total") == 2
    service.kill()

    (tmp_path / "go").touch()
    stored = service.start().result("large")["interaction"]["tool_calls"][0]["result"]
    assert stored.startswith("line\n" * 80_000 + "<CARD_")
    wait_for(lambda: not list(service.data.glob("agent-queues/*/*")))
