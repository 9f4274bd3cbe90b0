# See docs/deployment.md. The secrets come from deploy/.env, and none has a default.
name: agent-monitor

x-monitor: &monitor
  build: ..
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  stop_grace_period: 30s

x-settings: &settings
  AGENT_MONITOR_CONFIG: /etc/agent-monitor/monitor.yaml
  AGENT_MONITOR_AUTH__INGEST_TOKEN: ${INGEST_TOKEN:?set it in deploy/.env}
  AGENT_MONITOR_AUTH__READ_TOKEN: ${READ_TOKEN:?set it in deploy/.env}
  AGENT_MONITOR_JUDGE__API_KEY: ${JUDGE_API_KEY:-}

services:
  monitor:
    <<: *monitor
    environment: *settings
    ports: ["127.0.0.1:4317:4317", "127.0.0.1:4318:4318"]
    volumes:
      - ./monitor.yaml:/etc/agent-monitor/monitor.yaml:ro
      - monitor:/data

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --enable-feature=exemplar-storage
      - --web.external-url=http://localhost:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  alertmanager:
    image: prom/alertmanager:v0.28.1
    restart: unless-stopped
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.external-url=http://localhost:9093
    ports: ["127.0.0.1:9093:9093"]
    secrets: [slack_webhook_url]
    volumes:
      - ./alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager

  grafana:
    image: grafana/grafana:12.2.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/agent-monitor.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

  # The kafka profile: agents -> collector -> kafka -> two consumers -> postgres.
  collector:
    profiles: [kafka]
    image: otel/opentelemetry-collector-contrib:0.166.0
    restart: unless-stopped
    environment:
      KAFKA_BROKERS: kafka:9092
      OTLP_HOST: 0.0.0.0
    ports: ["127.0.0.1:14317:4317", "127.0.0.1:14318:4318"]
    volumes:
      - ./collector.yaml:/etc/otelcol-contrib/config.yaml:ro
    depends_on:
      topics: {condition: service_completed_successfully}

  kafka:
    profiles: [kafka]
    image: apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # As much as the Collector sends. The default of 1 MB loses a span with a screenshot.
      KAFKA_MESSAGE_MAX_BYTES: 16000000
      # The topics hold text that is not yet redacted.
      KAFKA_LOG_RETENTION_HOURS: 24
      KAFKA_LOG_ROLL_HOURS: 1
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 30s
      timeout: 20s
      start_period: 2m

  topics:
    profiles: [kafka]
    image: apache/kafka:4.1.0
    # The same number of partitions, so that a trace's spans and logs reach one replica.
    command:
      - sh
      - -ec
      - |
        for topic in otlp_spans otlp_logs; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 \
            --create --if-not-exists --topic "$$topic" --partitions 12 \
            --config max.message.bytes=16000000
        done
    depends_on:
      kafka: {condition: service_healthy}

  postgres:
    profiles: [kafka]
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: monitor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, monitor]
      interval: 10s

  consumer:
    <<: *monitor
    profiles: [kafka]
    environment:
      <<: *settings
      AGENT_MONITOR_KAFKA__BROKERS: kafka:9092
      AGENT_MONITOR_KAFKA__TOPICS: otlp_spans,otlp_logs
      AGENT_MONITOR_STORE__URL: postgresql://monitor:${POSTGRES_PASSWORD}@postgres/monitor
      AGENT_MONITOR_SERVER__PUBLIC_URL: http://localhost:4320
    deploy: {replicas: 2}
    ports: ["127.0.0.1:4320-4321:4318"]
    volumes:
      - ./monitor.yaml:/etc/agent-monitor/monitor.yaml:ro
      - /data # one for each replica
    depends_on:
      topics: {condition: service_completed_successfully}
      postgres: {condition: service_healthy}

secrets:
  slack_webhook_url:
    file: ${SLACK_WEBHOOK_FILE:-/dev/null}

volumes: {monitor: {}, prometheus: {}, alertmanager: {}, grafana: {}, kafka: {}, postgres: {}}
