import { Construct } from "constructs";
import { checkConnection, IClusterConnection } from "../connection/connection";
import { within } from "../core/errors";
import { manifestRelease } from "../connection/manifest-release";
import { EndpointOptions, resolveEndpoint } from "../access/endpoint";
import { renderKubeconfig } from "../access/kubeconfig";
import { addDependencies } from "../core/dependencies";
import { secretValue } from "../core/values";
import { ServiceAccountToken, TokenOptions } from "../access/service-account-token";
import { noteAccount } from "../access/token-exposure";
import { ADMISSION_POLICY, bootstrapObjects } from "./definition/bootstrap";
import { ONDEMAND } from "./definition/names";
import { WorkspaceOptions } from "./definition/settings";
import { deliver } from "./private/deliver";

/** Give it the options that the workspaces will have: its rights are derived from them. `allowCidr` is not needed. */
export interface WorkspaceBootstrapAccountProps extends WorkspaceOptions, TokenOptions, EndpointOptions {
  /** The cluster that holds the workspaces. It needs `WorkspaceRoles`, and Kubernetes 1.30 or later. */
  readonly connection: IClusterConnection;
  /**
   * Lets the account keep Helm releases in the namespace `ondemand`. It needs that to run Terraform on templates of
   * the kinds that go through Helm. Leave it off if an admin deploys such workspaces too, as Helm trusts what is kept.
   * @default false
   */
  readonly allowHelmReleases?: boolean;
}

/** An account that can create and update workspaces. It writes nowhere else, and deletes none. */
export class WorkspaceBootstrapAccount extends Construct {
  /** A complete kubeconfig for `kubecreds workspace apply`, as YAML. Outputs that use it are sensitive. */
  public readonly kubeconfig: string;
  /** The account `ondemand/ondemand`, with its `token`, and the `address` to taint to revoke it. */
  public readonly serviceAccountToken: ServiceAccountToken;

  constructor(scope: Construct, id: string, props: WorkspaceBootstrapAccountProps) {
    super(scope, id);
    const { connection, allowHelmReleases = false } = props;
    checkConnection(this, "connection", connection);
    const { confinement, rights } = within(this, () => bootstrapObjects(props, allowHelmReleases));

    // Kept where the account cannot reach, and in place for as long as the account has any right.
    const policy = manifestRelease(this, "policy", confinement, {
      provider: connection.helm,
      name: ADMISSION_POLICY,
      namespace: "kube-system",
    });
    const grants = deliver(this, connection, rights);
    for (const grant of grants) addDependencies(grant, [policy]);

    const account = { ...props, name: ONDEMAND, namespace: ONDEMAND, dependsOn: grants };
    this.serviceAccountToken = new ServiceAccountToken(this, "Default", account);
    noteAccount({ owner: this, connection, rights: { clusterRoles: [ONDEMAND], rules: [] } }, this.serviceAccountToken);
    const user = { token: this.serviceAccountToken.token };
    const endpoint = resolveEndpoint(this, connection, props);
    this.kubeconfig = secretValue(this, "kubeconfig", renderKubeconfig(this, { endpoint, name: ONDEMAND, user }));
  }
}
