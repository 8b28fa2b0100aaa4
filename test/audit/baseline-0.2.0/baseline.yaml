# What "kubecreds audit" accepts in this cluster, besides what the project declares and Kubernetes' defaults.
# "kubecreds audit --accept" writes it. Review each change as you would a grant of access. It holds no secret.
accepted:
  - kind: ClusterRole
    name: canal
    rules:
      - verbs: [get, list, watch]
        apiGroups: [""]
        resources: [services, endpoints]
      - verbs: [get, list, watch]
        apiGroups: [discovery.k8s.io]
        resources: [endpointslices]
      - verbs: [get, list, watch]
        apiGroups: [""]
        resources: [pods, nodes, namespaces]
      - verbs: [get, list, watch]
        apiGroups: [networking.k8s.io]
        resources: [networkpolicies]
      - verbs: [patch, update]
        apiGroups: [""]
        resources: [nodes/status, pods/status]
      - verbs: [create]
        apiGroups: [""]
        resources: [serviceaccounts/token]
        resourceNames: [canal]
      - verbs: [get, list, watch, create, update, patch, delete]
        apiGroups: [crd.projectcalico.org]
        resources: ["*"]
  - kind: ClusterRoleBinding
    name: canal
    roleRef:
      kind: ClusterRole
      name: canal
    subjects:
      - kind: ServiceAccount
        name: canal
        namespace: kube-system
  - kind: DaemonSet
    namespace: kube-system
    name: canal
    runsAs: canal
    images: [registry.ovh.invalid/calico-node:v1, registry.ovh.invalid/kube-flannel:v1]
    commandsDigest: d080c2cc850fd33232bd0d6d851040e8
    nodeAccess: [privileged, /opt/cni/bin, /etc/cni/net.d, /var/run/calico]
  - kind: ServiceAccount
    namespace: kube-system
    name: canal
