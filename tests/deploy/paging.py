"""The shipped Alertmanager config, a stand-in for Slack, and the dashboard's panels."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import yaml

from tests.support.needs import ROOT
from tests.support.prometheus import Alertmanager

DEPLOY = ROOT / "deploy"
VARIABLES = {
    "$agent": "support-bot",
    "$dimension": ".*",
    "$window": "15m",
    "$__rate_interval": "1m",
    "$__range": "6h",
}


class Slack(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), SlackHandler)
        self.texts = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def told(self, words):
        return next((text for text in self.texts if words in text), None)


class SlackHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.texts.append(message["attachments"][0]["text"])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"ok")


def shipped_alertmanager(folder, slack):
    config = yaml.safe_load((DEPLOY / "alertmanager/alertmanager.yml").read_text())
    (folder / "webhook").write_text(f"http://127.0.0.1:{slack.server_port}/\n")
    config["receivers"][0]["slack_configs"][0]["api_url_file"] = str(folder / "webhook")
    config["route"] |= {"group_wait": "1s", "group_interval": "1s"}
    return Alertmanager(folder / "alertmanager", config)


def panels():
    board = json.loads((DEPLOY / "grafana/dashboards/agent-monitor.json").read_text())
    return [panel for panel in board["panels"] if panel["type"] != "row"]


def empty_panels(prometheus, configured):
    """Among the panels that need prices or labels in the config, or among the others."""

    def has_data(target):
        expr = re.sub(r"\$\w+", lambda found: VARIABLES[found[0]], target["expr"])
        return any(value == value for _, value in prometheus.query(expr))  # NaN is no data

    chosen = [p for p in panels() if bool(re.search("priced|by label", p["title"])) == configured]
    return [panel["title"] for panel in chosen if not all(map(has_data, panel["targets"]))]
