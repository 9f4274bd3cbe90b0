# Written by `python -m deploy.generate` from deploy/generate/rules.py.
apiVersion: 1
groups:
- orgId: 1
  name: agent-monitor
  folder: Agent monitor
  interval: 30s
  rules:
  - uid: AgentGotWorse
    title: AgentGotWorse
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: max by (agent, incident) (max_over_time(agent_monitor_confirmed_drop[2m])) ==
          1
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.agent }} is scoring lower'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentgotworse
  - uid: AgentUsageRose
    title: AgentUsageRose
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: max by (agent) (max_over_time(agent_monitor_confirmed_rise[2m])) == 1
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.agent }} is slower or uses more tokens'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentusagerose
  - uid: AgentScoreDrop
    title: AgentScoreDrop
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: max by (agent, dimension) (max_over_time(agent_monitor_score_drop[1m])) == 1
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 0s
    labels:
      severity: info
    annotations:
      summary: '{{ $labels.dimension }} {{ if match "^usage:" $labels.dimension }}rose{{ else
        }}dropped{{ end }} for {{ $labels.agent }}'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentscoredrop
  - uid: AgentScoreUnderFloor
    title: AgentScoreUnderFloor
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: sum by (agent, dimension) (increase(agent_monitor_score_sum[1h])) / (sum by (agent,
          dimension) (increase(agent_monitor_score_count[1h])) >= 30) < on (dimension) group_left
          clamp_max(max by (dimension) (agent_monitor_threshold), 0.8)
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The mean {{ $labels.dimension }} of {{ $labels.agent }} is under its floor
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentscoreunderfloor
  - uid: AgentTrafficStopped
    title: AgentTrafficStopped
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: sum by (agent) (increase(agent_monitor_interactions_scored_total[6h] offset 30m))
          >= 300 unless sum by (agent) (increase(agent_monitor_interactions_scored_total[30m]))
          > 0
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Nothing from {{ $labels.agent }} was scored for half an hour
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agenttrafficstopped
  - uid: AgentScoresLate
    title: AgentScoresLate
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: min by (agent) (min_over_time(agent_monitor_score_delay_seconds[10m])) > 1800
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The newest scores of {{ $labels.agent }} are dated over half an hour ago
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentscoreslate
  - uid: AgentDimensionSkipped
    title: AgentDimensionSkipped
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: (sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed"}[30m]))
          / sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed|skipped"}[30m])))
          < (sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed"}[1d]
          offset 30m)) / sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed|skipped"}[1d]
          offset 30m))) / 2 and (sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed"}[1d]
          offset 30m)) / sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"passed|failed|skipped"}[1d]
          offset 30m))) * sum by (agent, dimension) (increase(agent_monitor_evaluations_total[30m]))
          >= 20
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.dimension }} is skipped far more than usual for {{ $labels.agent
        }}'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentdimensionskipped
  - uid: AgentMonitorScorerErrors
    title: AgentMonitorScorerErrors
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: (sum by (agent, dimension) (increase(agent_monitor_evaluations_total{outcome=~"error"}[15m]))
          >= 5) / sum by (agent, dimension) (increase(agent_monitor_evaluations_total[15m]))
          > 0.1
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.dimension }} cannot be scored for {{ $labels.agent }}'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorscorererrors
  - uid: AgentMonitorJudgeErrors
    title: AgentMonitorJudgeErrors
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: (sum(increase(agent_monitor_judge_calls_total{outcome!="ok"}[15m])) >= 5) / sum(increase(agent_monitor_judge_calls_total[15m]))
          > 0.25
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Over a quarter of the calls to the judge fail
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorjudgeerrors
  - uid: AgentMonitorJudgeRefused
    title: AgentMonitorJudgeRefused
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: max by (reason) (max_over_time(agent_monitor_judge_paused{reason!~"budget_.*"}[2m]))
          > 0
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: 'The judge''s provider refuses calls: {{ $labels.reason }}'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorjudgerefused
  - uid: AgentMonitorJudgeBudgetExhausted
    title: AgentMonitorJudgeBudgetExhausted
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: max by (reason) (avg_over_time(agent_monitor_judge_paused{reason=~"budget_.*"}[10m]))
          > 0.5
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: 'The judge has used up its budget: {{ $labels.reason }}'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorjudgebudgetexhausted
  - uid: AgentMonitorJudgeBacklog
    title: AgentMonitorJudgeBacklog
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: (max by (lane) (agent_monitor_judge_backlog)) > 200 and deriv((max by (lane) (agent_monitor_judge_backlog))[10m:1m])
          > 0
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The judge's {{ $labels.lane }} queue keeps growing
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorjudgebacklog
  - uid: AgentMonitorInboxBacklog
    title: AgentMonitorInboxBacklog
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: agent_monitor_inbox_lag_seconds > 120 or agent_monitor_large_run_lag_seconds >
          120 or agent_monitor_inbox_backlog_bytes / agent_monitor_inbox_capacity_bytes > 0.5
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Scoring on {{ $labels.instance }} is falling behind its senders
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorinboxbacklog
  - uid: AgentMonitorSlowScorer
    title: AgentMonitorSlowScorer
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: agent_monitor_agent_queue_lag_seconds > 120
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The scorers of {{ $labels.agent }} are falling behind its traffic
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorslowscorer
  - uid: AgentMonitorDeadLetters
    title: AgentMonitorDeadLetters
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: agent_monitor_dead_letters > 0
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: An internal error on {{ $labels.instance }} kept data from being stored
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitordeadletters
  - uid: AgentMonitorStoreFull
    title: AgentMonitorStoreFull
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: sum by (kind) (increase(agent_monitor_retention_dropped_total[1d])) > 0
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The store is at its size limit, and {{ $labels.kind }} go early
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorstorefull
  - uid: AgentMonitorKafkaBacklog
    title: AgentMonitorKafkaBacklog
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: (sum by (topic) (agent_monitor_kafka_lag_records)) > 1000 and deriv((sum by (topic)
          (agent_monitor_kafka_lag_records))[10m:1m]) > 0
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The lag on {{ $labels.topic }} keeps growing
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorkafkabacklog
  - uid: AgentMonitorSplitTraces
    title: AgentMonitorSplitTraces
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: sum(increase(agent_monitor_split_traces_total[30m])) > 0
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: 'Traces are split between replicas and not scored: set partition_traces_by_id
        and partition_logs_by_trace_id in the Collector''s Kafka exporter'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorsplittraces
  - uid: AgentMonitorUnreadableTraffic
    title: AgentMonitorUnreadableTraffic
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: (sum by (reason) (increase(agent_monitor_not_scored_total{reason=~"no_content|incomplete|malformed|too_large"}[15m]))
          >= 20) > scalar(sum(increase(agent_monitor_interactions_scored_total[15m])) or vector(0))
          / 4
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: 'Much of the traffic cannot be scored: {{ $labels.reason }}'
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitorunreadabletraffic
  - uid: AgentMonitorDown
    title: AgentMonitorDown
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        datasource:
          type: prometheus
          uid: prometheus
        expr: agent_monitor_ready == 0 or (up == 0 and last_over_time(agent_monitor_ready[1d]))
          or time() - agent_monitor_drops_checked_timestamp_seconds > 300 or absent(last_over_time(agent_monitor_ready[10m]))
        instant: true
        range: false
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        datasource:
          type: __expr__
          uid: __expr__
        type: math
        expression: is_number($query)
    noDataState: OK
    execErrState: Error
    dashboardUid: agent-monitor
    panelId: 1
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: The monitor is down, not ready or not checking for drops
      __dashboardUid__: agent-monitor
      __panelId__: '1'
      runbook: docs/runbook.md#agentmonitordown
