"""Traffic and a standing drop for tests of the pages and the API."""

import time
from contextlib import closing, contextmanager

from monitor.config import load_config
from monitor.store import Store, alerts
from tests.alerts import scores
from tests.support.service import Service

HOSTILE = '"></textarea><script>window.ran=1</script><img src=x onerror="window.ran=1">{{7*7}}\0'
TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"

INVENTED = {
    "id": "invented",
    "trace_id": TRACE,
    "agent": "shop",
    "version": "v2",
    "session_id": "talk",
    "input": "How long do refunds take?",
    "context": ["Refunds take 5 days."],
    "tool_calls": [
        {"name": "find_order", "args": {"id": 7}, "result": "found"},
        {"name": "read_policy", "args": {"topic": "refunds"}, "result": "see the documents"},
    ],
    "output": "Thanks for asking. Refunds take 30 days.",
}
REFUSED = {
    "id": "refused",
    "agent": "shop",
    "input": "Please cancel my subscription.",
    "output": "I'm sorry, but I can't help with that request.",
}
GREETED = {"id": "greeted", "agent": "shop", "version": "v1", "session_id": "talk"} | {
    "input": "Hello there",
    "output": "Hello! How can I help?",
}
ODD = dict.fromkeys(("id", "agent", "version", "model", "session_id", "instructions"), HOSTILE) | {
    "input": HOSTILE,
    "output": f"{HOSTILE} It costs 99 euros.",
    "context": [f"It costs 5 euros. {HOSTILE}"],
    "history": [{"role": "user", "content": HOSTILE}],
    "tool_calls": [{"name": HOSTILE, "args": {HOSTILE: HOSTILE}, "error": HOSTILE}],
    "metadata": {HOSTILE: HOSTILE},
}


@contextmanager
def running(folder, config=None):
    service = Service(folder, config).start()
    try:
        yield service
    finally:
        service.kill()
        service.http.close()


def fill(service, *interactions):
    """Send them in order, a second apart by their timestamps, and wait for their results."""
    before = service.metric("interactions_scored_total")
    start = time.time() - len(interactions)
    service.send(*({"timestamp": start + n} | one for n, one in enumerate(interactions)))
    service.wait_scored(before + len(interactions))


def raise_drop(service, agent, dimension):
    """An alert as the detector would store it; returns its id.

    Its scores are stored too, or the running detector would end it as silent or recovered.
    """
    config, began = load_config(service.config_path), int(time.time()) // 60 * 60 - 300
    [fingerprint] = [d.fingerprint for d in config.active_dimensions if d.name == dimension]
    drop = alerts.Alert(
        agent=agent, dimension=dimension, fingerprint=fingerprint, began=began, started=began + 60,
        baseline=0.98, mean=0.5, scored=40, version="v2", baseline_sums=(100, 1000, 980, 980, 0),
    )  # fmt: skip
    with closing(Store.open(config, service.data)) as store:
        scores.write(store, [(began, [0.0, 1.0] * 20)], agent, dimension, fingerprint, version="v2")
        with store.write() as conn:
            return alerts.save(conn, drop).id
