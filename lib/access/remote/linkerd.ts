import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { Annotations, Fn, Token } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../../bindings/prebuilt";
import { literal } from "../../core/literal";
import { addReplaceTrigger, replaceOnChange } from "../../core/replace-on-change";
import { encoded } from "../../core/values";
import { addressOf } from "../../core/references";
import { checkText } from "../../core/check-props";
import { dnsLabelProblem, shortNameProblem } from "../../kube/names";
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
  /**
   * The service mirror's Deployment in `namespace`, to restart when the credentials change: it never reads them again.
   * It must exist, so list its release in `dependsOn`. Give an empty string if something else restarts it.
   * @default - none is restarted, and synth warns
   */
  readonly mirrorDeployment?: string;
}

/** The two credentials Secrets of `linkerd multicluster link-gen`, with the service mirror's rights. */
export class LinkerdRemoteSecret extends RemoteSecret {
  /** The service mirror's Secret in the consumer. Its name is the `clusterCredentialsSecret` of your `Link`. */
  public readonly secret: SecretV1;
  /** The destination controller's Secret in the consumer. */
  public readonly destinationSecret: SecretV1;

  constructor(scope: Construct, id: string, props: LinkerdRemoteSecretProps) {
    super(scope, id, props, { clusterWide: true });
    const clusterName = checkText(this, "clusterName", props.clusterName, dnsLabelProblem);
    this.access
      .allowRead("pods", "endpoints", "services", "replicasets", "jobs", "endpointslices", "servers.policy.linkerd.io")
      .allow("get", "configmaps", { names: ["linkerd-config"] })
      .allow(["create", "patch"], "events");

    const namespace = props.namespace ?? "linkerd-multicluster";
    const controlPlaneNamespace = checkText(
      this,
      "controlPlaneNamespace",
      props.controlPlaneNamespace ?? "linkerd",
      dnsLabelProblem,
    );
    const credentials = {
      name: `cluster-credentials-${clusterName}`,
      type: "mirror.linkerd.io/remote-kubeconfig",
      data: { kubeconfig: this.access.kubeconfig },
    };
    const annotations = literal({
      "multicluster.linkerd.io/trust-domain": props.trustDomain ?? "cluster.local",
      "multicluster.linkerd.io/cluster-domain": props.clusterDomain ?? "cluster.local",
    });
    this.destinationSecret = this.store("destination-secret", {
      ...credentials,
      namespace: controlPlaneNamespace,
      labels: { "multicluster.linkerd.io/cluster-name": clusterName },
      annotations,
    });
    this.secret =
      namespace === controlPlaneNamespace
        ? this.destinationSecret
        : this.store("secret", { ...credentials, namespace });

    // Linkerd notices a Secret that is added or deleted, and never one that is updated.
    const secrets = [...new Set([this.destinationSecret, this.secret])];
    const content = encoded(this, "content", Fn.jsonencode, { ...credentials.data, ...annotations });
    replaceOnChange(this, "stored", Fn.sha256(content), secrets);
    // The first apply after an upgrade from 0.1.0 has no record to compare with.
    for (const secret of secrets) addReplaceTrigger(secret, `${addressOf(this.access.serviceAccountToken.secret)}.id`);
    this.restartMirror(props, namespace);
  }

  private restartMirror(
    { consumer, mirrorDeployment, clusterName }: LinkerdRemoteSecretProps,
    namespace: string,
  ): void {
    if (mirrorDeployment === undefined) {
      const name = Token.isUnresolved(clusterName) ? "<clusterName>" : clusterName;
      Annotations.of(this).addWarning(
        "Linkerd's service mirror keeps its old token until it restarts, so a rotation stops the mirroring. Set " +
          `\`mirrorDeployment\` to its Deployment, such as "controller-${name}" or "linkerd-service-mirror-${name}", ` +
          'or to "" if something else restarts it.',
      );
    }
    if (!mirrorDeployment) return;
    new prebuilt.Annotations(this, "restart", {
      provider: consumer.kubernetes,
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: checkText(this, "mirrorDeployment", mirrorDeployment, shortNameProblem), namespace },
      templateAnnotations: { "kubecreds/credentials-uid": this.secret.metadata.uid },
      fieldManager: "cdktf-kubecreds",
    });
  }
}
