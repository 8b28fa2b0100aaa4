import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { Construct } from "constructs";
import { checkText } from "../../core/check-props";
import { dnsLabelProblem } from "../../kube/names";
import { RemoteSecret, RemoteSecretProps } from "./remote-secret";

const ISTIO_GROUPS = ["config", "security", "networking", "authentication", "rbac", "telemetry", "extensions"];

export interface IstioRemoteSecretProps extends RemoteSecretProps {
  /**
   * The namespace of istiod in the consumer.
   * @default "istio-system"
   */
  readonly namespace?: string;
}

/**
 * Lets istiod in one cluster discover another's services, as `istioctl create-remote-secret` does.
 * Istio's reader role can read every Secret of the cluster that it reaches.
 */
export class IstioRemoteSecret extends RemoteSecret {
  /** The Secret in the consumer. */
  public readonly secret: SecretV1;

  constructor(scope: Construct, id: string, props: IstioRemoteSecretProps) {
    super(scope, id, props, { clusterWide: true });
    const clusterName = checkText(this, "clusterName", props.clusterName, dnsLabelProblem);
    this.access
      .allowRead("endpoints", "pods", "services", "nodes", "replicationcontrollers", "namespaces", "secrets")
      .allowRead("configmaps", "customresourcedefinitions", "endpointslices", "replicasets")
      .allowRead(...ISTIO_GROUPS.map((group) => `*.${group}.istio.io`))
      .allowRead("gateways.networking.x-k8s.io", "gateways.gateway.networking.k8s.io")
      .allowRead("serviceimports.multicluster.x-k8s.io", "serviceexports.multicluster.x-k8s.io")
      .allow(["create", "delete"], "serviceexports.multicluster.x-k8s.io")
      .allow("create", ["tokenreviews", "subjectaccessreviews"]);

    this.secret = this.store("secret", {
      name: `istio-remote-secret-${clusterName}`,
      namespace: props.namespace ?? "istio-system",
      labels: { "istio/multiCluster": "true" },
      annotations: { "networking.istio.io/cluster": clusterName },
      data: { [clusterName]: this.access.kubeconfig },
    });
  }
}
