import type { AccessEntry } from "../../core/inventory-format";
import { Kubeconfig, type KubeContext, textOf } from "../../kube/kubeconfig";
import { deployCommand, type Stack } from "../../operations/project/stacks";
import { probe } from "../../kube/probe";
import { Deadline } from "../../ovh/wait";
import { type Project, type ProjectOptions, withProject } from "../../operations/project";
import {
  accessOf,
  clusterNames,
  clustersOf,
  connectionsOf,
  type Listed,
  type ListedConnection,
} from "../../operations/project/catalogue";
import { choose, matching } from "../../operations/project/choose";
import { openCluster } from "../../operations/project/ovh";
import type { Terraform } from "../../operations/project/terraform";
import { inTerminal } from "../project";
import { busyNotice, busyStatus } from "./admin";

export interface AccessChoice extends ProjectOptions {
  readonly access: string;
  /** Tells apart accesses that have one name. */
  readonly cluster?: string;
  readonly verbose?: boolean;
}

export interface ScopedKubeconfig {
  /** The construct's path. */
  readonly path: string;
  readonly stackDirectory: string;
  readonly context: KubeContext;
  /** What may soon stand in the way of using it. */
  readonly warning?: string;
}

/** A `ClusterAccess` kubeconfig from state, with a context name that also says which cluster it is for. */
export function readAccessKubeconfig(choice: AccessChoice, waitMs: number): Promise<ScopedKubeconfig> {
  return inTerminal(choice, (terminal) =>
    withProject({ ...choice, ...terminal }, (project) =>
      readFrom(project, chooseAccess(project.stacks, choice), waitMs),
    ),
  );
}

async function readFrom(project: Project, access: Listed<AccessEntry>, waitMs: number): Promise<ScopedKubeconfig> {
  const { path, stack } = access;
  const terraform = project.terraform(stack);
  await waitForDeploy(terraform, new Deadline(waitMs, project.signal));
  const state = await terraform.state();
  const account = stack.inventory.accounts.find((entry) => entry.path === access.account);
  if (account ? !state.tokenOf(account) : !access.resources.some((address) => state.find(address))) {
    throw new Error(`${path} is not deployed. Run ${deployCommand(stack)} first.`);
  }
  const kubeconfig = Kubeconfig.parse(await terraform.evaluate(access.kubeconfig), `the kubeconfig of ${path}`);
  const context = kubeconfig.context();
  const server = kubeconfig.server(context);
  const token = textOf(context.user.token) || undefined;

  const busy = async (): Promise<string | undefined> => {
    const { address = "" } = connectionOf(project.stacks, access) ?? {};
    const attributes = state.find(address)?.attributes;
    if (!attributes) return undefined;
    const cluster = await openCluster(terraform, address, attributes);
    const status = await busyStatus(cluster);
    return status && `${busyNotice(cluster, status)} If so, fetch this kubeconfig again after that deploy.`;
  };
  // Someone who can read state need not have OVH credentials.
  const [notice, { answer }] = await Promise.all([busy().catch(() => undefined), probe(server, { token })]);
  const deploy = `Run ${deployCommand(stack)}, and then fetch it again.`;
  if (answer === "refused" && token)
    throw new Error(`The API server refuses the token of ${path} that is in state. ${deploy}`);
  if (answer === "untrusted")
    throw new Error(`The API server does not have the CA that is in state, as after a rotation. ${deploy}`);
  const silence = "The API server does not answer. If a rotation is under way, this kubeconfig will not outlast it.";
  return {
    path,
    stackDirectory: stack.directory,
    context: { ...context, name: contextName(project.stacks, access, context.name, server.host) },
    warning: notice ?? (answer === "silent" ? silence : undefined),
  };
}

/** A deploy holds the state's lock, and one that rotates replaces the token last of all. */
async function waitForDeploy(terraform: Terraform, deadline: Deadline): Promise<void> {
  const locked = `the state of stack ${terraform.stack.name} is locked, as it is while a deploy rotates`;
  let announced = false;
  await deadline.poll("the kubeconfig", async (saw) => {
    // Someone who may only read the state cannot try its lock.
    if (!(await terraform.isLocked().catch(() => false))) return true;
    saw(locked);
    if (!announced && !deadline.expired) console.error(`Waiting, because ${locked}.`);
    announced = true;
    return undefined;
  });
}

export function chooseAccess(stacks: Stack[], { access, cluster, stack }: AccessChoice): Listed<AccessEntry> {
  const connections = connectionsOf(stacks);
  const allowed = cluster === undefined ? connections : matching(connections, { noun: "cluster", wanted: cluster });
  const candidates = accessOf(stacks).flatMap((entry) => {
    const connection = allowed.find(({ path }) => path === entry.connection);
    return connection ? [{ ...entry, detail: clusterNames(connection.cluster)[0] }] : [];
  });
  const noun = cluster === undefined ? "ClusterAccess" : `ClusterAccess to ${cluster}`;
  return choose(candidates, { noun, plural: "ClusterAccess constructs", wanted: access, stack });
}

function connectionOf(stacks: Stack[], access: AccessEntry): ListedConnection | undefined {
  return connectionsOf(stacks).find(({ path }) => path === access.connection);
}

/** `ci@prod`. The server's address stands in for a cluster with no name of its own. */
export function contextName(stacks: Stack[], access: AccessEntry, name: string, host: string): string {
  if (name.includes("@")) return name;
  const cluster = connectionOf(stacks, access)?.cluster?.name;
  const isUnique = cluster && clustersOf(stacks).filter((other) => other.name === cluster).length === 1;
  return `${name}@${isUnique ? cluster : new URL(host).host}`;
}
