import * as fs from "node:fs";
import * as paths from "node:path";
import { JOB_POD_REAPER } from "./names";
import { KubernetesObject, roleBinding } from "./objects";
import { Lookup, POD_SECURITY_POLICY_IS_GONE, Template } from "./template";

export const POD_SECURITY_LEVELS = ["privileged", "baseline", "restricted"] as const;
export const POD_SECURITY_MODES = ["enforce", "audit", "warn"] as const;
export type PodSecurityLevel = (typeof POD_SECURITY_LEVELS)[number];

/** Set at least one mode. `baseline` and `restricted` forbid hostPath mounts, which many sites need. */
export interface PodSecurityOptions {
  /** Pods that break this level are refused. @default - the cluster's own setting */
  readonly enforce?: PodSecurityLevel;
  /** Pods that break this level are noted in the audit log. @default - the cluster's own setting */
  readonly audit?: PodSecurityLevel;
  /** Pods that break this level get a warning. @default - the cluster's own setting */
  readonly warn?: PodSecurityLevel;
}

interface PartContext {
  readonly username: string;
  readonly namespace: string;
  readonly lookup: Lookup;
}

/** An opt-in addition to a workspace. Make it once, and give it to as many workspaces as you like. */
export class WorkspacePart {
  /** Lets job-pod-reaper, which is installed separately, delete the workspace's expired pods. */
  public static jobPodReaper(): WorkspacePart {
    return new WorkspacePart(({ username, namespace }) => [
      roleBinding({ name: `${username}-${JOB_POD_REAPER}-rolebinding`, namespace }, JOB_POD_REAPER, {
        kind: "ServiceAccount",
        name: JOB_POD_REAPER,
        namespace: JOB_POD_REAPER,
      }),
    ]);
  }

  /** Labels the namespace for Pod Security Admission. */
  public static podSecurity(options: PodSecurityOptions): WorkspacePart {
    const labels: Record<string, string> = {};
    for (const mode of POD_SECURITY_MODES) {
      const level = options[mode];
      if (level === undefined) continue;
      if (!POD_SECURITY_LEVELS.includes(level)) {
        throw new Error(`"${level}" is no Pod Security level. For ${mode}, use ${POD_SECURITY_LEVELS.join(", ")}.`);
      }
      labels[`pod-security.kubernetes.io/${mode}`] = level;
    }
    if (Object.keys(labels).length === 0) {
      throw new Error(`Pod Security needs a level for at least one of ${POD_SECURITY_MODES.join(", ")}.`);
    }
    return new WorkspacePart(({ namespace }) => [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels } },
    ]);
  }

  /**
   * @deprecated Always throws, since Kubernetes no longer has this API. Use `podSecurity`.
   * @jsii ignore
   */
  public static podSecurityPolicy(): never {
    throw new Error(`${POD_SECURITY_POLICY_IS_GONE}.`);
  }

  /** A site's own YAML, with `$NAME` and `${NAME}` variables: one file, or a folder's `.yaml` and `.yml` files. */
  public static templates(path: string): WorkspacePart {
    const templates = templateFiles(path).map((file) => new Template(file));
    return new WorkspacePart(({ lookup }) => templates.flatMap((template) => template.render(lookup)));
  }

  /** @internal */
  public readonly _objects: (context: PartContext) => KubernetesObject[];

  private constructor(objects: (context: PartContext) => KubernetesObject[]) {
    this._objects = objects;
  }
}

function templateFiles(path: string): string[] {
  if (!fs.statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = fs.readdirSync(path).filter((name) => /^[^.].*\.ya?ml$/i.test(name));
  if (names.length === 0)
    throw new Error(`${path} holds no .yaml or .yml file. Check that it is the folder you meant.`);
  return names.sort().map((name) => paths.join(path, name));
}
