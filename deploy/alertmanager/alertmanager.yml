route:
  receiver: slack
  # A bad release lowers several dimensions at once: one message tells of them all.
  group_by: [alertname, agent]
  group_wait: 10s
  group_interval: 2m
  repeat_interval: 12h

inhibit_rules:
  - source_matchers: [alertname = AgentScoreDrop]
    target_matchers: [alertname = AgentScoreUnderFloor]
    equal: [agent, dimension]

receivers:
  - name: slack
    slack_configs:
      - api_url_file: /run/secrets/slack_webhook_url
        send_resolved: true
        title: "{{ .GroupLabels.alertname }}: {{ .Status }}"
        fallback: "{{ .GroupLabels.alertname }}: {{ .Status }}"
        # Agents and versions are named by traffic: escaped, they cannot mention or link.
        text: |-
          {{ range .Alerts -}}
          {{ if eq .Status "resolved" }}Resolved: {{ end -}}
          {{ printf "%s. %s" .Annotations.summary .Annotations.description | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}
          {{- with .Annotations.url }} <{{ . }}|The worst interactions>{{ end }}
          {{ end -}}
          What to do: {{ .CommonAnnotations.runbook }}
