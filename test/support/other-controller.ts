import { kubernetesRequest } from "../../lib/emulator";
import { Deployment } from "./deployment";

const CORE = "/api/v1";
const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const COLLECTIONS = {
  kubernetes_namespace_v1: [CORE, "namespaces"],
  kubernetes_secret_v1: [CORE, "secrets"],
  kubernetes_config_map_v1: [CORE, "configmaps"],
  kubernetes_service_account_v1: [CORE, "serviceaccounts"],
  kubernetes_default_service_account_v1: [CORE, "serviceaccounts"],
  kubernetes_role_v1: [RBAC, "roles"],
  kubernetes_role_binding_v1: [RBAC, "rolebindings"],
  kubernetes_cluster_role_v1: [RBAC, "clusterroles"],
  kubernetes_cluster_role_binding_v1: [RBAC, "clusterrolebindings"],
  kubernetes_network_policy_v1: ["/apis/networking.k8s.io/v1", "networkpolicies"],
  kubernetes_storage_class_v1: ["/apis/storage.k8s.io/v1", "storageclasses"],
};
const NO_OBJECT = ["kubernetes_token_request_v1", "kubernetes_annotations"];

export const THEIR_METADATA = {
  labels: { "policy.example/tier": "gold" },
  annotations: { "openshift.io/sa.scc.uid-range": "1000680000/10000" },
};
export const THEIR_PULL_SECRET = { name: "dockercfg-x7k2p" };

/** Adds to every object in state what OpenShift and its like do. `clusters` has a kubeconfig for each provider alias. */
export async function actAsOtherController(deployment: Deployment, clusters: (alias: string) => string) {
  const objects = new Map<string, [kubeconfig: string, url: string]>();
  for (const { mode, type, provider, instances } of JSON.parse(deployment.stateText()).resources) {
    if (mode !== "managed" || !type.startsWith("kubernetes_") || NO_OBJECT.includes(type)) continue;
    const [api, plural] = COLLECTIONS[type];
    const { name, namespace } = instances[0].attributes.metadata[0];
    const url = `${api}${namespace ? `/namespaces/${namespace}` : ""}/${plural}/${name}`;
    objects.set(provider + url, [clusters(provider.split("].")[1]), url]);
  }
  expect(objects.size).toBeGreaterThan(0);
  for (const [kubeconfig, url] of objects.values()) {
    const { kind, imagePullSecrets = [] } = (await kubernetesRequest<any>(kubeconfig, "GET", url)).body;
    const account = { imagePullSecrets: [...imagePullSecrets, THEIR_PULL_SECRET], secrets: [THEIR_PULL_SECRET] };
    const patch = { metadata: THEIR_METADATA, ...(kind === "ServiceAccount" && account) };
    expect((await kubernetesRequest(kubeconfig, "PATCH", url, patch)).status).toBe(200);
  }
}
