# An OpenTelemetry Collector that takes OTLP and passes it on to the monitor, without Kafka.
# To keep your present backend, add its exporter to both pipelines.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_HOST:-127.0.0.1}:${env:OTLP_GRPC_PORT:-4317}
        max_recv_msg_size_mib: 20
      http:
        endpoint: ${env:OTLP_HOST:-127.0.0.1}:${env:OTLP_HTTP_PORT:-4318}

exporters:
  otlp_http/monitor:
    endpoint: ${env:MONITOR_URL}
    compression: zstd
    headers:
      # The monitor's ingest token. On loopback it needs none.
      Authorization: Bearer ${env:MONITOR_TOKEN:-none}

service:
  telemetry:
    metrics:
      level: none
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [otlp_http/monitor]
    logs:
      receivers: [otlp]
      exporters: [otlp_http/monitor]
