# Runs on every node, in both pools.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  namespace: operations
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      priorityClassName: operations
      tolerations:
        - { key: batch, operator: Exists }
      containers:
        - name: agent
          image: busybox:1.37
          command: [sh, -c, 'while sleep 60; do echo "${HOSTNAME} is up"; done']
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: operations
value: 1000
