from pathlib import Path

import yaml

from deploy.generate import dashboard, rules

DEPLOY = Path(__file__).parents[1]


def files() -> dict[Path, str]:
    for_grafana = rules.for_grafana(dashboard.UID, dashboard.DROPS_PANEL)
    return {
        DEPLOY / "prometheus/rules.yml": _as_yaml(rules.for_prometheus()),
        DEPLOY / "grafana/provisioning/alerting/agent-monitor.yaml": _as_yaml(for_grafana),
        DEPLOY / "grafana/dashboards/agent-monitor.json": dashboard.as_json(),
    }


def _as_yaml(value: dict) -> str:
    notice = "# Written by `python -m deploy.generate` from deploy/generate/rules.py.\n"
    return notice + yaml.safe_dump(value, sort_keys=False, width=90)


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, "utf-8")
