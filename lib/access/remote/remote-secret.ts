import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { Annotations, Fn, Token } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../../bindings/prebuilt";
import { checkConnection, IClusterConnection } from "../../connection/connection";
import { literal } from "../../core/literal";
import { dnsLabelProblem, shortNameProblem } from "../../kube/names";
import { AccessOptions, ClusterAccess, ClusterAccessProps } from "../cluster-access";
import { Endpoint, resolveEndpoint } from "../endpoint";
import { checkText } from "../../core/check-props";
import { place } from "../placement";
import { noteToken } from "../token-exposure";

const LOOPBACK = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost\.?)$/;

export interface RemoteSecretProps extends AccessOptions {
  /** The cluster in which the tool runs. It stores the Secret, which reaches the cluster of `connection`. */
  readonly consumer: IClusterConnection;
  /** What the tool calls the cluster of `connection`. */
  readonly clusterName: string;
  /**
   * Further labels for the Secret.
   * @default - only those that the tool needs
   */
  readonly labels?: Record<string, string>;
}

export interface SecretContent {
  readonly name: string;
  readonly namespace: string;
  readonly type?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  readonly data: Record<string, string | undefined>;
}

type Rights = Pick<ClusterAccessProps, "clusterWide" | "namespaces" | "role">;

/** An account in one cluster, whose token is stored in another in the form that some tool expects. */
export abstract class RemoteSecret extends Construct {
  /** The account and its rights in the cluster that is reached. Call `allow` on it to grant more. */
  public readonly access: ClusterAccess;

  /** @jsii ignore */
  protected readonly endpoint: Endpoint;

  protected constructor(
    scope: Construct,
    id: string,
    private readonly props: RemoteSecretProps,
    rights: Rights,
  ) {
    super(scope, id);
    checkConnection(this, "connection", props.connection);
    checkConnection(this, "consumer", props.consumer);
    checkText(this, "clusterName", props.clusterName, shortNameProblem);
    // A proxy on the machine that runs Terraform is of no use to a pod.
    const proxyUrl = props.proxyUrl ?? (isLoopback(props.connection.proxyUrl) ? "" : undefined);
    this.endpoint = resolveEndpoint(this, props.connection, { ...props, proxyUrl });
    this.access = new ClusterAccess(this, "Default", {
      ...props,
      // The tools' own `namespace` is where the Secret goes, and has no bearing on rights.
      namespace: undefined,
      ...rights,
      proxyUrl,
      contextName: props.clusterName,
      serviceAccountNamespace: props.serviceAccountNamespace ?? "kube-system",
    });

    const { server } = this.endpoint;
    if (isLoopback(server) && !this.endpoint.proxyUrl) {
      Annotations.of(this).addWarning(
        `${server} is a loopback address, at which a pod in the other cluster finds only itself. Set \`server\` to ` +
          "an address that it can reach, and `tlsServerName` or `clusterCaCertificate` if the certificate then differs.",
      );
    }
  }

  /** Taint this Terraform address, or pass it to `-replace`, to revoke the token and store another. */
  public get address(): string {
    return this.access.address;
  }

  /** @jsii ignore */
  protected store(
    id: string,
    { name, namespace, type = "Opaque", labels, annotations, data }: SecretContent,
  ): SecretV1 {
    const { consumer, dependsOn, server } = this.props;
    const secret = new prebuilt.SecretV1(this, id, {
      provider: consumer.kubernetes,
      dependsOn,
      type,
      metadata: {
        name,
        namespace: checkText(this, "namespace", namespace, dnsLabelProblem),
        labels: { ...literal(this.props.labels), ...labels },
        annotations,
      },
      data: data as Record<string, string>,
    });
    if (server && Token.isUnresolved(server)) {
      const errorMessage = literal(`${this.node.path}: server must be a URL that starts with https://.`);
      const condition = Token.asString(Fn.startswith(server, "https://"));
      secret.lifecycle = { precondition: [{ condition, errorMessage }] };
    }
    noteToken(this.access._holder, { connection: consumer, namespace, secret: { name } });
    return place(this, secret, "Set another `clusterName`.");
  }
}

function isLoopback(url = ""): boolean {
  return !Token.isUnresolved(url) && URL.canParse(url) && LOOPBACK.test(new URL(url).hostname);
}
