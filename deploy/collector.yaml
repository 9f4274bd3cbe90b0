# An OpenTelemetry Collector (the contrib distribution) that takes OTLP and writes it to Kafka.
# The monitor reads it with: kafka: {brokers: …, topics: [otlp_spans, otlp_logs]}
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_HOST:-127.0.0.1}:${env:OTLP_GRPC_PORT:-4317}
        max_recv_msg_size_mib: 20
      http:
        endpoint: ${env:OTLP_HOST:-127.0.0.1}:${env:OTLP_HTTP_PORT:-4318}

exporters:
  kafka:
    brokers: ["${env:KAFKA_BROKERS:-localhost:9092}"]
    traces:
      topic: ${env:KAFKA_SPANS_TOPIC:-otlp_spans}
    logs:
      topic: ${env:KAFKA_LOGS_TOPIC:-otlp_logs}
    # With both, and as many partitions in each topic, one replica gets the whole of a trace.
    partition_traces_by_id: true
    partition_logs_by_trace_id: true
    producer:
      compression: zstd
      required_acks: -1
      # Before compression. The default of 1 MB drops traces with long prompts.
      max_message_bytes: 16000000

service:
  telemetry:
    metrics:
      level: none
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [kafka]
    logs:
      receivers: [otlp]
      exporters: [kafka]
