"""Compose, Kubernetes and the Dockerfile, as far as they can be checked without an engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from monitor.config import load_config
from tests.support.needs import ROOT, TOOLS, missing
from tests.support.service import Service, wait_for

DEPLOY = ROOT / "deploy"
SECRETS = ("INGEST_TOKEN", "READ_TOKEN", "GRAFANA_PASSWORD", "POSTGRES_PASSWORD")
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")


def tool(name, *arguments, **options):
    path = shutil.which(name, path=TOOLS / "deploy/bin") or missing("run scripts/deploy-tools")
    return subprocess.run([path, *arguments], capture_output=True, text=True, **options)


def compose(secrets=SECRETS):
    arguments = ["-f", DEPLOY / "compose.yaml", "--env-file", os.devnull, "--profile", "kafka"]
    variables = {name: name.lower() for name in secrets}
    return tool("docker-compose", *arguments, "config", "--format", "json", env=variables)


def instructions(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE, re.M)


def image_variables():
    return dict(pair.split("=") for pair in instructions("ENV")[0].split()[1:])


def config_in_image(monkeypatch, path, variables):
    for name, value in (image_variables() | variables).items():
        monkeypatch.setenv(name, value)
    return load_config(path)


def workload(name):
    built = tool("kustomize", "build", DEPLOY / "kubernetes" / name)
    assert built.returncode == 0, built.stderr
    (found,) = [each for each in yaml.safe_load_all(built.stdout) if each["kind"] == "StatefulSet"]
    spec, pod = found["spec"], found["spec"]["template"]["spec"]
    assert spec["selector"]["matchLabels"] == spec["template"]["metadata"]["labels"]
    containers = pod["containers"] + pod.get("initContainers", [])
    (monitor,) = [container for container in containers if container["name"] == "monitor"]
    volumes = [volume["name"] for volume in pod["volumes"]]
    volumes += [claim["metadata"]["name"] for claim in spec["volumeClaimTemplates"]]
    assert sorted(mount["name"] for mount in monitor["volumeMounts"]) == sorted(volumes)
    assert monitor["resources"]["limits"].keys() == {"cpu", "memory"}
    return monitor


def test_compose_publishes_only_on_loopback_and_mounts_what_exists():
    services = json.loads(compose().stdout)["services"].values()
    assert {port["host_ip"] for each in services for port in each.get("ports", [])} == {"127.0.0.1"}
    mounts = [volume for each in services for volume in each.get("volumes", [])]
    assert all(Path(each["source"]).exists() for each in mounts if each["type"] == "bind")


@pytest.mark.parametrize("left_out", SECRETS)
def test_compose_has_no_default_secret(left_out):
    refused = compose([name for name in SECRETS if name != left_out])
    assert refused.returncode != 0
    assert left_out in refused.stderr


@pytest.mark.parametrize(("name", "brokers"), [("monitor", None), ("consumer", "kafka:9092")])
def test_the_monitor_accepts_its_settings_under_compose(name, brokers, monkeypatch):
    variables = json.loads(compose().stdout)["services"][name]["environment"]
    config = config_in_image(monkeypatch, DEPLOY / "monitor.yaml", variables)
    assert (config.server.host, config.kafka.brokers) == ("0.0.0.0", brokers)
    assert config.auth.read_token.get_secret_value() == "read_token"
    assert (config.store.url is None) == (brokers is None)


@pytest.mark.parametrize(("name", "host"), [("sidecar", "127.0.0.1"), ("consumer", "0.0.0.0")])
def test_the_monitor_accepts_its_settings_under_kubernetes(name, host, monkeypatch):
    monitor = workload(name)
    variables = {each["name"]: each["value"] for each in monitor["env"] if "value" in each}
    config = config_in_image(monkeypatch, DEPLOY / "kubernetes" / name / "monitor.yaml", variables)
    assert config.server.host == host
    assert config.server.metrics_port in [port["containerPort"] for port in monitor["ports"]]


def test_the_sidecars_container_outlives_a_crash_and_stops_cleanly(tmp_path):
    monitor, service = workload("sidecar"), Service(tmp_path)
    assert not {"readinessProbe", "startupProbe"} & monitor.keys()
    variables = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", **on_free_port(service)}
    with (tmp_path / "log").open("w") as log:
        shell = service.process = psutil.Popen(monitor["command"], env=variables, stderr=log)
    try:
        wait_for(lambda: service.log.count("ready on") == 1, what=lambda: service.log)
        shell.children()[0].kill()
        wait_for(lambda: service.log.count("ready on") == 2, what=lambda: service.log)
    finally:
        service.stop()
    assert service.log.endswith("stopped\n")


def on_free_port(service):
    return {
        "AGENT_MONITOR_DATA": str(service.data),
        "AGENT_MONITOR_SERVER__HOST": "127.0.0.1",
        "AGENT_MONITOR_SERVER__PORT": str(service.port),
        "AGENT_MONITOR_SERVER__GRPC_PORT": "0",
    }


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_dockerfiles_steps_give_a_healthy_service(tmp_path):
    """Runs the build stage in a scratch folder, then the entry point and the health check."""
    source, venv = tmp_path / "src", tmp_path / "venv"
    source.mkdir()
    build = DOCKERFILE.split("\nFROM ")[0].replace("/opt/venv", str(venv))
    python = {"PATH": f"{Path(sys.base_prefix) / 'bin'}:{os.defpath}"}
    for kind, rest in re.findall(r"^(COPY|RUN) (.*)", build, re.M):
        if kind == "RUN":
            subprocess.run(rest, shell=True, cwd=source, env=os.environ | python, check=True)
        else:
            *names, target = rest.split()
            assert {f"!{name}" for name in names} <= {*(ROOT / ".dockerignore").read_text().split()}
            subprocess.run(["cp", "-r", *names, source / target], cwd=ROOT, check=True)
    shutil.rmtree(source)

    service = Service(tmp_path / "run")
    options = {"env": {"PATH": str(venv / "bin"), **on_free_port(service)}, "cwd": service.folder}
    check = json.loads(instructions("HEALTHCHECK")[0].partition("CMD ")[2])

    def is_healthy():
        return subprocess.run(check, capture_output=True, **options).returncode == 0

    assert not is_healthy()
    command = json.loads(instructions("ENTRYPOINT")[0]) + json.loads(instructions("CMD")[0])
    service.process = subprocess.Popen(command, **options)
    try:
        wait_for(is_healthy)
        (sent,) = service.send({"input": "When do you open?", "output": "At nine."})
        assert service.result(sent)["passed"]
        assert service.http.get("/").status_code == 200
    finally:
        assert service.stop() == 0
