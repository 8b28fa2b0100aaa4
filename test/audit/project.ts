import { ClusterRoleBindingV1 } from "@cdktf/provider-kubernetes/lib/cluster-role-binding-v1";
import { ClusterRoleV1 } from "@cdktf/provider-kubernetes/lib/cluster-role-v1";
import { DaemonSetV1 } from "@cdktf/provider-kubernetes/lib/daemon-set-v1";
import { Manifest } from "@cdktf/provider-kubernetes/lib/manifest";
import { MutatingWebhookConfigurationV1 } from "@cdktf/provider-kubernetes/lib/mutating-webhook-configuration-v1";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformStack } from "cdktf";
import {
  ArgoCdClusterSecret,
  Cluster,
  ClusterAccess,
  ClusterConnection,
  IClusterConnection,
  KubeconfigReset,
  Manifests,
  OidcOptions,
  OvhKubeProvider,
  UserWorkspace,
  WorkspaceBootstrapAccount,
  WorkspacePart,
  WorkspaceRoles,
} from "../../lib";
import { AdminKubeconfig } from "../../lib/ovh/kubeconfig";

export const RBAC = "rbac.authorization.k8s.io";

/** An OVH cluster with one of each thing that grants access, and a second cluster that is not OVH's. */
export function mainStack(stack: TerraformStack, oidc: OidcOptions, tools: AdminKubeconfig, chart: string) {
  new OvhKubeProvider(stack, "ovh");
  const cluster = new Cluster(stack, "prod", { name: "prod", region: "GRA11" });
  cluster.configureOidc({ ...oidc, groupsClaim: ["groups"], signingAlgorithms: ["RS256"] });
  cluster.configureIpRestrictions({ ips: ["127.0.0.1"] });
  new KubeconfigReset(stack, "rotate", { cluster, rotateAfter: "90d" });
  const connection = cluster.connect();
  const { host, clusterCaCertificate, clientCertificate, clientKey } = tools;
  const consumer = ClusterConnection.fromCredentials(stack, "tools", {
    host,
    clusterCaCertificate,
    clientCertificate,
    clientKey,
  });

  const metadata = { name: "app", labels: { "pod-security.kubernetes.io/enforce": "baseline" } };
  const app = new NamespaceV1(stack, "app", { provider: connection.kubernetes, metadata }).metadata.name;
  new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "edit" });
  new ClusterAccess(stack, "metrics", { connection, clusterWide: true, tokenLifetimeSeconds: 3600 })
    .allowRead("pods", "deployments", "/metrics")
    .allow("get", "configmaps", { names: ["settings"] });
  new ClusterAccess(stack, "people", {
    connection,
    namespace: "app",
    role: "view",
    oidc: { ...oidc, groups: ["dev"] },
  });
  new ClusterAccess(stack, "only-in-tools", { connection: consumer, clusterWide: true, role: "view" });
  new ArgoCdClusterSecret(stack, "argo", { connection, consumer, clusterName: "prod", namespace: "default" });

  const site = { connection, allowCidr: "127.0.0.1/32", parts: [WorkspacePart.podSecurity({ enforce: "baseline" })] };
  new WorkspaceRoles(stack, "roles", { connection });
  new UserWorkspace(stack, "jo", { ...site, username: "jo" });
  new WorkspaceBootstrapAccount(stack, "bootstrap", site);

  new Release(stack, "operator", {
    provider: connection.helm,
    name: "operator",
    namespace: app,
    chart,
    wait: false,
    values: ['schema: "$${a}"'],
    setSensitive: [{ name: "resource", value: "secrets" }],
    setList: [{ name: "verbs", value: ["get", "list"] }],
  });
  const reader = { name: "reader" };
  new Manifests(stack, "manifests", {
    connection,
    namespace: "app",
    objects: [
      { apiVersion: "v1", kind: "ServiceAccount", metadata: reader },
      {
        apiVersion: `${RBAC}/v1`,
        kind: "RoleBinding",
        metadata: reader,
        roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "view" },
        subjects: [{ kind: "ServiceAccount", ...reader }],
      },
    ],
  });
  typedResources(stack, connection);
}

function typedResources(stack: TerraformStack, { kubernetes: provider }: IClusterConnection) {
  const gathering = new ClusterRoleV1(stack, "gathering", {
    provider,
    metadata: { name: "gathering" },
    aggregationRule: {
      clusterRoleSelectors: [{ matchExpressions: [{ key: `${RBAC}/aggregate-to-view`, operator: "Exists" }] }],
    },
  });
  new ClusterRoleBindingV1(stack, "auditors", {
    provider,
    metadata: { name: "auditors" },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: gathering.metadata.name },
    subject: [{ kind: "Group", name: "auditors" }],
  });
  new MutatingWebhookConfigurationV1(stack, "defaults", {
    provider,
    metadata: { name: "defaults" },
    webhook: [
      {
        name: "gadgets.operator.test",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        clientConfig: { service: { name: "operator", namespace: "app" } },
        namespaceSelector: { matchLabels: { team: "a" } },
        rule: [
          { apiGroups: ["", "operator.test"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["gadgets"] },
        ],
      },
    ],
  });
  const labels = { app: "agent" };
  new DaemonSetV1(stack, "agent", {
    provider,
    waitForRollout: false,
    metadata: { name: "agent", namespace: "kube-system" },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          hostPid: true,
          hostNetwork: true,
          hostIpc: true,
          nodeSelector: { "kubernetes.io/os": "linux", node_role: "a" },
          toleration: [
            { operator: "Exists" },
            { key: "a", value: "b" },
            { key: "node.kubernetes.io/not-ready", operator: "Exists" },
          ],
          affinity: {
            nodeAffinity: {
              requiredDuringSchedulingIgnoredDuringExecution: {
                nodeSelectorTerm: [{ matchExpressions: [{ key: "a", operator: "In", values: ["b"] }] }],
              },
              preferredDuringSchedulingIgnoredDuringExecution: [
                { weight: 1, preference: { matchExpressions: [{ key: "a", operator: "Exists" }] } },
              ],
            },
          },
          securityContext: { runAsUser: "0", supplementalGroups: [1, 2], seccompProfile: { type: "RuntimeDefault" } },
          hostAliases: [{ ip: "192.0.2.1", hostnames: ["a"] }],
          dnsConfig: { option: [{ name: "ndots", value: "1" }] },
          imagePullSecrets: [{ name: "a" }, { name: "b" }],
          initContainer: [{ name: "prepare", image: "agent:1", args: [""] }],
          container: [
            {
              name: "agent",
              image: "agent:1",
              command: ["run"],
              port: [{ containerPort: 80, name: "web" }, { containerPort: 81 }],
              env: [
                { name: "A", value: "1" },
                { name: "EMPTY" },
                { name: "NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } },
                { name: "KEY", valueFrom: { secretKeyRef: { name: "a", key: "b" } } },
                { name: "CPU", valueFrom: { resourceFieldRef: { resource: "limits.cpu" } } },
              ],
              envFrom: [{ configMapRef: { name: "a" } }, { secretRef: { name: "a", optional: true } }],
              volumeMount: [{ name: "root", mountPath: "/host", readOnly: true }],
              lifecycle: { postStart: [{ exec: { command: ["a"] } }], preStop: [{ httpGet: { port: "80" } }] },
              livenessProbe: { exec: { command: ["a"] } },
              readinessProbe: { tcpSocket: [{ port: "web" }] },
              resources: { limits: { cpu: "0.5" } },
              securityContext: { privileged: true, capabilities: { add: ["NET_ADMIN"] } },
            },
          ],
          volume: [
            { name: "root", hostPath: { path: "/" } },
            { name: "scratch", emptyDir: {} },
            { name: "settings", configMap: { name: "a", items: [{ key: "a", path: "b", mode: "0400" }] } },
            { name: "keys", secret: { secretName: "a" } },
            { name: "labels", downwardApi: { items: [{ path: "a", fieldRef: { fieldPath: "metadata.labels" } }] } },
            {
              name: "both",
              projected: [
                { sources: [{ serviceAccountToken: { path: "t", audience: "a" } }, { configMap: [{ name: "a" }] }] },
              ],
            },
          ],
        },
      },
    },
  });
}

/** A stack that reaches the OVH cluster with providers of its own, and no construct of this library. */
export function plainStack(stack: TerraformStack, prodFile: string, chart: string) {
  new KubernetesProvider(stack, "kubernetes", { configPath: prodFile });
  new HelmProvider(stack, "helm", { kubernetes: { configPath: prodFile } });
  const namespace = new NamespaceV1(stack, "team", { metadata: { name: "team" } }).metadata.name;
  const values = ["{ resource: pods, verbs: [get], schema: a }"];
  new Release(stack, "team-operator", { name: "team-operator", namespace, chart, values, wait: false });
  new Manifest(stack, "support", {
    manifest: {
      apiVersion: `${RBAC}/v1`,
      kind: "RoleBinding",
      metadata: { name: "support", namespace: "app" },
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "view" },
      subjects: [{ apiGroup: RBAC, kind: "User", name: "support" }],
    },
  });
}
