apiVersion: v1
kind: ServiceAccount
metadata:
  name: operator
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: operator-token
  annotations:
    kubernetes.io/service-account.name: operator
---
apiVersion: v1
kind: Secret
metadata:
  name: database
stringData:
  password: hunter2
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit }
subjects:
  - { kind: ServiceAccount, name: operator, namespace: app }
