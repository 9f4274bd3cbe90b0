import socket
import stat

import pytest

from benchmarks import workload
from tests.support.interactions import agent_span, good, hex_id, spans, tool_span
from tests.support.service import cli, free_port, wait_for


def one_line(done):
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1, done.stderr
    return done.stderr


@pytest.mark.parametrize("option", ["--port", "--grpc-port"])
def test_a_busy_port_is_one_line(tmp_path, option):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ports = {"--port": free_port(), "--grpc-port": 0, option: port}
        done = cli("serve", "--data", tmp_path, *(word for pair in ports.items() for word in pair))
    assert str(port) in one_line(done)


def test_an_open_address_needs_tokens(tmp_path):
    done = cli("serve", "--data", tmp_path, "--host", "0.0.0.0")
    assert "AGENT_MONITOR_AUTH__INGEST_TOKEN" in one_line(done)


def test_the_data_folder_is_private_and_has_one_service(serve):
    service = serve()
    service.result(service.send(good("a"))[0])
    for path in [service.data, *service.data.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
    second = cli("serve", "--data", service.data, "--port", free_port(), "--grpc-port", 0)
    assert "another `serve`" in one_line(second)
    assert service.cli("cases", "list").returncode == 0


def test_sigterm_scores_what_it_can_and_keeps_the_rest(serve):
    service = serve({"assembly": {"grace_seconds": 3}})
    whole = (1, 1, None, agent_span("Hours?", "We close at midnight."))
    service.send_otlp(spans(whole, (2, 2, 1, tool_span("fee", {"fee": 40}))))
    assert service.stop() == 0
    assert "Traceback" not in service.log
    kept = b"".join(path.read_bytes() for path in (service.data / "inbox").iterdir())
    assert b"fee" in kept
    assert b"midnight" not in kept

    service.start()
    assert service.http.get(f"/api/interactions/{hex_id(1)}").status_code == 200
    service.send_otlp(spans((2, 1, None, agent_span("Fee?", "The fee is 40 euros."))))
    assert service.result(hex_id(2))["interaction"]["tool_calls"][0]["name"] == "fee"
    assert service.metric("interactions_scored_total") == 1


def test_sampling_is_by_trace_and_per_agent(serve):
    service = serve({"sampling": {"rate": 0.25, "agents": {"vip": 1, "noisy": 0}}})
    for body in workload.requests(400, 5, "genai"):
        service.send_otlp(body)
    service.send(
        *(good(f"{agent}{n}", agent=agent) for agent in ("vip", "noisy") for n in range(9))
    )

    def accounted():
        dropped = service.metric("not_scored_total", reason="sampled_out")
        return dropped + service.metric("interactions_scored_total")

    wait_for(lambda: accounted() == 418)
    assert 70 < service.metric("interactions_scored_total", agent="support-bot") < 130
    assert service.metric("interactions_scored_total", agent="vip") == 9
    assert service.http.get("/api/interactions/noisy3").json()["reason"] == "sampled_out"


def test_labels_are_capped_and_idle_ones_make_room(serve):
    service = serve({"metrics": {"max_agents": 2, "max_versions": 1, "idle_seconds": 3}})
    odd = 'a"b\\c\nd'
    service.send(
        *(good(f"i{n}", agent=a, version=f"v{n}") for n, a in enumerate([odd, odd, *"xyz"]))
    )
    service.wait_scored(5)
    assert service.metric("interactions_scored_total", agent=odd) == 2
    assert service.metric("interactions_scored_total", agent="other") == 2
    assert service.metric("score_count", agent=odd, version="other", dimension="pii") == 1
    numbers = iter(range(10**6))

    def newcomer_has_a_label():
        service.send(good(f"late{next(numbers)}", agent="newcomer"))
        return service.metric("interactions_scored_total", agent="newcomer")

    wait_for(newcomer_has_a_label)
    assert service.metric("interactions_scored_total", agent=odd) == 0


def test_probes_have_a_listener_that_serves_nothing_else(serve):
    port = free_port()
    service = serve({"server": {"metrics_port": port, "metrics_host": "127.0.0.1"}})
    statuses = {
        path: service.http.get(f"http://127.0.0.1:{port}{path}").status_code
        for path in ("/metrics", "/healthz", "/readyz", "/", "/api/interactions/a")
    }
    assert list(statuses.values()) == [200, 200, 200, 404, 404]
