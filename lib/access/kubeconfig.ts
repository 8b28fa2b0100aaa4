import { Annotations, Fn, Token } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { clusterKey } from "../connection/cluster-key";
import { IClusterConnection } from "../connection/connection";
import { perApp } from "../core/per-stack";
import { encoded } from "../core/values";
import { kubeconfigDocument } from "../kube/kubeconfig";
import { Endpoint } from "./endpoint";

export interface KubeconfigContent {
  readonly endpoint: Endpoint;
  /** Names the cluster and, unless they have their own names, the user and the context. */
  readonly name: string;
  readonly userName?: string;
  readonly contextName?: string;
  readonly namespace?: string;
  /** The kubeconfig's `user` entry, such as `{ token }`. */
  readonly user: object;
}

/** A self-contained kubeconfig with one context, as YAML. */
export function renderKubeconfig(scope: Construct, content: KubeconfigContent): string {
  const { endpoint, name, userName = name, contextName = name, namespace, user } = content;
  const cluster = {
    server: endpoint.server,
    "certificate-authority-data": endpoint.caData,
    "tls-server-name": endpoint.tlsServerName,
    "proxy-url": endpoint.proxyUrl,
  };
  const context = { name: contextName, namespace, clusterName: name, cluster, userName, user: { ...user } };
  return encoded(scope, "kubeconfig-content", Fn.yamlencode, kubeconfigDocument(context));
}

/** Such as `ci@abc123.c1.gra.k8s.ovh.net`. */
export function uniqueContextName(name: string, server: string): string {
  const address = Token.isUnresolved(server) ? Fn.trimprefix(server, "https://") : server.slice("https://".length);
  return `${name}@${address}`;
}

/** Warns if access to another cluster has taken this context's name, which the user did not choose. */
export function warnOfSameContext(scope: IConstruct, connection: IClusterConnection, name: string): void {
  const owners = perApp(scope, "contexts", () => new Map<string, { path: string; cluster: string }>());
  const cluster = clusterKey(connection);
  const first = owners.get(name);
  if (!first) owners.set(name, { path: scope.node.path, cluster });
  else if (first.cluster !== cluster) {
    Annotations.of(scope).addWarning(
      `This kubeconfig's context has the same name as that of ${first.path}, which is for another cluster. Whoever ` +
        "merges the two files gets one context, and may act on the wrong cluster. Set `uniqueContext: true`.",
    );
  }
}
