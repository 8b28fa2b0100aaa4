replicas: 1
image: nginx:1.28-alpine
migrationImage: busybox:1.37
