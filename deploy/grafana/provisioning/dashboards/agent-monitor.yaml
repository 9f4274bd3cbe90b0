apiVersion: 1
providers:
  - name: agent-monitor
    type: file
    folder: Agent monitor
    options:
      path: /etc/grafana/dashboards
