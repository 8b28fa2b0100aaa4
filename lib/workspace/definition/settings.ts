import { isIP } from "node:net";
import { objectNameProblem } from "../../kube/names";
import { readDockerConfigFile } from "./docker-config";
import { HookEnv, readHookEnv, requiredVariable } from "./hook-env";
import { workspaceNamespace } from "./names";
import { WorkspacePart } from "./part";
import { POD_SECURITY_POLICY_IS_GONE } from "./template";

export interface ImagePullSecretOptions {
  /** The Secret's name in each workspace. Its user can read it. */
  readonly name: string;
  /** The path of a Docker `config.json`. It reaches Terraform's state, but not the synthesized JSON. */
  readonly dockerConfigPath: string;
}

/** What all the workspaces of a site have in common. An option that is given wins over `hookEnv`. */
export interface WorkspaceOptions {
  /** The path of an existing `hook.env`. It is parsed, never run. @default - none is read */
  readonly hookEnv?: string;
  /** Goes before the user's name, with no separator. @default - `NAMESPACE_PREFIX` of `hookEnv`, or none */
  readonly namespacePrefix?: string;
  /**
   * The one network, usually the web node's, that may reach the workspace's pods from outside.
   * @default - `NETWORK_POLICY_ALLOW_CIDR` of `hookEnv`; one of the two is required
   */
  readonly allowCidr?: string;
  /** @default - `IMAGE_PULL_SECRET` and `REGISTRY_DOCKER_CONFIG_JSON` of `hookEnv`, or none */
  readonly imagePullSecret?: ImagePullSecretOptions;
  /** Opt-in additions, applied in order. @default - job-pod-reaper if `hookEnv` asks for it, and nothing else */
  readonly parts?: WorkspacePart[];
  /** Further variables for templates. @default - those of `hookEnv`, and the computed ones */
  readonly variables?: Record<string, string>;
}

/** The options for one user, checked and with `hook.env` folded in. */
export interface WorkspaceSettings {
  readonly username: string;
  readonly namespacePrefix: string;
  readonly namespace: string;
  readonly allowCidr: string;
  readonly imagePullSecret?: ImagePullSecretOptions & { readonly dockerConfig: string };
  readonly parts: WorkspacePart[];
  readonly variables: ReadonlyMap<string, string>;
  readonly hookEnv?: HookEnv;
}

/** `isToken` tells the values that only Terraform will know, and that cannot be checked here. */
export function workspaceSettings(
  username: string,
  options: WorkspaceOptions,
  isToken: (value: string) => boolean = () => false,
): WorkspaceSettings {
  const hookEnv = options.hookEnv === undefined ? undefined : readHookEnv(options.hookEnv, username);
  const isOn = (name: string): boolean => hookEnv?.variables.get(name) === "true";
  if (isOn("USE_POD_SECURITY_POLICY")) {
    throw new Error(`${options.hookEnv} sets USE_POD_SECURITY_POLICY=true, but ${POD_SECURITY_POLICY_IS_GONE}.`);
  }

  const namespacePrefix = options.namespacePrefix ?? hookEnv?.variables.get("NAMESPACE_PREFIX") ?? "";
  const namespace = workspaceNamespace(username, namespacePrefix);
  const allowCidr = options.allowCidr ?? (hookEnv && requiredVariable(hookEnv, "NETWORK_POLICY_ALLOW_CIDR"));
  if (allowCidr === undefined) throw new Error('needs the web node\'s network. Set allowCidr, such as "10.0.0.5/32".');
  if (!isToken(allowCidr)) {
    checkCidr(
      allowCidr,
      options.allowCidr === undefined ? `NETWORK_POLICY_ALLOW_CIDR of ${options.hookEnv}` : "allowCidr",
    );
  }
  const pullSecret = options.imagePullSecret ?? (hookEnv && pullSecretOf(hookEnv));

  return {
    username,
    namespacePrefix,
    namespace,
    allowCidr,
    hookEnv,
    imagePullSecret: pullSecret && { ...pullSecret, dockerConfig: readDockerConfig(pullSecret) },
    parts: [...(isOn("USE_JOB_POD_REAPER") ? [WorkspacePart.jobPodReaper()] : []), ...(options.parts ?? [])],
    variables: new Map([
      ...(hookEnv?.variables ?? []),
      ...Object.entries({
        ...options.variables,
        ...(pullSecret && { IMAGE_PULL_SECRET: pullSecret.name }),
        ONDEMAND_USERNAME: username,
        NAMESPACE: namespace,
        NAMESPACE_PREFIX: namespacePrefix,
        NETWORK_POLICY_ALLOW_CIDR: allowCidr,
      }),
    ]),
  };
}

function checkCidr(cidr: string, source: string): void {
  const [, address = "", length] = /^([^/%]+)\/(0|[1-9]\d*)$/.exec(cidr) ?? [];
  const family = isIP(address);
  if (family !== 0 && Number(length) <= (family === 4 ? 32 : 128)) return;
  throw new Error(`${source} is ${JSON.stringify(cidr)}, which is no CIDR. Give one network, such as "10.0.0.5/32".`);
}

function pullSecretOf(hookEnv: HookEnv): ImagePullSecretOptions | undefined {
  const name = hookEnv.variables.get("IMAGE_PULL_SECRET");
  return name ? { name, dockerConfigPath: requiredVariable(hookEnv, "REGISTRY_DOCKER_CONFIG_JSON") } : undefined;
}

function readDockerConfig({ name, dockerConfigPath }: ImagePullSecretOptions): string {
  const problem = objectNameProblem(name);
  if (problem) throw new Error(`the name of the image pull Secret ${problem}.`);
  return readDockerConfigFile(dockerConfigPath);
}
