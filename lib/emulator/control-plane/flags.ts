import type { Oidc } from "../cloud/schemas";
import type { ControlPlaneSettings } from "./control-plane";
import type { Flags } from "../tools/processes";

/** A Unix socket in the private working folder: other users cannot reach it, and it needs no free port. */
const etcdUrl = "unix://etcd:0";
const etcdPeerUrl = "unix://etcd-peer:0";

export const etcdSocket = "etcd:0";

export const etcdFlags: Flags = {
  "data-dir": "etcd-data",
  "listen-client-urls": etcdUrl,
  "advertise-client-urls": etcdUrl,
  "listen-peer-urls": etcdPeerUrl,
  "initial-advertise-peer-urls": etcdPeerUrl,
  "initial-cluster": `default=${etcdPeerUrl}`,
  "unsafe-no-fsync": true,
};

/** Where one control plane's files are, from the working folder. */
export type Files = Record<"ca" | "cert" | "key" | "serviceAccountKey" | "kubeconfig" | "oidcCa" | "egress", string>;

function oidcFlags(oidc: Oidc, files: Files): Flags {
  return {
    "oidc-issuer-url": oidc.issuerUrl,
    "oidc-client-id": oidc.clientId,
    "oidc-ca-file": oidc.caContent ? files.oidcCa : undefined,
    "oidc-username-claim": oidc.usernameClaim || undefined,
    "oidc-username-prefix": oidc.usernamePrefix || undefined,
    // OVH takes a list, and the API server only one.
    "oidc-groups-claim": oidc.groupsClaim?.find(Boolean),
    "oidc-groups-prefix": oidc.groupsPrefix || undefined,
    "oidc-required-claim": oidc.requiredClaim?.filter(Boolean),
    "oidc-signing-algs": oidc.signingAlgorithms?.join(",") || undefined,
  };
}

/**
 * The API server's calls to pods, Services and kubelets go to a socket that does not exist. They fail at once, with its
 * name as the reason, and never reach a real host that has one of those addresses.
 */
export const egressConfiguration = JSON.stringify({
  apiVersion: "apiserver.k8s.io/v1beta1",
  kind: "EgressSelectorConfiguration",
  egressSelections: [
    {
      name: "cluster",
      connection: { proxyProtocol: "HTTPConnect", transport: { uds: { udsName: "the-emulator-runs-no-containers" } } },
    },
  ],
});

export function apiServerFlags(settings: ControlPlaneSettings, port: number, files: Files, workloads: boolean): Flags {
  return {
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "endpoint-reconciler-type": "none",
    "etcd-servers": etcdUrl,
    "etcd-prefix": `/${settings.storageId}`,
    "authorization-mode": "RBAC",
    "allow-privileged": true,
    "enable-admission-plugins": settings.admissionPlugins.join(",") || undefined,
    // A chart's webhook has no container to answer for it, and would refuse every object that it guards.
    "disable-admission-plugins": workloads ? "MutatingAdmissionWebhook,ValidatingAdmissionWebhook" : undefined,
    "egress-selector-config-file": files.egress,
    "client-ca-file": files.ca,
    "tls-cert-file": files.cert,
    "tls-private-key-file": files.key,
    "service-account-issuer": "https://kubernetes.default.svc.cluster.local",
    "service-account-key-file": files.serviceAccountKey,
    "service-account-signing-key-file": files.serviceAccountKey,
    "service-cluster-ip-range": "10.3.0.0/16",
    // These serve large clusters, and cost a small one time.
    "watch-cache": false,
    "enable-priority-and-fairness": false,
    profiling: false,
    ...(settings.oidc && oidcFlags(settings.oidc, files)),
  };
}

const controllers = [
  "namespace",
  "serviceaccount",
  "serviceaccount-token",
  "garbagecollector",
  "root-ca-cert-publisher",
  "clusterrole-aggregation",
  // Without these two, a volume or a claim could never be deleted.
  "pv-protection",
  "pvc-protection",
];

// The node lifecycle controller is left out: it would need a heartbeat from every node.
const workloadControllers = [
  "deployment",
  "replicaset",
  "replicationcontroller",
  "statefulset",
  "daemonset",
  "job",
  "cronjob",
  "ttl-after-finished",
  "disruption",
  "resourcequota",
  "podgc",
  "taint-eviction-controller",
  "endpoint",
  "endpointslice",
  "persistentvolume-binder",
  "ephemeral-volume",
];

export function schedulerFlags(files: Files): Flags {
  return {
    kubeconfig: files.kubeconfig,
    "leader-elect": false,
    "secure-port": 0,
    "kube-api-qps": 500,
    "kube-api-burst": 1000,
  };
}

export function controllerManagerFlags(files: Files, workloads: boolean): Flags {
  return {
    ...schedulerFlags(files),
    controllers: [...controllers, ...(workloads ? workloadControllers : [])].join(","),
    // As on a real cluster, each controller signs in as its own account in kube-system.
    "use-service-account-credentials": true,
    "root-ca-file": files.ca,
    "service-account-private-key-file": files.serviceAccountKey,
  };
}
