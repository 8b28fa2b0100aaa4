import { createHash } from "node:crypto";
import * as path from "node:path";
import { Fn, TerraformLocal, TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import { checkConnection, IClusterConnection } from "../connection/connection";
import { constructError, within } from "../core/errors";
import { literal } from "../core/literal";
import { manifestRelease } from "../connection/manifest-release";
import { EndpointOptions, resolveEndpoint } from "../access/endpoint";
import { renderKubeconfig } from "../access/kubeconfig";
import { secretValue } from "../core/values";
import { requiredVariable } from "./definition/hook-env";
import { ONDEMAND } from "./definition/names";
import { KubernetesObject } from "./definition/objects";
import { KubeconfigUser, oidcUser } from "./definition/oidc-user";
import { WorkspaceOptions, WorkspaceSettings, workspaceSettings } from "./definition/settings";
import { workspaceObjects } from "./definition/workspace-objects";
import { deliver } from "./private/deliver";
import { siteOf } from "./private/site";
import { isTyped } from "./private/typed-object";

/** How the user signs in. None of this goes to the cluster. */
export interface WorkspaceOidcOptions {
  /** @default - `IDP_ISSUER_URL` of `hookEnv` */
  readonly issuerUrl?: string;
  /** @default - `CLIENT_ID` of `hookEnv` */
  readonly clientId?: string;
  /**
   * Must be a token, such as a Terraform variable: plain text would be in the synthesized JSON.
   * @default - none, even with `hookEnv`; `kubecreds workspace set-creds` adds it at login
   */
  readonly clientSecret?: string;
  /**
   * Goes before the name of the kubeconfig's user entry, with no separator. RBAC subjects never get it.
   * @default - `K8S_USERNAME_PREFIX` of `hookEnv`, or none
   */
  readonly usernamePrefix?: string;
}

export interface UserWorkspaceProps extends WorkspaceOptions, EndpointOptions {
  /** The cluster that gets the workspace. It needs `WorkspaceRoles`, from this stack or another. */
  readonly connection: IClusterConnection;
  /** The user's login, which must also be the name by which the API server knows them. */
  readonly username: string;
  /** Needed only for `kubeconfigUser` and `kubeconfig`. @default - from `hookEnv` */
  readonly oidc?: WorkspaceOidcOptions;
}

/** One Open OnDemand user's namespace, with its network policy, role bindings and image pull Secret. */
export class UserWorkspace extends Construct {
  /** The namespace's name. A resource that uses it comes after the namespace. */
  public readonly namespace: string;
  /** The Terraform resources, the namespace first, for `dependsOn`, imports and overrides. */
  public readonly resources: TerraformResource[];

  private readonly settings: WorkspaceSettings;
  private renderedKubeconfig?: string;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: UserWorkspaceProps,
  ) {
    super(scope, id);
    const { connection, username } = props;
    checkConnection(this, "connection", connection);
    this.checkTokens();
    this.settings = within(this, () => workspaceSettings(username, props, Token.isUnresolved));
    const objects = within(this, () => workspaceObjects(this.withoutDockerConfig(this.settings)));
    siteOf(connection).claim(this, username, this.settings.namespace);

    this.resources = deliver(this, connection, objects.filter(isTyped));
    const [namespace] = this.resources;
    siteOf(connection).afterRoles(namespace);
    this.namespace = namespace.getStringAttribute("metadata[0].name");
    const others = objects.filter((object) => !isTyped(object));
    if (others.length > 0) this.resources.push(this.release(others, namespace));
  }

  /** The user's entry for the `users` of a kubeconfig. Its tokens come at login, from `set-creds`. */
  public get kubeconfigUserEntry(): Record<string, unknown> {
    return { ...this.kubeconfigUser };
  }

  /**
   * The same as `kubeconfigUserEntry`, with a type, in TypeScript only.
   * @jsii ignore
   */
  public get kubeconfigUser(): KubeconfigUser {
    const { username, hookEnv } = this.settings;
    const { oidc = {} } = this.props;
    const fromFile = (name: string): string => {
      if (hookEnv) return within(this, () => requiredVariable(hookEnv, name));
      throw constructError(this, "a kubeconfig needs oidc.issuerUrl and oidc.clientId. Set them, or set hookEnv.");
    };
    const login = {
      usernamePrefix: oidc.usernamePrefix ?? hookEnv?.variables.get("K8S_USERNAME_PREFIX"),
      issuerUrl: oidc.issuerUrl ?? fromFile("IDP_ISSUER_URL"),
      clientId: oidc.clientId ?? fromFile("CLIENT_ID"),
      clientSecret: oidc.clientSecret && Fn.sensitive(oidc.clientSecret),
    };
    return literal(oidcUser(username, login));
  }

  /** A kubeconfig, as YAML, with the cluster, `kubeconfigUser` and a context that starts in the workspace. */
  public get kubeconfig(): string {
    if (this.renderedKubeconfig === undefined) {
      const { name, user } = this.kubeconfigUser;
      const endpoint = resolveEndpoint(this, this.props.connection, this.props);
      const content = { endpoint, name: ONDEMAND, userName: name, user, namespace: this.settings.namespace };
      const yaml = renderKubeconfig(this, content);
      this.renderedKubeconfig = this.props.oidc?.clientSecret ? secretValue(this, "kubeconfig", yaml) : yaml;
    }
    return this.renderedKubeconfig;
  }

  private checkTokens(): void {
    const { username, namespacePrefix, hookEnv, imagePullSecret, oidc } = this.props;
    for (const [prop, value] of Object.entries({ username, namespacePrefix, hookEnv, ...imagePullSecret })) {
      if (Token.isUnresolved(value)) throw constructError(this, `${prop} is needed at synth, so it cannot be a token.`);
    }
    if (oidc?.clientSecret && !Token.isUnresolved(oidc.clientSecret)) {
      throw constructError(
        this,
        "oidc.clientSecret is plain text, which would be in the synthesized JSON. Pass a sensitive Terraform variable.",
      );
    }
  }

  /** Has Terraform read the registry's password, so that it stays out of the synthesized JSON. */
  private withoutDockerConfig(settings: WorkspaceSettings): WorkspaceSettings {
    const { imagePullSecret } = settings;
    if (!imagePullSecret) return settings;
    const file = new TerraformLocal(this, "docker-config", literal(path.resolve(imagePullSecret.dockerConfigPath)));
    const dockerConfig = Token.asString(Fn.sensitive(Fn.trimprefix(Fn.file(file.asString), "\uFEFF")));
    return { ...settings, imagePullSecret: { ...imagePullSecret, dockerConfig } };
  }

  private release(objects: KubernetesObject[], namespace: TerraformResource): TerraformResource {
    // Helm sees no drift, so this is what brings the objects back along with a namespace that was reaped.
    const stamp = { "kubecreds/namespace-uid": namespace.getStringAttribute("metadata[0].uid") };
    const stamped = objects.map(({ metadata, ...object }) => ({
      ...object,
      metadata: { ...metadata, annotations: { ...metadata.annotations, ...stamp } },
    }));
    return manifestRelease(this, "templates", stamped, {
      provider: this.props.connection.helm,
      name: releaseName(this.settings.namespace),
      // Not in the workspace, whose user could edit the stored release and have the next deploy act on it.
      namespace: ONDEMAND,
      wait: false,
      maxHistory: 2,
      dependsOn: [...this.resources],
    });
  }
}

/** Helm allows 53 characters, and a namespace 63. */
function releaseName(namespace: string): string {
  return `${namespace.slice(0, 44)}-${createHash("sha256").update(namespace).digest("hex").slice(0, 8)}`;
}
