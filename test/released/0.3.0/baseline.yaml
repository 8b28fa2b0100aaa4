# What "kubecreds audit" accepts in this cluster, besides what the project declares and Kubernetes' defaults.
# "kubecreds audit --accept" writes it. Review each change as you would a grant of access. It holds no secret.
format: 2
accepted:
  - kind: ClusterRole
    name: agent
    rules:
      - verbs: [get, list]
        apiGroups: [""]
        resources: [secrets]
  - kind: ClusterRoleBinding
    name: agent
    roleRef:
      kind: ClusterRole
      name: agent
    subjects:
      - kind: ServiceAccount
        name: agent
        namespace: kube-system
  - kind: DaemonSet
    namespace: kube-system
    name: agent
    runsAs: agent
    nodeAccess: [privileged]
    pod:
      containers:
        agent:
          image: agent:1
          securityContext:
            privileged: "true"
          command: digest:0a7e2894f07557aec4faa10f21d287c0
      labels:
        app: agent
  - kind: ServiceAccount
    namespace: kube-system
    name: agent
