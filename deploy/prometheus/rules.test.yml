# promtool test rules deploy/prometheus/rules.test.yml
# Beside the series that must fire, each test has near misses that must not.
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'agent_monitor_score_drop{agent="a \"bot\"", dimension="pii", instance="1"}', values: 0 0 1 1 0 0 0}
      - {series: 'agent_monitor_score_drop{agent="a \"bot\"", dimension="pii", instance="2"}', values: 0 0 1 1 0 0 0}
      - {series: 'agent_monitor_score_drop{agent="fine", dimension="pii"}', values: 0x6}
      - {series: 'agent_monitor_score_drop_baseline{agent="a \"bot\"", dimension="pii"}', values: _ _ 0.95 0.95}
      - {series: 'agent_monitor_score_drop_mean{agent="a \"bot\"", dimension="pii"}', values: _ _ 0.5 0.6}
      - {series: 'agent_monitor_score_drop_sample_size{agent="a \"bot\"", dimension="pii"}', values: _ _ 20 40}
      - {series: 'agent_monitor_score_drop_began_timestamp_seconds{agent="a \"bot\"", dimension="pii"}', values: _ _ 60 60}
      - {series: 'agent_monitor_score_drop_info{agent="a \"bot\"", dimension="pii", version="v2", url="http://localhost:4318/alerts/1"}', values: _ _ 1 1}
    alert_rule_test:
      - {eval_time: 1m, alertname: AgentScoreDrop, exp_alerts: []}
      - eval_time: 3m
        alertname: AgentScoreDrop
        exp_alerts:
          - exp_labels: {agent: a "bot", dimension: pii, severity: info}
            exp_annotations:
              summary: pii dropped for a "bot"
              description: The mean fell from 0.950 to 0.600 over 40 scores, since 1970-01-01 00:01:00 +0000 UTC. Mostly in version v2.
              url: http://localhost:4318/alerts/1
              runbook: docs/runbook.md#agentscoredrop
      - {eval_time: 6m, alertname: AgentScoreDrop, exp_alerts: []}

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_confirmed_drop{agent="bot", incident="2"}', values: 0 0 1 1 0 0 0}
      - {series: 'agent_monitor_confirmed_drop{agent="unconfirmed"}', values: 0x6}
      - {series: 'agent_monitor_confirmed_drop_info{agent="bot", incident="1", dimension="pii", url="another"}', values: _ _ 1 1}
      - {series: 'agent_monitor_confirmed_drop_info{agent="bot", incident="2", dimension="tool_success", dimensions="overall, tool_success", cause="get_invoice fails with 502 Bad Gateway, 96% in tenant globex", url="http://localhost:4318/alerts/1"}', values: _ _ 1 1}
      - {series: 'agent_monitor_score_drop_baseline{agent="bot", dimension="tool_success"}', values: _ _ 0.95 0.95}
      - {series: 'agent_monitor_score_drop_mean{agent="bot", dimension="tool_success"}', values: _ _ 0.5 0.6}
      - {series: 'agent_monitor_score_drop_began_timestamp_seconds{agent="bot", dimension="tool_success"}', values: _ _ 60 60}
    alert_rule_test:
      - eval_time: 3m
        alertname: AgentGotWorse
        exp_alerts:
          - exp_labels: {agent: bot, incident: "2", severity: critical}
            exp_annotations:
              summary: bot is scoring lower
              description: "get_invoice fails with 502 Bad Gateway, 96% in tenant globex. The mean tool_success fell from 0.950 to 0.600, since 1970-01-01 00:01:00 +0000 UTC. Dropping: overall, tool_success."
              url: http://localhost:4318/alerts/1
              runbook_url: http://localhost:4318/alerts/1#runbook
              runbook: docs/runbook.md#agentgotworse
      - {eval_time: 6m, alertname: AgentGotWorse, exp_alerts: []}

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_confirmed_rise{agent="bot"}', values: 0 0 1 1 0 0 0}
      - {series: 'agent_monitor_confirmed_rise{agent="unconfirmed"}', values: 0x6}
      - {series: 'agent_monitor_confirmed_rise_info{agent="bot", change="is slower", description="A typical run went from 2 s to 6 s.", url="http://localhost:4318/alerts/2"}', values: _ _ 1 1}
      - {series: 'agent_monitor_score_drop{agent="bot", dimension="usage:latency"}', values: 0 0 1 1 0 0 0}
      - {series: 'agent_monitor_score_drop_baseline{agent="bot", dimension="usage:latency"}', values: _ _ 2 2}
      - {series: 'agent_monitor_score_drop_mean{agent="bot", dimension="usage:latency"}', values: _ _ 6 6}
    alert_rule_test:
      - eval_time: 3m
        alertname: AgentUsageRose
        exp_alerts:
          - exp_labels: {agent: bot, severity: critical}
            exp_annotations:
              summary: bot is slower
              description: A typical run went from 2 s to 6 s.
              url: http://localhost:4318/alerts/2
              runbook_url: http://localhost:4318/alerts/2#runbook
              runbook: docs/runbook.md#agentusagerose
      - eval_time: 3m
        alertname: AgentScoreDrop
        exp_alerts:
          - exp_labels: {agent: bot, dimension: "usage:latency", severity: info}
            exp_annotations:
              summary: usage:latency rose for bot
              description: A typical run rose from 2.000 to 6.000
              url: ""
              runbook: docs/runbook.md#agentscoredrop
      - {eval_time: 6m, alertname: AgentUsageRose, exp_alerts: []}

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_score_delay_seconds{agent="late"}', values: 3600x40}
      - {series: 'agent_monitor_score_delay_seconds{agent="caught up"}', values: 3600x10 0x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: AgentScoresLate
        exp_alerts:
          - exp_labels: {agent: late, severity: warning}
            exp_annotations:
              summary: The newest scores of late are dated over half an hour ago
              runbook: docs/runbook.md#agentscoreslate

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_threshold{dimension="answered"}', values: 0.5x60}
      - {series: 'agent_monitor_threshold{dimension="format"}', values: 1x60}
      - {series: 'agent_monitor_score_count{agent="low", dimension="answered"}', values: 0+10x60}
      - {series: 'agent_monitor_score_sum{agent="low", dimension="answered"}', values: 0+4x60}
      - {series: 'agent_monitor_score_count{agent="strict", dimension="format"}', values: 0+10x60}
      - {series: 'agent_monitor_score_sum{agent="strict", dimension="format"}', values: 0+9x60}
      - {series: 'agent_monitor_score_count{agent="rare", dimension="answered"}', values: 0+0.1x60}
      - {series: 'agent_monitor_score_sum{agent="rare", dimension="answered"}', values: 0x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: AgentScoreUnderFloor
        exp_alerts:
          - exp_labels: {agent: low, dimension: answered, severity: warning}
            exp_annotations:
              summary: The mean answered of low is under its floor
              runbook: docs/runbook.md#agentscoreunderfloor

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_interactions_scored_total{agent="stopped"}', values: 0+10x60 600x60}
      - {series: 'agent_monitor_interactions_scored_total{agent="gone"}', values: 0+10x60 stale}
      - {series: 'agent_monitor_interactions_scored_total{agent="restarted"}', values: 0+10x60 0+10x60}
      - {series: 'agent_monitor_interactions_scored_total{agent="rare"}', values: 0+0.2x60 12x60}
    alert_rule_test:
      - {eval_time: 80m, alertname: AgentTrafficStopped, exp_alerts: []}
      - eval_time: 100m
        alertname: AgentTrafficStopped
        exp_alerts:
          - exp_labels: {agent: stopped, severity: warning}
            exp_annotations:
              summary: Nothing from stopped was scored for half an hour
              runbook: docs/runbook.md#agenttrafficstopped
          - exp_labels: {agent: gone, severity: warning}
            exp_annotations:
              summary: Nothing from gone was scored for half an hour
              runbook: docs/runbook.md#agenttrafficstopped

  # The retriever of "dead" served a fifth of its traffic. "never" has none, and "idle" no traffic.
  - interval: 1m
    input_series:
      - {series: 'agent_monitor_evaluations_total{agent="dead", dimension="facts", outcome="passed"}', values: 0+2x120 240x60}
      - {series: 'agent_monitor_evaluations_total{agent="dead", dimension="facts", outcome="skipped"}', values: 0+8x120 970+10x60}
      - {series: 'agent_monitor_evaluations_total{agent="never", dimension="facts", outcome="passed"}', values: 0x180}
      - {series: 'agent_monitor_evaluations_total{agent="never", dimension="facts", outcome="skipped"}', values: 0+10x180}
      - {series: 'agent_monitor_evaluations_total{agent="idle", dimension="facts", outcome="passed"}', values: 0+10x120 1200x60}
      - {series: 'agent_monitor_evaluations_total{agent="idle", dimension="facts", outcome="skipped"}', values: 0x140 1x40}
    alert_rule_test:
      - {eval_time: 2h, alertname: AgentDimensionSkipped, exp_alerts: []}
      - eval_time: 160m
        alertname: AgentDimensionSkipped
        exp_alerts:
          - exp_labels: {agent: dead, dimension: facts, severity: warning}
            exp_annotations:
              summary: facts is skipped far more than usual for dead
              runbook: docs/runbook.md#agentdimensionskipped

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_evaluations_total{agent="bot", dimension="broken", outcome="error"}', values: 0+2x20}
      - {series: 'agent_monitor_evaluations_total{agent="bot", dimension="broken", outcome="passed"}', values: 0+8x20}
      - {series: 'agent_monitor_evaluations_total{agent="bot", dimension="busy", outcome="error"}', values: 0+2x20}
      - {series: 'agent_monitor_evaluations_total{agent="bot", dimension="busy", outcome="passed"}', values: 0+100x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: AgentMonitorScorerErrors
        exp_alerts:
          - exp_labels: {agent: bot, dimension: broken, severity: warning}
            exp_annotations:
              summary: broken cannot be scored for bot
              runbook: docs/runbook.md#agentmonitorscorererrors

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_judge_calls_total{lane="uniform", outcome="ok"}', values: 0+9x20 180x20}
      - {series: 'agent_monitor_judge_calls_total{lane="uniform", outcome="timeout"}', values: 0+1x20 30+10x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: AgentMonitorJudgeErrors, exp_alerts: []}
      - eval_time: 35m
        alertname: AgentMonitorJudgeErrors
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over a quarter of the calls to the judge fail
              runbook: docs/runbook.md#agentmonitorjudgeerrors

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_judge_paused{reason="auth"}', values: 1x40}
      - {series: 'agent_monitor_judge_paused{reason="quota"}', values: 0x40}
      - {series: 'agent_monitor_judge_paused{reason="budget_spend"}', values: 1x40}
      - {series: 'agent_monitor_judge_paused{reason="budget_calls"}', values: 0x20 1 1 0x20}
    alert_rule_test:
      - eval_time: 30m
        alertname: AgentMonitorJudgeRefused
        exp_alerts:
          - exp_labels: {reason: auth, severity: warning}
            exp_annotations:
              summary: "The judge's provider refuses calls: auth"
              runbook: docs/runbook.md#agentmonitorjudgerefused
      - eval_time: 30m
        alertname: AgentMonitorJudgeBudgetExhausted
        exp_alerts:
          - exp_labels: {reason: budget_spend, severity: warning}
            exp_annotations:
              summary: "The judge has used up its budget: budget_spend"
              runbook: docs/runbook.md#agentmonitorjudgebudgetexhausted

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_judge_backlog{lane="uniform"}', values: 0+50x30}
      - {series: 'agent_monitor_judge_backlog{lane="suspect"}', values: 2000-50x30}
      - {series: 'agent_monitor_kafka_lag_records{topic="growing", partition="0"}', values: 0+100x30}
      - {series: 'agent_monitor_kafka_lag_records{topic="growing", partition="1"}', values: 0+100x30}
      - {series: 'agent_monitor_kafka_lag_records{topic="draining", partition="0"}', values: 90000-1000x30}
      - {series: 'agent_monitor_inbox_lag_seconds{instance="slow"}', values: 0+10x30}
      - {series: 'agent_monitor_inbox_lag_seconds{instance="fine"}', values: 3x30}
      - {series: 'agent_monitor_large_run_lag_seconds{instance="large"}', values: 0+10x30}
      - {series: 'agent_monitor_large_run_lag_seconds{instance="fine"}', values: 3x30}
      - {series: 'agent_monitor_inbox_backlog_bytes{instance="full"}', values: 80x30}
      - {series: 'agent_monitor_inbox_capacity_bytes{instance="full"}', values: 100x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: AgentMonitorJudgeBacklog
        exp_alerts:
          - exp_labels: {lane: uniform, severity: warning}
            exp_annotations:
              summary: The judge's uniform queue keeps growing
              runbook: docs/runbook.md#agentmonitorjudgebacklog
      - eval_time: 30m
        alertname: AgentMonitorKafkaBacklog
        exp_alerts:
          - exp_labels: {topic: growing, severity: warning}
            exp_annotations:
              summary: The lag on growing keeps growing
              runbook: docs/runbook.md#agentmonitorkafkabacklog
      - eval_time: 30m
        alertname: AgentMonitorInboxBacklog
        exp_alerts:
          - exp_labels: {instance: slow, severity: warning}
            exp_annotations:
              summary: Scoring on slow is falling behind its senders
              runbook: docs/runbook.md#agentmonitorinboxbacklog
          - exp_labels: {instance: large, severity: warning}
            exp_annotations:
              summary: Scoring on large is falling behind its senders
              runbook: docs/runbook.md#agentmonitorinboxbacklog
          - exp_labels: {instance: full, severity: warning}
            exp_annotations:
              summary: Scoring on full is falling behind its senders
              runbook: docs/runbook.md#agentmonitorinboxbacklog

  - interval: 1m
    input_series:
      - {series: agent_monitor_split_traces_total, values: 0x10 1x60}
    alert_rule_test:
      - {eval_time: 9m, alertname: AgentMonitorSplitTraces, exp_alerts: []}
      - eval_time: 20m
        alertname: AgentMonitorSplitTraces
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: >-
                Traces are split between replicas and not scored: set partition_traces_by_id and
                partition_logs_by_trace_id in the Collector's Kafka exporter
              runbook: docs/runbook.md#agentmonitorsplittraces
      - {eval_time: 60m, alertname: AgentMonitorSplitTraces, exp_alerts: []}

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_not_scored_total{reason="no_content"}', values: 0+10x30}
      - {series: 'agent_monitor_not_scored_total{reason="sampled_out"}', values: 0+900x30}
      - {series: 'agent_monitor_not_scored_total{reason="malformed"}', values: 0+0.1x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: AgentMonitorUnreadableTraffic
        exp_alerts:
          - exp_labels: {reason: no_content, severity: warning}
            exp_annotations:
              summary: "Much of the traffic cannot be scored: no_content"
              runbook: docs/runbook.md#agentmonitorunreadabletraffic

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_ready{instance="unready"}', values: 0x20 stale}
      - {series: 'agent_monitor_ready{instance="down"}', values: 1 1 stale}
      - {series: 'up{instance="down"}', values: 1 1 0x18 stale}
      - {series: 'up{instance="another program"}', values: 0x20}
      - {series: 'agent_monitor_drops_checked_timestamp_seconds{instance="stuck"}', values: 0x20 stale}
      - {series: 'agent_monitor_drops_checked_timestamp_seconds{instance="fine"}', values: 0+60x20 stale}
    alert_rule_test:
      - eval_time: 20m
        alertname: AgentMonitorDown
        exp_alerts:
          - exp_labels: {instance: unready, severity: critical}
            exp_annotations: &down
              summary: The monitor is down, not ready or not checking for drops
              runbook: docs/runbook.md#agentmonitordown
          - {exp_labels: {instance: down, severity: critical}, exp_annotations: *down}
          - {exp_labels: {instance: stuck, severity: critical}, exp_annotations: *down}
      - eval_time: 40m
        alertname: AgentMonitorDown
        exp_alerts:
          - {exp_labels: {severity: critical}, exp_annotations: *down}

  - interval: 1m
    input_series:
      - {series: 'agent_monitor_agent_queue_lag_seconds{agent="slow"}', values: 0+60x20}
      - {series: 'agent_monitor_agent_queue_lag_seconds{agent="quick"}', values: 1x20}
      - {series: 'agent_monitor_dead_letters{instance="a"}', values: 0 0 3x18}
      - {series: 'agent_monitor_dead_letters{instance="b"}', values: 0x20}
      - {series: 'agent_monitor_retention_dropped_total{kind="texts"}', values: 0 0 500x18}
      - {series: 'agent_monitor_retention_dropped_total{kind="results"}', values: 0x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: AgentMonitorSlowScorer
        exp_alerts:
          - exp_labels: {agent: slow, severity: warning}
            exp_annotations:
              summary: The scorers of slow are falling behind its traffic
              runbook: docs/runbook.md#agentmonitorslowscorer
      - eval_time: 15m
        alertname: AgentMonitorDeadLetters
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: An internal error on a kept data from being stored
              runbook: docs/runbook.md#agentmonitordeadletters
      - eval_time: 15m
        alertname: AgentMonitorStoreFull
        exp_alerts:
          - exp_labels: {kind: texts, severity: warning}
            exp_annotations:
              summary: The store is at its size limit, and texts go early
              runbook: docs/runbook.md#agentmonitorstorefull
