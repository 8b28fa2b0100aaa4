import type { ClusterApi } from "../../ovh/cluster";
import type { Project } from "../project";
import { clustersOf, connectionsOf, type ListedConnection } from "../project/catalogue";
import { type Candidate, choose, matching } from "../project/choose";
import { openCluster } from "../project/ovh";
import { deployCommand, type Stack } from "../project/stacks";
import type { State } from "../project/state";

/** The cluster to audit, as the project knows it. */
export interface Target {
  /** The construct path of the cluster or, if it is not OVH's, of its first connection. */
  readonly path: string;
  readonly host?: string;
  /** Every connection to it, by path. */
  readonly connections: Map<string, ListedConnection>;
  /** Absent unless the cluster is OVH's. */
  readonly api?: ClusterApi;
  stateOf(stack: Stack): State;
}

/** A construct that stands for a cluster, with where its state says that the cluster is. */
interface ClusterConstruct extends Candidate {
  readonly host?: string;
  readonly kubeId?: string;
  /** The `ovhkube_*` resource that names the cluster. */
  readonly address?: string;
  readonly connection?: ListedConnection;
}

export async function findTarget(project: Project, wanted: string | undefined, stackName?: string): Promise<Target> {
  return (await findTargets(project, wanted === undefined ? [] : [wanted], stackName))[0];
}

/** Each cluster once, in the order wanted. With no name, the project's only one. `all` takes those that are deployed. */
export async function findTargets(project: Project, wanted: string[] | "all", stackName?: string): Promise<Target[]> {
  const states = new Map<Stack, State>();
  for (const stack of project.stacks) states.set(stack, await project.terraform(stack).state());
  const stateOf = (stack: Stack): State => states.get(stack) as State;

  const constructs = await clusterConstructsOf(project, stateOf);
  const distinct = (some: ClusterConstruct[]): ClusterConstruct[] =>
    some.filter((construct) => some.find((other) => isSame(construct, other)) === construct);
  const named = (name?: string): ClusterConstruct[] =>
    distinct(matching(constructs, { noun: "cluster", wanted: name, stack: stackName }));
  const one = (name?: string): ClusterConstruct => choose(named(name), { noun: "cluster" });
  const deployed = wanted === "all" ? named().filter(({ kubeId, host }) => kubeId ?? host) : wanted.map(one);
  const chosen = deployed.length > 0 ? distinct([...new Set(deployed)]) : [one()];
  return Promise.all(chosen.map((construct) => targetAt(project, construct, constructs, stateOf)));
}

async function targetAt(
  project: Project,
  chosen: ClusterConstruct,
  constructs: ClusterConstruct[],
  stateOf: (stack: Stack) => State,
): Promise<Target> {
  const isOvh = !chosen.connection || chosen.connection.cluster;
  if (isOvh && !chosen.kubeId) {
    throw new Error(
      `${chosen.path} is not deployed, so there is nothing to audit. Run ${deployCommand(chosen.stack)} first.`,
    );
  }

  const same = constructs.filter((construct) => isSame(construct, chosen));
  const ovh = same.find(({ kubeId }) => kubeId);
  const attributes = ovh?.address && stateOf(ovh.stack).find(ovh.address)?.attributes;
  return {
    path: same[0].connection?.cluster?.path ?? same[0].path,
    host: same.find(({ host }) => host)?.host,
    connections: new Map(same.flatMap(({ connection }) => (connection ? [[connection.path, connection]] : []))),
    api: attributes ? await openCluster(project.terraform(ovh.stack), ovh.address as string, attributes) : undefined,
    stateOf,
  };
}

function isSame(a: ClusterConstruct, b: ClusterConstruct): boolean {
  if (a.kubeId && b.kubeId) return a.kubeId === b.kubeId;
  const clusterOf = ({ connection, path }: ClusterConstruct): string => connection?.cluster?.path ?? path;
  return clusterOf(a) === clusterOf(b) || (a.host !== undefined && a.host === b.host);
}

export function spelledAlike(host: unknown): string | undefined {
  if (typeof host !== "string" || host === "") return undefined;
  const url = host.includes("://") ? host : `https://${host}`;
  return URL.canParse(url) ? new URL(url).href.replace(/\/$/, "") : host;
}

async function clusterConstructsOf(project: Project, stateOf: (stack: Stack) => State): Promise<ClusterConstruct[]> {
  const constructs: ClusterConstruct[] = [];
  for (const cluster of clustersOf(project.stacks)) {
    const { stack, address, kubeId } = cluster;
    const state = stateOf(stack);
    // A cluster that is only looked up is reached through whichever resource names it.
    const namesIt = ({ type, attributes }: State["instances"][number]): boolean =>
      type.startsWith("ovhkube_") && kubeId !== undefined && attributes.kube_id === kubeId;
    const resource = address ? state.find(address) : state.instances.find(namesIt);
    if (!resource && !address && cluster.connections.length > 0) continue;
    const id = (address ? resource?.attributes.id : resource?.attributes.kube_id) as string | undefined;
    const names = [...cluster.names, ...(id ? [id] : [])];
    constructs.push({
      ...cluster,
      names,
      kubeId: id,
      address: resource?.address,
      host: spelledAlike(resource?.attributes.url),
    });
  }
  for (const connection of connectionsOf(project.stacks)) {
    const { stack, address, cluster } = connection;
    const stored = address ? stateOf(stack).find(address)?.attributes : undefined;
    // A host that another stack will give, or that is ephemeral, is not known here.
    const host = cluster
      ? stored?.host
      : await project
          .terraform(stack)
          .evaluate(connection.host)
          .catch(() => undefined);
    constructs.push({
      ...connection,
      connection,
      kubeId: stored?.kube_id as string | undefined,
      host: spelledAlike(host),
    });
  }
  return constructs;
}
