import type { KubernetesProvider, KubernetesProviderExec } from "@cdktf/provider-kubernetes/lib/provider";
import { Lazy, TerraformProvider, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { OvhKubeProviderBinding } from "../../bindings/generated/provider";
import { terraformNameOf } from "../../core/naming";
import { perApp, perStack } from "../../core/per-stack";
import { clusterKey } from "../cluster-key";

type Connection = IConstruct & { readonly host: string; readonly kubernetes: KubernetesProvider };

/** The `ovhkube` provider that reaches one connection's cluster, and needs no OVH credentials. */
export interface ManifestsProvider {
  readonly block: TerraformProvider;
  readonly connection: Connection;
  /** Gives this stack's part of its `manifests` argument at synth, under Terraform's names. */
  declarations?: () => object[];
  /** The ids of this stack's objects, but for those that hold a Terraform token. */
  plainIds?: () => string[];
}

/** It takes the settings of the connection's Kubernetes provider, so it serves any `IClusterConnection`. */
export function manifestsProviderOf(connection: Connection): ManifestsProvider {
  const { kubernetes: source } = connection;
  const providers = providersOf(connection);
  const known = providers.get(source);
  if (known) return known;

  const { host, clusterCaCertificate, clientCertificate, clientKey, token, proxyUrl, tlsServerName } = source;
  const exec = Array.isArray(source.exec) ? (source.exec[0] as KubernetesProviderExec) : undefined;
  const file = { configPath: source.configPath, configContext: source.configContext };
  const provider: ManifestsProvider = {
    connection,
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
      manifests: Lazy.anyValue({ produce: () => manifestsArgumentOf(provider) }) as never,
    }),
  };
  providers.set(source, provider);
  providersOfApp(connection).push(provider);
  return provider;
}

/**
 * It also lists what the app's other stacks declare in the same cluster. cdktf deploys stacks at the same time, so
 * the one that loses an object would otherwise delete it before the other has taken it over.
 */
function manifestsArgumentOf(provider: ManifestsProvider): object[] | undefined {
  const { connection } = provider;
  const [ownStack, cluster] = [TerraformStack.of(connection), clusterKey(connection)];
  const ofOtherStacks = providersOfApp(connection).flatMap((other) => {
    if (!other.plainIds || clusterKey(other.connection) !== cluster) return [];
    const stack = TerraformStack.of(other.connection);
    return stack === ownStack ? [] : [{ name: `stack ${stack.node.id}`, objects: other.plainIds() }];
  });
  const all = [...(provider.declarations?.() ?? []), ...ofOtherStacks];
  return all.length > 0 ? all : undefined;
}

function providersOfApp(scope: IConstruct): ManifestsProvider[] {
  return perApp(scope, "all-manifests-providers", () => []);
}

export function isManifestsProvider(construct: IConstruct): boolean {
  return [...providersOf(construct).values()].some(({ block }) => block === construct);
}

/** By the connection's Kubernetes provider. */
function providersOf(scope: IConstruct): Map<TerraformProvider, ManifestsProvider> {
  return perStack(scope, "manifests-providers", () => new Map<TerraformProvider, ManifestsProvider>());
}
