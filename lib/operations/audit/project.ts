import { join } from "node:path";
import type { AuditReport } from "../../audit/report";
import { KubeApiError, KubeClient } from "../../kube/client";
import { parseAdminKubeconfig } from "../../ovh/kubeconfig";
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
  const access = options.kubeconfig
    ? givenAccess(
        project,
        ovh?.admin.host ?? target.host,
        path,
        inProject(options.kubeconfig, options.directory),
        options.context,
      )
    : ovh
      ? { client: new KubeClient(ovh.admin, ovh.admin, { keepAlive: true, signal }), kubectlFlags: [] }
      : await connectionAccess(project, target);
  const states = project.stacks.map((stack) => deployedState(project, stack, target));
  const [first] = project.stacks;
  const auditArguments = [...sourceArgumentsOf(first), path, ...(options.kubeconfig ? access.kubectlFlags : [])];
  const defaultBaseline = join(first.rootModule?.folder ?? "", baselineFileOf(path));
  const deployCommand = (stack: string): string =>
    applyCommand(first) ?? `npx ${first.cdkProgram ?? "cdktf"} deploy ${shellWord(stack)}`;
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

function givenAccess(project: Project, host: string | undefined, path: string, file: string, context?: string): Access {
  const access = throughFile(file, context, project.signal);
  const given = access.client.server.host;
  if (!host || spelledAlike(given) === spelledAlike(host)) return access;
  throw new Error(`${file} leads to ${given}, but ${path} is at ${host}. Choose another --context, or another file.`);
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
