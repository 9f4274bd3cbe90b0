# For the pages, the API, feedback and whole interactions. It would scatter the spans of a trace.
apiVersion: v1
kind: Service
metadata:
  name: agent-monitor
spec:
  ports:
    - {name: http, port: 4318, targetPort: http}
---
# An address for each replica, for a Collector that routes OTLP by trace id.
apiVersion: v1
kind: Service
metadata:
  name: agent-monitor-replicas
spec:
  clusterIP: None
  ports:
    - {name: otlp-grpc, port: 4317, targetPort: otlp-grpc}
