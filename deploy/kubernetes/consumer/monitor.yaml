server:
  metrics_port: 9464
  public_url: http://localhost:4318 # as with kubectl port-forward; or your Ingress
kafka:
  brokers: kafka:9092
  topics: [otlp_spans, otlp_logs]
