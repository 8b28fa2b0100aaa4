import { Annotations, Fn, Token } from "cdktf";
import { IConstruct } from "constructs";
import { clusterKey } from "../../connection/cluster-key";
import { IClusterConnection } from "../../connection/connection";
import { perApp } from "./per-app";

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
