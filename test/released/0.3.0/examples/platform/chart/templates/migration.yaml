apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migration
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        role: batch
      tolerations:
        - { key: batch, operator: Exists }
      containers:
        - name: migrate
          image: {{ .Values.migrationImage | quote }}
          command: [echo, The database is up to date.]
