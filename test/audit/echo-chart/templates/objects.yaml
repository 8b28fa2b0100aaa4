# All that Helm knows of the release ends up in a privileged workload, so any difference in rendering is a finding.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: 0
  selector: { matchLabels: { app: echo } }
  template:
    metadata: { labels: { app: echo } }
    spec:
      hostPID: true
      containers:
        - name: echo
          image: echo:as-rendered
          # Only a Pod has this field, so the API server drops it.
          securityContext: { fsGroup: 1 }
          args:
            - 02:30
            - {{ toJson .Values | quote }}
            - {{ print .Release.Namespace .Chart.Version .Capabilities.KubeVersion | quote }}
            - {{ .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" | quote }}
            {{- if .Values.looksUp }}
            - {{ (lookup "v1" "Namespace" "" "default").kind | quote | default "none" }}
            {{- end }}
{{- if .Release.IsInstall }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-installer
  annotations:
    helm.sh/hook: pre-install
{{- end }}
