"""A real `agent-monitor serve` process, driven as a user would drive it."""

import contextlib
import itertools
import json
import os
import random
import signal
import socket
import subprocess
import sys
import time

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

COMMAND = [sys.executable, "-m", "monitor"]


# Below the range that the kernel gives to outgoing connections, which could take a port between
# its choice and its use; and a part of that for each worker of a parallel run.
_FIRST_PORT = 12_000 + 2000 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw-1")[2:]) % 10)
_port_numbers = itertools.count(random.randrange(2000))


def free_port():
    while True:
        port = _FIRST_PORT + next(_port_numbers) % 2000
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for(condition, seconds=60, what=None):
    """Poll until `condition()` is truthy, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what() if callable(what) else what}")
        time.sleep(0.1)
    return value


def cli(*arguments, env=None, **options):
    """Run a command to its end; the result has returncode, stdout and stderr."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        check=False,
        **options,
    )


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


class Service:
    """Its config is the given dict over a short grace period. `start` again to restart it."""

    def __init__(self, folder, config=None, *, grpc=False, env=None, command="serve", data=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data = folder, data or folder / "data"
        self.config_path = folder / "monitor.yaml"
        self.configure(config or {})
        self.port, self.grpc_port = free_port(), free_port() if grpc else 0
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=False)
        self.env, self.command, self.process = env or {}, command, None

    def configure(self, config):
        self.config_path.write_text(yaml.safe_dump({"assembly": {"grace_seconds": 0.3}} | config))

    def start(self, probe="/readyz"):
        self.launch()
        wait_for(lambda: self._answers(probe), what=lambda: f"{probe}:\n{self.log}")
        return self

    def launch(self):
        arguments = ["--config", self.config_path, "--data", self.data]
        arguments += ["--port", self.port, "--grpc-port", self.grpc_port]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [*COMMAND, self.command, *map(str, arguments)],
                stdout=log,
                stderr=log,
                env=os.environ | self.env,
            )

    def stop(self, number=signal.SIGTERM):
        """Returns the exit code."""
        if self.process.poll() is None:
            self.process.send_signal(number)
        return self.process.wait(60)

    def kill(self):
        return self.stop(signal.SIGKILL)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def cli(self, *arguments):
        """A command on this service's store."""
        return cli(*arguments, "--data", self.data, "--config", self.config_path, env=self.env)

    def cases(self, *options):
        return json_lines(self.cli("cases", "list", "--format", "jsonl", *options).stdout)

    def send(self, *interactions):
        """Post interactions, and return their ids."""
        response = self.http.post("/v1/interactions", json=list(interactions))
        assert response.status_code == 200, response.text
        return response.json()["ids"]

    def send_otlp(self, body, signal="traces", media_type="application/x-protobuf", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.http.post(
            f"/v1/{signal}", content=body, headers={"Content-Type": media_type, **headers}
        )

    def result(self, key, seconds=60):
        """Wait for the result with this id or trace id."""

        def fetch():
            response = self.http.get(f"/api/interactions/{key}")
            return response.status_code == 200 and response.json()

        return wait_for(fetch, seconds, lambda: f"the result {key}:\n{self.log}")

    def metric(self, name, **labels):
        """The sum of the samples of `agent_monitor_<name>` that have these labels."""
        prefix = f"agent_monitor_{name}"
        lines = [x for x in self.http.get("/metrics").text.split("\n") if x.startswith(prefix)]
        return sum(
            sample.value
            for family in text_string_to_metric_families("\n".join(lines))
            for sample in family.samples
            if sample.name == prefix and labels.items() <= sample.labels.items()
        )

    def wait_metric(self, name, value, seconds=60, **labels):
        """Wait until the metric has reached `value`."""
        wait_for(
            lambda: self.metric(name, **labels) >= value,
            seconds,
            lambda: f"{name} {labels} = {value}, not {self.metric(name, **labels)}:\n{self.log}",
        )

    def wait_scored(self, count, seconds=60):
        self.wait_metric("interactions_scored_total", count, seconds)

    def _answers(self, probe):
        assert self.process.poll() is None, self.log
        try:
            return self.http.get(probe).status_code == 200
        except httpx.TransportError:
            return False
