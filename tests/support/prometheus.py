"""A real Prometheus and a real Alertmanager, on loopback. Both are context managers."""

import subprocess

import httpx
import yaml

from tests.support.needs import program
from tests.support.service import free_port, wait_for


class _Server:
    def __init__(self, folder, name, config, *options):
        folder.mkdir(parents=True, exist_ok=True)
        self.address = f"127.0.0.1:{free_port()}"
        self.http = httpx.Client(base_url=f"http://{self.address}", timeout=60, trust_env=False)
        self._log = folder / "log"
        (folder / "config.yml").write_text(yaml.safe_dump(config))
        self._command = [
            program(name),
            f"--config.file={folder / 'config.yml'}",
            f"--web.listen-address={self.address}",
            *options,
        ]

    def __enter__(self):
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log)
        try:
            wait_for(self._is_ready, what=self._log.read_text)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        self.http.close()

    def _is_ready(self):
        assert self._process.poll() is None, self._log.read_text()
        try:
            return self.http.get("/-/ready").status_code == 200
        except httpx.TransportError:
            return False


class Prometheus(_Server):
    """Scrapes `targets`, each `host:port`, every second. The first scrape takes about 5 s."""

    def __init__(self, folder, targets, rule_files=(), alertmanager=None):
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "scrape_configs": [
                {"job_name": "agent-monitor", "static_configs": [{"targets": list(targets)}]}
            ],
            "rule_files": [str(path) for path in rule_files],
        }
        if alertmanager:
            static = [{"targets": [alertmanager.address]}]
            config["alerting"] = {"alertmanagers": [{"static_configs": static}]}
        storage = f"--storage.tsdb.path={folder / 'data'}"
        options = ("--enable-feature=exemplar-storage", "--rules.alert.resend-delay=2s")
        super().__init__(folder, "prometheus", config, storage, *options)

    def api(self, path, **parameters):
        """The `data` of a call such as `api("query_exemplars", query=...)`."""
        response = self.http.get(f"/api/v1/{path}", params=parameters)
        assert response.status_code == 200, (parameters, response.text)
        return response.json()["data"]

    def query(self, expression):
        """A pair of labels and value for each series."""
        found = self.api("query", query=expression)["result"]
        return [(series["metric"], float(series["value"][1])) for series in found]

    def wait(self, expression, seconds=60):
        """Wait until the query finds something, and return that."""
        return wait_for(lambda: self.query(expression), seconds, expression)


class Alertmanager(_Server):
    def __init__(self, folder, config):
        options = (f"--storage.path={folder / 'data'}", "--cluster.listen-address=")
        super().__init__(folder, "prometheus-alertmanager", config, *options)
