route:
  receiver: slack
  group_by: [alertname, agent, incident]
  group_wait: 10s
  group_interval: 2m
  repeat_interval: 12h
  routes:
    # A bad release lowers several dimensions. AgentGotWorse tells of them all, once.
    - matchers: [alertname = AgentScoreDrop]
      receiver: nobody

inhibit_rules:
  - source_matchers: [alertname = AgentGotWorse]
    target_matchers: [alertname =~ "AgentScoreUnderFloor|AgentUsageRose"]
    equal: [agent]

receivers:
  - name: slack
    slack_configs:
      - api_url_file: /run/secrets/slack_webhook_url
        send_resolved: true
        title: "{{ .GroupLabels.alertname }}: {{ .Status }}"
        fallback: "{{ .GroupLabels.alertname }}: {{ .Status }}"
        # Agents, labels and errors are named by traffic: escaped, they cannot mention or link.
        text: |-
          {{ range .Alerts -}}
          {{ if eq .Status "resolved" }}Resolved: {{ end -}}
          {{ printf "%s. %s" .Annotations.summary .Annotations.description | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}
          {{- with .Annotations.url }} <{{ . }}|The worst interactions>{{ end }}
          {{ end -}}
          {{ with .CommonAnnotations.runbook_url }}<{{ . }}|What to do>{{ else }}What to do: {{ .CommonAnnotations.runbook }}{{ end }}
  - name: nobody
