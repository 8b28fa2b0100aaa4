# What "kubecreds audit" accepts in this cluster, besides what the project declares and Kubernetes' defaults.
# "kubecreds audit --accept" writes it. Review each change as you would a grant of access. It holds no secret.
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
    images: [agent:1]
    commandsDigest: 2d216c75b593a912afd1fa6b242ec8b4
    nodeAccess: [privileged]
  - kind: ServiceAccount
    namespace: kube-system
    name: agent
