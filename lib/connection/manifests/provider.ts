import type { KubernetesProvider, KubernetesProviderExec } from "@cdktf/provider-kubernetes/lib/provider";
import { Lazy, TerraformProvider } from "cdktf";
import { IConstruct } from "constructs";
import { OvhKubeProviderBinding } from "../../bindings/generated/provider";
import { terraformNameOf } from "../../core/naming";
import { perStack } from "../../core/per-stack";

/** The `ovhkube` provider that reaches one connection's cluster, and needs no OVH credentials. */
export interface ManifestsProvider {
  readonly block: TerraformProvider;
  /** Gives its `manifests` argument at synth, under Terraform's names. */
  declarations?: () => object[];
}

/** It takes the settings of the connection's Kubernetes provider, so it serves any `IClusterConnection`. */
export function manifestsProviderOf(
  connection: IConstruct & { readonly kubernetes: KubernetesProvider },
): ManifestsProvider {
  const { kubernetes: source } = connection;
  const providers = providersOf(connection);
  const known = providers.get(source);
  if (known) return known;

  const { host, clusterCaCertificate, clientCertificate, clientKey, token, proxyUrl, tlsServerName } = source;
  const exec = Array.isArray(source.exec) ? (source.exec[0] as KubernetesProviderExec) : undefined;
  const file = { configPath: source.configPath, configContext: source.configContext };
  const provider: ManifestsProvider = {
    block: new OvhKubeProviderBinding(connection, "ovhkube", {
      alias: source.alias ?? terraformNameOf(connection),
      kubernetes: {
        host,
        clusterCaCertificate,
        clientCertificate,
        clientKey,
        token,
        exec,
        proxyUrl,
        tlsServerName,
        ...file,
      },
      manifests: Lazy.anyValue({ produce: () => provider.declarations?.() }) as never,
    }),
  };
  providers.set(source, provider);
  return provider;
}

export function isManifestsProvider(construct: IConstruct): boolean {
  return [...providersOf(construct).values()].some(({ block }) => block === construct);
}

/** By the connection's Kubernetes provider. */
function providersOf(scope: IConstruct): Map<TerraformProvider, ManifestsProvider> {
  return perStack(scope, "manifests-providers", () => new Map<TerraformProvider, ManifestsProvider>());
}
