"""Installs MLflow and Phoenix, and measures them storing the workload, with telemetry off."""

import os
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks import workload
from benchmarks.processes import Tree, folder_mb
from tests.support.needs import TOOLS
from tests.support.service import free_port, wait_for

MEMORY_BYTES = 4 * 2**30
"""For each of a peer's processes: several times what they use."""

PEERS = {
    "MLflow": {
        "install": ["mlflow==3.19.0"],
        # One worker and no job runner: its fastest and lightest form.
        "command": "mlflow server --host 127.0.0.1 --port {port} --workers 1 "
        "--backend-store-uri sqlite:///{data}/mlflow.db",
        "env": {
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "MLFLOW_MODEL_CATALOG_URI": "",
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        },
        "ready": "/health",
        "headers": {"x-mlflow-experiment-id": "0"},
        "database": "mlflow.db",
    },
    "Phoenix": {
        "install": ["arize-phoenix==20.26.1", "opentelemetry-sdk<1.46"],
        "command": "phoenix serve",
        "env": {
            "PHOENIX_HOST": "127.0.0.1",
            "PHOENIX_PORT": "{port}",
            "PHOENIX_GRPC_PORT": "{grpc_port}",
            "PHOENIX_WORKING_DIR": "{data}",
            "PHOENIX_TELEMETRY_ENABLED": "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
        },
        "ready": "/healthz",
        "headers": {},
        "database": "phoenix.db",
    },
}


def install(name, requirements):
    """A virtual environment that holds only these, and no pip. Returns its folder."""
    folder = TOOLS / "peers" / name.lower()
    if not (folder / "installed").exists():
        subprocess.run(
            [sys.executable, "-m", "venv", "--clear", "--without-pip", folder], check=True
        )
        pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
        subprocess.run([*pip, "install", "--quiet", *requirements], check=True)
        (folder / "installed").touch()
    return folder


def seconds_until_ready(url, started):
    with httpx.Client(trust_env=False, verify=False) as client:
        while time.monotonic() - started < 240:
            try:
                if client.get(url).status_code == 200:
                    return time.monotonic() - started
            except httpx.TransportError:
                time.sleep(0.01)
    raise SystemExit(f"{url} never answered")


def measure(name, bodies, traces, spans):
    peer = PEERS[name]
    venv = install(name, peer["install"])
    with TemporaryDirectory() as data:
        places = {"data": data, "port": free_port(), "grpc_port": free_port()}
        env = os.environ | {key: value.format(**places) for key, value in peer["env"].items()}
        env |= {"DO_NOT_TRACK": "1", "PATH": f"{venv}/bin:{env['PATH']}"}
        url, started = f"http://127.0.0.1:{places['port']}", time.monotonic()
        command = peer["command"].format(**places).split()
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, env=env, cwd=data, stdout=quiet, stderr=quiet)
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        tree = Tree(process.pid)
        try:
            figures = {"ready_s": seconds_until_ready(url + peer["ready"], started)}
            tree.settle()
            figures |= {"idle_cores": tree.settle(10), "idle_mb": tree.rss_mb()}
            before = tree.cpu()
            for body in bodies:
                assert workload.post(f"{url}/v1/traces", body, peer["headers"]) == 200
            wait_for(lambda: _stored_spans(Path(data) / peer["database"]) >= spans, 900)
            figures["per_cpu_s"] = traces / (tree.cpu() - before)
        finally:
            tree.kill()
            process.wait()
    return figures | {"peak_mb": tree.peak_mb, "install_mb": folder_mb(venv)}


def _stored_spans(file):
    time.sleep(0.3)
    with closing(sqlite3.connect(file, timeout=60)) as database:
        return database.execute("SELECT count(*) FROM spans").fetchone()[0]
