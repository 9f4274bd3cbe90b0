apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [agent.yaml]
configMapGenerator:
  - name: agent-monitor
    files: [monitor.yaml]
images:
  # Nothing is published under these names: point them at your own builds.
  - {name: agent-monitor, newName: registry.example.com/agent-monitor, newTag: 0.1.0}
  - {name: your-agent, newName: registry.example.com/your-agent, newTag: v1}
