apiVersion: 1
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 15s
      exemplarTraceIdDestinations:
        - name: trace_id
          # $$ keeps Grafana from reading it as an environment variable.
          url: http://localhost:4318/interactions/$${__value.raw}
          urlDisplayLabel: Open the interaction
