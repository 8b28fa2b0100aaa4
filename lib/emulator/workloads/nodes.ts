import { tolerate, type Api, type KubeObject } from "./api";
import { drain } from "./drain";

export interface Taint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

/** What the cloud knows of a node, as its Node object should show it. */
export interface Machine {
  readonly name: string;
  readonly providerId: string;
  /** False while it is being reinstalled. */
  readonly inService: boolean;
  readonly version: string;
  readonly address: string;
  readonly capacity: Record<string, string>;
  readonly allocatable: Record<string, string>;
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
  readonly taints: Taint[];
  readonly unschedulable: boolean;
}

interface NodeObject extends KubeObject {
  readonly spec: { readonly taints?: Taint[] };
}

const nodes = "/api/v1/nodes";
/** Holds the machine as last applied, so that only the cloud's changes are written, and those made with kubectl stay. */
const appliedKey = "emulator.kubecreds.invalid/machine";
/** The API server puts this on every new Node. */
const notReady: Taint = { key: "node.kubernetes.io/not-ready", effect: "NoSchedule" };

function appliedTo(node: NodeObject): Machine | undefined {
  const applied = node.metadata.annotations?.[appliedKey];
  return applied ? (JSON.parse(applied) as Machine) : undefined;
}

function statusOf({ name, inService, version, address, capacity, allocatable }: Machine): object {
  const now = new Date().toISOString();
  const ready = inService ? { status: "True", reason: "KubeletReady" } : { status: "False", reason: "Reinstalling" };
  return {
    capacity,
    allocatable,
    conditions: [{ type: "Ready", ...ready, lastHeartbeatTime: now, lastTransitionTime: now }],
    addresses: [
      { type: "InternalIP", address },
      { type: "Hostname", address: name },
    ],
    nodeInfo: { kubeletVersion: `v${version}`, operatingSystem: "linux", architecture: "amd64" },
  };
}

function replacing(before: Record<string, string> = {}, after: Record<string, string>): object {
  return { ...Object.fromEntries(Object.keys(before).map((key) => [key, null])), ...after };
}

async function update(api: Api, node: NodeObject, machine: Machine): Promise<void> {
  const before = appliedTo(node);
  const own = [notReady, ...(before?.taints ?? []), ...machine.taints];
  const others = (node.spec.taints ?? []).filter(
    (taint) => !own.some(({ key, effect }) => key === taint.key && effect === taint.effect),
  );
  const isCordoned = (state: Machine): boolean => state.unschedulable || !state.inService;
  await api.send("PATCH", `${nodes}/${machine.name}/status`, { status: statusOf(machine) });
  await api.send("PATCH", `${nodes}/${machine.name}`, {
    metadata: {
      labels: replacing(before?.labels, machine.labels),
      annotations: replacing(before?.annotations, { ...machine.annotations, [appliedKey]: JSON.stringify(machine) }),
    },
    spec: {
      taints: [...others, ...machine.taints, ...(machine.inService ? [] : [notReady])],
      unschedulable: before && isCordoned(before) === isCordoned(machine) ? undefined : isCordoned(machine),
    },
  });
  if (!machine.inService) await drain(api, machine.name);
}

/** Makes the Node objects show these machines, and drains those that leave. Nodes that others made are left alone. */
export async function syncNodes(api: Api, machines: Machine[], report: (error: Error) => void): Promise<void> {
  const existing = new Map((await api.list<NodeObject>(nodes)).map((node) => [node.metadata.name, node]));
  const apply = async (machine: Machine, found?: NodeObject): Promise<void> => {
    if (found?.metadata.annotations?.[appliedKey] === JSON.stringify(machine)) return;
    const { name, labels, providerId } = machine;
    const blank = { metadata: { name, labels }, spec: { providerID: providerId } };
    await update(api, found ?? (await api.send<NodeObject>("POST", nodes, blank)), machine);
  };
  for (const machine of machines) {
    // A label that Kubernetes refuses must not keep the other pools out.
    await apply(machine, existing.get(machine.name)).catch(report);
    existing.delete(machine.name);
  }

  const leaving = [...existing.values()].filter(appliedTo);
  for (const { metadata } of leaving) {
    await api.send("PATCH", `${nodes}/${metadata.name}`, { spec: { unschedulable: true } }).catch(tolerate(404));
  }
  for (const node of leaving) {
    await drain(api, node.metadata.name);
    await api.remove("nodes", node);
  }
}
