import { join } from "node:path";
import type { AuditReport } from "../../audit/report";
import { KubeApiError, KubeClient } from "../../kube/client";
import { type AdminKubeconfig, parseAdminKubeconfig } from "../../ovh/kubeconfig";
import { shellWord } from "../../rules/shell";
import type { Project } from "../project";
import { applyCommand, sourceArgumentsOf, type Stack } from "../project/stacks";
import { baselineFileOf, inProject } from "./baseline-file";
import { auditCluster, type ClusterAuditOptions } from "./cluster";
import { type Access, throughConnection, throughFile } from "./credentials";
import type { DeployedState } from "./declarations";
import { findTarget, spelledAlike, type Target } from "./target";

export interface ProjectAuditOptions extends ClusterAuditOptions {
  /** The cluster's name, id, stack or construct path. @default - the only one */
  readonly cluster?: string;
  /** @default - the cluster may be in any stack */
  readonly stack?: string;
  /** A file to sign in with. @default - OVH's admin kubeconfig, or else the connection's credentials */
  readonly kubeconfig?: string;
  /** @default - the file's current context */
  readonly context?: string;
}

/** Audits one of an open project's clusters. Each call reads state and fetches credentials again. */
export async function auditInProject(project: Project, options: ProjectAuditOptions = {}): Promise<AuditReport> {
  const { signal } = project;
  const target = await findTarget(project, options.cluster, options.stack);
  const { api, path } = target;
  const ovh = api && { api, admin: parseAdminKubeconfig(await api.fetchKubeconfig()) };
  const access = await signIn(project, target, ovh?.admin, options);
  const states = project.stacks.map((stack) => deployedState(project, stack, target));
  const [first] = project.stacks;
  const auditArguments = [...sourceArgumentsOf(first), path, ...(options.kubeconfig ? access.kubectlFlags : [])];
  // In each workspace of a root module, the same address stands for another cluster.
  const defaultBaseline = first.rootModule
    ? join(first.rootModule.folder, baselineFileOf(api?.kubeId ?? path))
    : baselineFileOf(path);
  const alone = project.stacks.length > 1 ? " --ignore-missing-stack-dependencies" : "";
  const deployCommand = (stack: string): string =>
    applyCommand(first) ?? `npx ${first.cdkProgram ?? "cdktf"} deploy ${shellWord(stack)}${alone}`;
  return auditCluster(
    { name: path, ...access, auditArguments, deployCommand, ovh, states, defaultBaseline, signal },
    options,
  );
}

function deployedState(project: Project, stack: Stack, target: Target): DeployedState {
  return {
    name: stack.name,
    instances: target.stateOf(stack).instances,
    terraform: project.terraform(stack),
    connections: stack.inventory.connections.map(({ path, alias, contents }) => ({
      alias,
      contents,
      isToThisCluster: target.connections.has(path),
    })),
  };
}

/** Signs in with the user's file, or else OVH's admin kubeconfig, or else the connection's credentials. */
async function signIn(
  project: Project,
  target: Target,
  admin: AdminKubeconfig | undefined,
  { kubeconfig, context, directory }: ProjectAuditOptions,
): Promise<Access> {
  const { signal } = project;
  if (kubeconfig) {
    const file = inProject(kubeconfig, directory);
    const access = throughFile(file, context, signal);
    const [given, host] = [access.client.server.host, admin?.host ?? target.host];
    if (!host || spelledAlike(given) === spelledAlike(host)) return access;
    throw new Error(
      `${file} leads to ${given}, but ${target.path} is at ${host}. Choose another --context, or another file.`,
    );
  }
  if (admin) return { client: new KubeClient(admin, admin, { keepAlive: true, signal }), kubectlFlags: [] };
  return connectionAccess(project, target);
}

async function connectionAccess(project: Project, { connections, path }: Target): Promise<Access> {
  try {
    const access = await throughConnection(project, [...connections.values()][0]);
    await access.client.get("/apis");
    return access;
  } catch (cause) {
    project.signal.throwIfAborted();
    // A token in state is often as old as the last deploy.
    const why = cause instanceof KubeApiError && cause.status === 401 ? "may have expired" : "do not work here";
    const hint = `The credentials of ${path} ${why}. Give others: kubecreds audit ${path} --kubeconfig FILE`;
    throw new Error(`${(cause as Error).message}\n${hint}`, { cause });
  }
}
