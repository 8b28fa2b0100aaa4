import { KubernetesObject } from "../../workspace/definition/objects";
import { PodSecurityLevel, WorkspacePart } from "../../workspace/definition/part";
import { WorkspaceSettings, workspaceSettings } from "../../workspace/definition/settings";
import { workspaceObjects } from "../../workspace/definition/workspace-objects";
import { Account, findAccount } from "./account";

export interface WorkspaceFlags {
  readonly templates?: string[];
  readonly podSecurity?: PodSecurityLevel;
  readonly podSecurityWarn?: PodSecurityLevel;
  readonly podSecurityAudit?: PodSecurityLevel;
}

export interface Workspace {
  readonly settings: WorkspaceSettings;
  readonly objects: KubernetesObject[];
}

/** Adds what only a login knows to the shared definitions: the time, and the user's ids on this machine. */
export function describeWorkspace(username: string, hookEnv: string, flags: WorkspaceFlags): Workspace {
  const parts = (flags.templates ?? []).map((path) => WorkspacePart.templates(path));
  const levels = { enforce: flags.podSecurity, warn: flags.podSecurityWarn, audit: flags.podSecurityAudit };
  if (Object.values(levels).some(Boolean)) parts.push(WorkspacePart.podSecurity(levels));

  const settings = workspaceSettings(username, { hookEnv, parts });
  const now = String(Math.floor(Date.now() / 1000));
  let account: Account | undefined;
  const objects = workspaceObjects(settings, (name) => {
    if (name === "TIMESTAMP") return now;
    if (name !== "USER_UID" && name !== "USER_GID") return undefined;
    account ??= findAccount(username);
    if (!account) throw new Error(`a template uses ${name}, but this machine has no account "${username}".`);
    return String(name === "USER_UID" ? account.uid : account.gid);
  });
  return { settings, objects };
}
