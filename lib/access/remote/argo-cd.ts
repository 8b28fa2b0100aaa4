import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { Fn } from "cdktf";
import { Construct } from "constructs";
import { checkProps, checkText } from "../../core/check-props";
import { constructError } from "../../core/errors";
import { literal } from "../../core/literal";
import { encoded } from "../../core/values";
import { dnsLabelProblem } from "../../kube/names";
import { wholeNumber } from "../../rules/checks";
import { RemoteSecret, RemoteSecretProps } from "./remote-secret";

export interface ArgoCdClusterSecretProps extends RemoteSecretProps {
  /**
   * The namespace of Argo CD in the consumer.
   * @default "argocd"
   */
  readonly namespace?: string;
  /**
   * Confines Argo CD, and its rights, to these namespaces of the cluster that is reached.
   * @default - it may do anything in the whole cluster
   */
  readonly managedNamespaces?: string[];
  /**
   * Lets Argo CD manage what is in no namespace besides `managedNamespaces`. Its rights then cover the whole cluster.
   * @default false
   */
  readonly clusterResources?: boolean;
  /**
   * The one Argo CD project that may use the cluster.
   * @default - any
   */
  readonly project?: string;
  /**
   * The shard of the application controller that looks after the cluster.
   * @default - Argo CD chooses
   */
  readonly shard?: number;
}

/** Registers a cluster with the Argo CD of another, as `argocd cluster add` does. */
export class ArgoCdClusterSecret extends RemoteSecret {
  /** The Secret in the consumer. */
  public readonly secret: SecretV1;

  constructor(scope: Construct, id: string, props: ArgoCdClusterSecretProps) {
    const { clusterName, managedNamespaces, clusterResources, shard } = props;
    const clusterWide = !managedNamespaces || clusterResources === true;
    super(scope, id, props, clusterWide ? { clusterWide } : { namespaces: managedNamespaces });
    if (clusterResources !== undefined && !managedNamespaces?.length) {
      throw constructError(this, "Argo CD ignores clusterResources without managedNamespaces. Set both, or neither.");
    }
    checkProps(this, props, { shard: wholeNumber });
    this.access.allow("*", clusterWide ? ["*", "/*"] : "*");

    const { server, caData, tlsServerName, proxyUrl } = this.endpoint;
    this.secret = this.store("secret", {
      name: `cluster-${clusterName}`,
      namespace: props.namespace ?? "argocd",
      labels: { "argocd.argoproj.io/secret-type": "cluster" },
      data: {
        name: clusterName,
        server,
        config: encoded(this, "config", Fn.jsonencode, {
          bearerToken: this.access.serviceAccountToken.token,
          tlsClientConfig: { insecure: false, caData, serverName: tlsServerName },
          proxyUrl,
        }),
        namespaces: managedNamespaces?.map((name) => checkText(this, "namespace", name, dnsLabelProblem)).join(","),
        clusterResources: clusterResources ? "true" : undefined,
        project: literal(props.project),
        shard: shard?.toString(),
      },
    });
  }
}
