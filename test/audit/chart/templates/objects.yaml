apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: {{ .Release.Name }}-token
  annotations:
    kubernetes.io/service-account.name: {{ .Release.Name }}
    helm.sh/hook: post-install
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [""]
    resources: [{{ .Values.resource }}]
    verbs: {{ toJson .Values.verbs }}
  {{- if .Capabilities.APIVersions.Has "flowcontrol.apiserver.k8s.io/v1" }}
  - apiGroups: [flowcontrol.apiserver.k8s.io]
    resources: [flowschemas]
    resourceNames: [{{ .Values.schema | quote }}]
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Release.Name }} }
subjects:
  - { kind: ServiceAccount, name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector: { matchLabels: { app: operator } }
  template:
    metadata: { labels: { app: operator } }
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers: [{ name: operator, image: "operator:1", args: [--watch] }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}
webhooks:
  - name: widgets.operator.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      caBundle: {{ randAlpha 12 | b64enc }}
      service: { name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
    rules: [{ apiGroups: [operator.test], apiVersions: [v1], operations: [CREATE], resources: [widgets] }]
