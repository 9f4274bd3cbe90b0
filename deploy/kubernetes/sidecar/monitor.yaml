# Only /metrics and the probes are reachable from outside the pod, so no token is needed.
server:
  metrics_port: 9464
retention:
  max_mb: 3000
