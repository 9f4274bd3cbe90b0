# A StatefulSet, since what a replica has acknowledged over HTTP waits on its own volume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: agent-monitor
spec:
  serviceName: agent-monitor-replicas
  replicas: 2
  podManagementPolicy: Parallel
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: monitor
          image: agent-monitor
          envFrom:
            - secretRef: {name: agent-monitor}
          env:
            - {name: AGENT_MONITOR_CONFIG, value: /etc/agent-monitor/monitor.yaml}
            - {name: AGENT_MONITOR_DATA, value: /data/private}
            # Named here to be required: without it, each replica would keep a store of its own.
            - name: AGENT_MONITOR_STORE__URL
              valueFrom:
                secretKeyRef: {name: agent-monitor, key: AGENT_MONITOR_STORE__URL}
          ports:
            - {name: otlp-grpc, containerPort: 4317}
            - {name: http, containerPort: 4318}
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "2", memory: 768Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/agent-monitor, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: agent-monitor}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: agent-monitor
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: agent-monitor}
