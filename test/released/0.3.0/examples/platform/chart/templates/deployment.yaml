apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      nodeSelector:
        role: web
      containers:
        - name: web
          image: {{ .Values.image | quote }}
          resources:
            requests: { cpu: 250m, memory: 128Mi }
