apiVersion: v1
kind: ResourceQuota
metadata:
  name: jobs
  namespace: $NAMESPACE
spec:
  hard:
    pods: ${MAX_PODS}
