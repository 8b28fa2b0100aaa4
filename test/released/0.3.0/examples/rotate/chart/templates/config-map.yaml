apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-release
data:
  revision: {{ .Release.Revision | quote }}
