import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { Construct } from "constructs";
import { literal } from "../../core/literal";
import { checkName } from "../private/names";
import { RemoteSecret, RemoteSecretProps } from "./remote-secret";

export interface LinkerdRemoteSecretProps extends RemoteSecretProps {
  /**
   * The namespace of the multicluster extension in the consumer.
   * @default "linkerd-multicluster"
   */
  readonly namespace?: string;
  /**
   * The namespace of Linkerd's control plane in the consumer.
   * @default "linkerd"
   */
  readonly controlPlaneNamespace?: string;
  /**
   * The identity trust domain of the cluster that is reached.
   * @default "cluster.local"
   */
  readonly trustDomain?: string;
  /**
   * The DNS domain of the cluster that is reached.
   * @default "cluster.local"
   */
  readonly clusterDomain?: string;
}

/** The two credentials Secrets of `linkerd multicluster link-gen`, with the service mirror's rights. */
export class LinkerdRemoteSecret extends RemoteSecret {
  /** The service mirror's Secret in the consumer. Its name is the `clusterCredentialsSecret` of your `Link`. */
  public readonly secret: SecretV1;
  /** The destination controller's Secret in the consumer. */
  public readonly destinationSecret: SecretV1;

  constructor(scope: Construct, id: string, props: LinkerdRemoteSecretProps) {
    super(scope, id, props, { clusterWide: true });
    const clusterName = checkName(this, "clusterName", props.clusterName);
    this.access
      .allowRead("pods", "endpoints", "services", "replicasets", "jobs", "endpointslices", "servers.policy.linkerd.io")
      .allow("get", "configmaps", { names: ["linkerd-config"] })
      .allow(["create", "patch"], "events");

    const namespace = props.namespace ?? "linkerd-multicluster";
    const controlPlaneNamespace = checkName(this, "controlPlaneNamespace", props.controlPlaneNamespace ?? "linkerd");
    const credentials = {
      name: `cluster-credentials-${clusterName}`,
      type: "mirror.linkerd.io/remote-kubeconfig",
      data: { kubeconfig: this.access.kubeconfig },
    };
    this.destinationSecret = this.store("destination-secret", {
      ...credentials,
      namespace: controlPlaneNamespace,
      labels: { "multicluster.linkerd.io/cluster-name": clusterName },
      annotations: literal({
        "multicluster.linkerd.io/trust-domain": props.trustDomain ?? "cluster.local",
        "multicluster.linkerd.io/cluster-domain": props.clusterDomain ?? "cluster.local",
      }),
    });
    this.secret =
      namespace === controlPlaneNamespace
        ? this.destinationSecret
        : this.store("secret", { ...credentials, namespace });
  }
}
