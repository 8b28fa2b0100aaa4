import type { Plan } from "../cloud/cluster-settings";

export interface PolicyRule {
  readonly apiGroups: string[];
  readonly resources: string[];
  readonly verbs: string[];
  readonly resourceNames?: string[];
}

/** One program that OVH runs in `kube-system`. The names are OVH's. The rights and the pods are approximations. */
export interface AddOn {
  readonly name: string;
  readonly kind: "DaemonSet" | "Deployment";
  /** Its containers, if it has others than one of its own name. */
  readonly containers?: string[];
  /** What its account may do in the whole cluster. */
  readonly rules?: PolicyRule[];
  /** Whether it runs on the node's network. */
  readonly hostNetwork?: boolean;
  /** The node's folders that it mounts. An add-on that has any runs privileged. */
  readonly hostPaths?: string[];
  /** The name of the Service in front of it, and its port. */
  readonly service?: { readonly name: string; readonly port: number };
  /** Whether it checks its callers' tokens with the API server, as an aggregated API does. */
  readonly delegatesAuthentication?: boolean;
  /** The cluster-wide custom resources that it defines. */
  readonly defines?: { readonly apiVersion: string; readonly kind: string; readonly plural: string }[];
}

const read = ["get", "list", "watch"];
const write = [...read, "create", "update", "patch", "delete"];

function allow(verbs: string[], apiGroup: string, ...resources: string[]): PolicyRule {
  return { apiGroups: [apiGroup], resources, verbs };
}

const readsServices = [allow(read, "", "services", "endpoints"), allow(read, "discovery.k8s.io", "endpointslices")];
const readsPods = allow(read, "", "pods", "nodes", "namespaces");
const readsPolicies = allow(read, "networking.k8s.io", "networkpolicies");
const networkFolders = ["/lib/modules", "/opt/cni/bin", "/etc/cni/net.d"];

const onEveryPlan: AddOn[] = [
  {
    name: "kube-proxy",
    kind: "DaemonSet",
    rules: [...readsServices, allow(read, "", "nodes")],
    hostNetwork: true,
    hostPaths: ["/lib/modules", "/run/xtables.lock"],
  },
  {
    name: "coredns",
    kind: "Deployment",
    rules: [...readsServices, readsPods],
    service: { name: "kube-dns", port: 53 },
  },
  {
    name: "metrics-server",
    kind: "Deployment",
    rules: [readsPods, allow(["get"], "", "nodes/metrics")],
    service: { name: "metrics-server", port: 443 },
    delegatesAuthentication: true,
  },
  { name: "ovhcloud-konnectivity-agent", kind: "Deployment" },
];

const calicoGroup = "crd.projectcalico.org";
const free: AddOn[] = [
  {
    name: "canal",
    kind: "DaemonSet",
    containers: ["calico-node", "kube-flannel"],
    rules: [
      ...readsServices,
      readsPods,
      readsPolicies,
      allow(["patch", "update"], "", "nodes/status", "pods/status"),
      { ...allow(["create"], "", "serviceaccounts/token"), resourceNames: ["canal"] },
      allow(write, calicoGroup, "*"),
    ],
    hostNetwork: true,
    hostPaths: [...networkFolders, "/var/run/calico"],
    defines: [{ apiVersion: `${calicoGroup}/v1`, kind: "IPPool", plural: "ippools" }],
  },
  { name: "calico-kube-controllers", kind: "Deployment", rules: [readsPods, allow(write, calicoGroup, "*")] },
  {
    name: "kube-dns-autoscaler",
    kind: "Deployment",
    rules: [
      allow(read, "", "nodes"),
      allow(["get", "update"], "apps", "deployments/scale"),
      allow(["get", "create"], "", "configmaps"),
    ],
  },
  { name: "ovhcloud-apiserver-proxy", kind: "DaemonSet", hostNetwork: true, hostPaths: ["/run/xtables.lock"] },
];

const standard: AddOn[] = [
  {
    name: "cilium",
    kind: "DaemonSet",
    containers: ["cilium-agent"],
    rules: [...readsServices, readsPods, readsPolicies, allow(write, "cilium.io", "*")],
    hostNetwork: true,
    hostPaths: [...networkFolders, "/sys/fs/bpf"],
    defines: [{ apiVersion: "cilium.io/v2", kind: "CiliumIdentity", plural: "ciliumidentities" }],
  },
  {
    name: "cilium-operator",
    kind: "Deployment",
    rules: [
      ...readsServices,
      readsPods,
      allow(["delete"], "", "pods"),
      allow(["patch"], "", "nodes", "nodes/status"),
      allow([...read, "create", "update"], "apiextensions.k8s.io", "customresourcedefinitions"),
      allow(write, "cilium.io", "*"),
    ],
    hostNetwork: true,
  },
];

/** The network plugin comes first. */
export const addOnsByPlan: Record<Plan, readonly AddOn[]> = {
  free: [...free, ...onEveryPlan],
  standard: [...standard, ...onEveryPlan],
};
