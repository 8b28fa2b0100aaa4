import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { TerraformProvider } from "cdktf";
import { Construct } from "constructs";
import { kubernetesRequest } from "../../lib/emulator";

export const CONTENTS = ["helm_release.app", "kubernetes_config_map_v1.settings", "kubernetes_namespace_v1.namespace"];

/** A namespace, a ConfigMap and a Helm release. */
export function addWorkload(
  scope: Construct,
  { kubernetes, helm }: { kubernetes?: TerraformProvider; helm?: TerraformProvider },
  greeting = "hello",
) {
  const namespace = new NamespaceV1(scope, "namespace", { provider: kubernetes, metadata: { name: "app" } }).metadata
    .name;
  new ConfigMapV1(scope, "settings", {
    provider: kubernetes,
    metadata: { name: "settings", namespace },
    data: { greeting },
  });
  const chart = path.join(__dirname, "../../examples/rotate/chart");
  new Release(scope, "app", { provider: helm, name: "app", namespace, chart, wait: false });
}

/** What the API server holds of that workload. The UIDs change if anything is recreated. */
export async function inspectWorkload(kubeconfig: string) {
  const get = async (suffix: string) => {
    const { status, body } = await kubernetesRequest<any>(kubeconfig, "GET", `/api/v1/namespaces/app${suffix}`);
    expect({ suffix, status }).toEqual({ suffix, status: 200 });
    return body;
  };
  const [namespace, settings, release] = await Promise.all(
    ["", "/configmaps/settings", "/configmaps/app-release"].map(get),
  );
  return {
    uids: [namespace, settings, release].map(({ metadata }) => metadata.uid as string),
    greeting: settings.data.greeting as string,
    revision: release.data.revision as string,
  };
}

/** Whether the API server lets this kubeconfig in. An old one fails on the server's certificate, or gets a 401. */
export async function isAccepted(kubeconfig: string, path = "/api/v1/namespaces") {
  const reply = await kubernetesRequest(kubeconfig, "GET", path).catch((error) => {
    expect(error.message).toMatch(/certificate/);
    return { status: 401 };
  });
  expect([200, 401]).toContain(reply.status);
  return reply.status === 200;
}
