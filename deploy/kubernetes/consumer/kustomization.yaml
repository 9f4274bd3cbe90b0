apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [replicas.yaml, service.yaml]
labels:
  - pairs: {app.kubernetes.io/name: agent-monitor}
    includeSelectors: true
configMapGenerator:
  - name: agent-monitor
    files: [monitor.yaml]
images:
  # Nothing is published under this name: point it at your own build.
  - {name: agent-monitor, newName: registry.example.com/agent-monitor, newTag: 0.1.0}
