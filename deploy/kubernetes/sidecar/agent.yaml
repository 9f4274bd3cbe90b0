# A StatefulSet keeps the store, and with it the baseline, through the agent's releases.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: your-agent
spec:
  serviceName: your-agent
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: your-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: your-agent}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      terminationGracePeriodSeconds: 60
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: agent
          image: your-agent
          env:
            - {name: OTEL_SERVICE_NAME, value: your-agent}
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://127.0.0.1:4318"}
            - {name: OTEL_EXPORTER_OTLP_PROTOCOL, value: http/protobuf}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
      initContainers:
        # A native sidecar stops after the agent, and so receives its last spans.
        - name: monitor
          image: agent-monitor
          restartPolicy: Always
          # A pod is out of its Service while any container is down. So a crash or a bad config
          # restarts the process and not the container.
          command:
            - sh
            - -c
            - |
              trap 'kill "$!"; wait; exit' TERM
              while true; do
                agent-monitor serve & wait "$!"
                sleep 5 & wait "$!"
              done
          env:
            - {name: AGENT_MONITOR_CONFIG, value: /etc/agent-monitor/monitor.yaml}
            - {name: AGENT_MONITOR_DATA, value: /data/private}
            - {name: AGENT_MONITOR_SERVER__HOST, value: 127.0.0.1}
          envFrom:
            # For AGENT_MONITOR_JUDGE__API_KEY and AGENT_MONITOR_STORE__URL.
            - secretRef: {name: agent-monitor, optional: true}
          ports:
            - {name: monitor-metrics, containerPort: 9464}
          # No readiness probe, which would take the agent out of its Service when the monitor's
          # disk fills, and no startup probe, which would keep the agent waiting.
          livenessProbe:
            httpGet: {path: /healthz, port: 9464}
            periodSeconds: 60
            timeoutSeconds: 10
            failureThreshold: 15
          resources:
            requests: {cpu: 50m, memory: 512Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: monitor-config, mountPath: /etc/agent-monitor, readOnly: true}
            - {name: monitor-data, mountPath: /data}
            - {name: monitor-tmp, mountPath: /tmp}
      volumes:
        - name: monitor-config
          configMap: {name: agent-monitor}
        - name: monitor-tmp
          emptyDir: {}
  # Not an emptyDir: filling one of those gets the whole pod evicted.
  volumeClaimTemplates:
    - metadata: {name: monitor-data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
