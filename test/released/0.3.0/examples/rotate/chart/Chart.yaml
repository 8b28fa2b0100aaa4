apiVersion: v2
name: hello
description: A Deployment for Helm to wait for, and a ConfigMap that shows the revision.
version: 0.1.0
