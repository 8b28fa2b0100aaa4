import { Annotations, Token } from "cdktf";
import { Construct } from "constructs";
import { within } from "../core/errors";
import { literal } from "../core/literal";
import { Kubeconfig } from "../kube/kubeconfig";
import { resolveUserPath } from "../core/user-file";
import { authorityOf, ConnectionWiring } from "./wiring";

export interface KubeconfigFileProps {
  /**
   * The kubeconfig file, of at most 1 MiB. It is read at synth for the server and its CA, and again by the providers
   * for the credentials. There is no default, so that nothing reaches your own cluster by accident.
   */
  readonly path: string;
  /** @default - the file's `current-context` */
  readonly context?: string;
}

/** Only public facts are taken from the file: its keys and tokens reach neither the synthesized JSON nor state. */
export function kubeconfigFileWiring(scope: Construct, props: KubeconfigFileProps): ConnectionWiring {
  return within(scope, () => wire(scope, props));
}

function wire(scope: Construct, props: KubeconfigFileProps): ConnectionWiring {
  if (!props.path) throw new Error("path is empty. Give the kubeconfig file; there is no default.");
  if (props.context === "") throw new Error("context is empty. Name one, or leave it out to use the current context.");
  if (Token.isUnresolved(props.path) || Token.isUnresolved(props.context)) {
    throw new Error("the kubeconfig is read at synth, so path and context must be plain strings, not tokens.");
  }
  const file = resolveUserPath(props.path);
  const kubeconfig = Kubeconfig.read(file);
  const context = kubeconfig.context(props.context);
  const { host, certificates, proxyUrl, tlsServerName, insecure } = kubeconfig.server(context);
  if (insecure) {
    Annotations.of(scope).addWarning(
      `The cluster "${context.clusterName}" in ${file} skips TLS verification. ` +
        "Kubeconfigs made from this connection never do: give them `clusterCaCertificate`, or put the CA in the file.",
    );
  }

  return literal({
    // Naming host and context keeps KUBE_HOST, or a later `kubectl config use-context`, from redirecting the deploy.
    providerSettings: { configPath: file, configContext: context.name, host },
    host,
    proxyUrl,
    tlsServerName,
    ...authorityOf(certificates),
  });
}
