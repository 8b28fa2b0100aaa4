import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { Construct } from "constructs";
import { renderKubeconfig } from "../kubeconfig";
import { RemoteSecret, RemoteSecretProps } from "./remote-secret";

export interface ClusterApiKubeconfigSecretProps extends RemoteSecretProps {
  /**
   * The namespace of the `Cluster` object in the consumer.
   * @default "default"
   */
  readonly namespace?: string;
}

/** Gives a Cluster API management cluster the kubeconfig of a workload cluster. Its account is a cluster admin. */
export class ClusterApiKubeconfigSecret extends RemoteSecret {
  /** The Secret in the consumer. */
  public readonly secret: SecretV1;

  constructor(scope: Construct, id: string, props: ClusterApiKubeconfigSecretProps) {
    super(scope, id, props, { clusterWide: true, role: "cluster-admin" });
    const { clusterName } = props;
    const value = renderKubeconfig(new Construct(this, "admin"), {
      endpoint: this.endpoint,
      name: clusterName,
      userName: `${clusterName}-admin`,
      contextName: `${clusterName}-admin@${clusterName}`,
      user: { token: this.access.serviceAccountToken.token },
    });
    // Opaque marks it as the user's. Cluster API adopts one of its own type, and then fails for want of a certificate.
    this.secret = this.store("secret", {
      name: `${clusterName}-kubeconfig`,
      namespace: props.namespace ?? "default",
      labels: { "cluster.x-k8s.io/cluster-name": clusterName },
      data: { value },
    });
    // Release 0.1.0 used that type, and a new type would replace the Secret.
    this.secret.lifecycle = { ...this.secret.lifecycle, ignoreChanges: ["type"] };
  }
}
