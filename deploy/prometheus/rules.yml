# Written by `python -m deploy.generate` from deploy/generate/rules.py.
groups:
- name: agent-monitor
  rules:
  - alert: AgentGotWorse
    expr: max by (agent, incident) (max_over_time(agent_monitor_confirmed_drop[2m])) == 1
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.agent }} is scoring lower'
      description: '{{ with printf "agent_monitor_confirmed_drop_info{agent=%[1]q,incident=%[2]q}
        or last_over_time(agent_monitor_confirmed_drop_info{agent=%[1]q,incident=%[2]q}[2m])"
        $labels.agent $labels.incident | query }}{{ with first . }}{{ with .Labels.cause }}{{
        . }}. {{ end }}The mean {{ .Labels.dimension }}{{ with printf "agent_monitor_score_drop_baseline{agent=%[1]q,dimension=%[2]q}
        or last_over_time(agent_monitor_score_drop_baseline{agent=%[1]q,dimension=%[2]q}[2m])"
        $labels.agent .Labels.dimension | query }}{{ with first . }} fell from {{ printf "%.3f"
        .Value }}{{ end }}{{ end }}{{ with printf "agent_monitor_score_drop_mean{agent=%[1]q,dimension=%[2]q}
        or last_over_time(agent_monitor_score_drop_mean{agent=%[1]q,dimension=%[2]q}[2m])" $labels.agent
        .Labels.dimension | query }}{{ with first . }} to {{ printf "%.3f" .Value }}{{ end }}{{
        end }}{{ with printf "agent_monitor_score_drop_began_timestamp_seconds{agent=%[1]q,dimension=%[2]q}
        or last_over_time(agent_monitor_score_drop_began_timestamp_seconds{agent=%[1]q,dimension=%[2]q}[2m])"
        $labels.agent .Labels.dimension | query }}{{ with first . }}, since {{ humanizeTimestamp
        .Value }}{{ end }}{{ end }}. Dropping: {{ .Labels.dimensions }}.{{ end }}{{ end }}'
      url: '{{ with printf "agent_monitor_confirmed_drop_info{agent=%[1]q,incident=%[2]q} or
        last_over_time(agent_monitor_confirmed_drop_info{agent=%[1]q,incident=%[2]q}[2m])" $labels.agent
        $labels.incident | query }}{{ with first . }}{{ .Labels.url }}{{ end }}{{ end }}'
      runbook_url: '{{ with printf "agent_monitor_confirmed_drop_info{agent=%[1]q,incident=%[2]q}
        or last_over_time(agent_monitor_confirmed_drop_info{agent=%[1]q,incident=%[2]q}[2m])"
        $labels.agent $labels.incident | query }}{{ with first . }}{{ .Labels.url }}#runbook{{
        end }}{{ end }}'
      runbook: docs/runbook.md#agentgotworse
  - alert: AgentUsageRose
    expr: max by (agent) (max_over_time(agent_monitor_confirmed_rise[2m])) == 1
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.agent }}{{ with printf "agent_monitor_confirmed_rise_info{agent=%[1]q,incident=%[2]q}
        or last_over_time(agent_monitor_confirmed_rise_info{agent=%[1]q,incident=%[2]q}[2m])"
        $labels.agent $labels.incident | query }}{{ with first . }} {{ .Labels.change }}{{ end
        }}{{ end }}'
      description: '{{ with printf "agent_monitor_confirmed_rise_info{agent=%[1]q,incident=%[2]q}
        or last_over_time(agent_monitor_confirmed_rise_info{agent=%[1]q,incident=%[2]q}[2m])"
        $labels.agent $labels.incident | query }}{{ with first . }}{{ .Labels.description }}{{
        end }}{{ end }}'
      url: '{{ with printf "agent_monitor_confirmed_rise_info{agent=%[1]q,incident=%[2]q} or
        last_over_time(agent_monitor_confirmed_rise_info{agent=%[1]q,incident=%[2]q}[2m])" $labels.agent
        $labels.incident | query }}{{ with first . }}{{ .Labels.url }}{{ end }}{{ end }}'
      runbook_url: '{{ with printf "agent_monitor_confirmed_rise_info{agent=%[1]q,incident=%[2]q}
        or last_over_time(agent_monitor_confirmed_rise_info{agent=%[1]q,incident=%[2]q}[2m])"
        $labels.agent $labels.incident | query }}{{ with first . }}{{ .Labels.url }}#runbook{{
        end }}{{ end }}'
      runbook: docs/runbook.md#agentusagerose
  - alert: AgentScoreDrop
    expr: max by (agent, dimension) (max_over_time(agent_monitor_score_drop[1m])) == 1
    for: 0s
    labels:
      severity: info
    annotations:
      summary: '{{ $labels.dimension }} {{ if match "^usage:" $labels.dimension }}rose{{ else
        }}dropped{{ end }} for {{ $labels.agent }}'
      description: '{{ with printf "agent_monitor_score_drop_baseline{agent=%[1]q,dimension=%[2]q}
        or last_over_time(agent_monitor_score_drop_baseline{agent=%[1]q,dimension=%[2]q}[2m])"
        $labels.agent $labels.dimension | query }}{{ with first . }}{{ if match "^usage:" $labels.dimension
        }}A typical run rose{{ else }}The mean fell{{ end }} from {{ printf "%.3f" .Value }}{{
        end }}{{ end }}{{ with printf "agent_monitor_score_drop_mean{agent=%[1]q,dimension=%[2]q}
        or last_over_time(agent_monitor_score_drop_mean{agent=%[1]q,dimension=%[2]q}[2m])" $labels.agent
        $labels.dimension | query }}{{ with first . }} to {{ printf "%.3f" .Value }}{{ end }}{{
        end }}{{ with printf "agent_monitor_score_drop_sample_size{agent=%[1]q,dimension=%[2]q}
        or last_over_time(agent_monitor_score_drop_sample_size{agent=%[1]q,dimension=%[2]q}[2m])"
        $labels.agent $labels.dimension | query }}{{ with first . }} over {{ printf "%.0f" .Value
        }} scores{{ end }}{{ end }}{{ with printf "agent_monitor_score_drop_began_timestamp_seconds{agent=%[1]q,dimension=%[2]q}
        or last_over_time(agent_monitor_score_drop_began_timestamp_seconds{agent=%[1]q,dimension=%[2]q}[2m])"
        $labels.agent $labels.dimension | query }}{{ with first . }}, since {{ humanizeTimestamp
        .Value }}.{{ end }}{{ end }}{{ with printf "agent_monitor_score_drop_info{agent=%[1]q,dimension=%[2]q}
        or last_over_time(agent_monitor_score_drop_info{agent=%[1]q,dimension=%[2]q}[2m])" $labels.agent
        $labels.dimension | query }}{{ with first . }}{{ with .Labels.version }} Mostly in version
        {{ . }}.{{ end }}{{ with .Labels.model }} Mostly with model {{ . }}.{{ end }}{{ end
        }}{{ end }}'
      url: '{{ with printf "agent_monitor_score_drop_info{agent=%[1]q,dimension=%[2]q} or last_over_time(agent_monitor_score_drop_info{agent=%[1]q,dimension=%[2]q}[2m])"
        $labels.agent $labels.dimension | query }}{{ with first . }}{{ .Labels.url }}{{ end
        }}{{ end }}'
      runbook: docs/runbook.md#agentscoredrop
  - alert: AgentScoreUnderFloor
    expr: sum by (agent, dimension) (increase(agent_monitor_score_sum[1h])) / (sum by (agent,
      dimension) (increase(agent_monitor_score_count[1h])) >= 30) < on (dimension) group_left
      clamp_max(max by (dimension) (agent_monitor_threshold), 0.8)
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The mean {{ $labels.dimension }} of {{ $labels.agent }} is under its floor
      runbook: docs/runbook.md#agentscoreunderfloor
  - alert: AgentTrafficStopped
    expr: sum by (agent) (increase(agent_monitor_interactions_scored_total[6h] offset 30m))
      >= 300 unless sum by (agent) (increase(agent_monitor_interactions_scored_total[30m]))
      > 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Nothing from {{ $labels.agent }} was scored for half an hour
      runbook: docs/runbook.md#agenttrafficstopped
  - alert: AgentScoresLate
    expr: min by (agent) (min_over_time(agent_monitor_score_delay_seconds[10m])) > 1800
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The newest scores of {{ $labels.agent }} are dated over half an hour ago
      runbook: docs/runbook.md#agentscoreslate
  - alert: AgentDimensionSkipped
    expr: (sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed"}[30m]))
      / sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed|skipped"}[30m])))
      < (sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed"}[1d]
      offset 30m)) / sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed|skipped"}[1d]
      offset 30m))) / 2 and (sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed"}[1d]
      offset 30m)) / sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed|skipped"}[1d]
      offset 30m))) * sum by (agent, dimension) (increase(agent_monitor_evaluations_total[30m]))
      >= 20
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.dimension }} is skipped far more than usual for {{ $labels.agent
        }}'
      runbook: docs/runbook.md#agentdimensionskipped
  - alert: AgentMonitorScorerErrors
    expr: (sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"error"}[15m]))
      >= 5) / sum by (agent, dimension) (increase(agent_monitor_evaluations_total[15m])) > 0.1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.dimension }} cannot be scored for {{ $labels.agent }}'
      runbook: docs/runbook.md#agentmonitorscorererrors
  - alert: AgentMonitorJudgeErrors
    expr: (sum(increase(agent_monitor_judge_calls_total{outcome!="ok"}[15m])) >= 5) / sum(increase(agent_monitor_judge_calls_total[15m]))
      > 0.25
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Over a quarter of the calls to the judge fail
      runbook: docs/runbook.md#agentmonitorjudgeerrors
  - alert: AgentMonitorJudgeRefused
    expr: max by (reason) (max_over_time(agent_monitor_judge_paused{reason!~"budget_.*"}[2m]))
      > 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: 'The judge''s provider refuses calls: {{ $labels.reason }}'
      runbook: docs/runbook.md#agentmonitorjudgerefused
  - alert: AgentMonitorJudgeBudgetExhausted
    expr: max by (reason) (avg_over_time(agent_monitor_judge_paused{reason=~"budget_.*"}[10m]))
      > 0.5
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: 'The judge has used up its budget: {{ $labels.reason }}'
      runbook: docs/runbook.md#agentmonitorjudgebudgetexhausted
  - alert: AgentMonitorJudgeBacklog
    expr: (max by (lane) (agent_monitor_judge_backlog)) > 200 and deriv((max by (lane) (agent_monitor_judge_backlog))[10m:1m])
      > 0
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The judge's {{ $labels.lane }} queue keeps growing
      runbook: docs/runbook.md#agentmonitorjudgebacklog
  - alert: AgentMonitorInboxBacklog
    expr: agent_monitor_inbox_lag_seconds > 120 or agent_monitor_large_run_lag_seconds > 120
      or agent_monitor_inbox_backlog_bytes / agent_monitor_inbox_capacity_bytes > 0.5
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Scoring on {{ $labels.instance }} is falling behind its senders
      runbook: docs/runbook.md#agentmonitorinboxbacklog
  - alert: AgentMonitorSlowScorer
    expr: agent_monitor_agent_queue_lag_seconds > 120
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The scorers of {{ $labels.agent }} are falling behind its traffic
      runbook: docs/runbook.md#agentmonitorslowscorer
  - alert: AgentMonitorDeadLetters
    expr: agent_monitor_dead_letters > 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: An internal error on {{ $labels.instance }} kept data from being stored
      runbook: docs/runbook.md#agentmonitordeadletters
  - alert: AgentMonitorStoreFull
    expr: sum by (kind) (increase(agent_monitor_retention_dropped_total[1d])) > 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The store is at its size limit, and {{ $labels.kind }} go early
      runbook: docs/runbook.md#agentmonitorstorefull
  - alert: AgentMonitorKafkaBacklog
    expr: (sum by (topic) (agent_monitor_kafka_lag_records)) > 1000 and deriv((sum by (topic)
      (agent_monitor_kafka_lag_records))[10m:1m]) > 0
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The lag on {{ $labels.topic }} keeps growing
      runbook: docs/runbook.md#agentmonitorkafkabacklog
  - alert: AgentMonitorSplitTraces
    expr: sum(increase(agent_monitor_split_traces_total[30m])) > 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: 'Traces are split between replicas and not scored: set partition_traces_by_id
        and partition_logs_by_trace_id in the Collector''s Kafka exporter'
      runbook: docs/runbook.md#agentmonitorsplittraces
  - alert: AgentMonitorUnreadableTraffic
    expr: (sum by (reason) (increase(agent_monitor_not_scored_total{reason=~"no_content|incomplete|malformed|too_large"}[15m]))
      >= 20) > scalar(sum(increase(agent_monitor_interactions_scored_total[15m])) or vector(0))
      / 4
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: 'Much of the traffic cannot be scored: {{ $labels.reason }}'
      runbook: docs/runbook.md#agentmonitorunreadabletraffic
  - alert: AgentMonitorDown
    expr: agent_monitor_ready == 0 or (up == 0 and last_over_time(agent_monitor_ready[1d]))
      or time() - agent_monitor_drops_checked_timestamp_seconds > 300 or absent(last_over_time(agent_monitor_ready[10m]))
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: The monitor is down, not ready or not checking for drops
      runbook: docs/runbook.md#agentmonitordown
