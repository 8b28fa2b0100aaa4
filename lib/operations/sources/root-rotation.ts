import type { ClusterEntry } from "../../core/inventory-format";
import { shellWord } from "../../rules/shell";
import { NOTHING_CHANGED, OperationError } from "../errors";
import type { Deployer } from "../pipeline/deployer";
import { clustersOf, type Listed } from "../project/catalogue";
import { choose } from "../project/choose";
import { clusterWith, ovhConfigurationOf } from "../project/ovh";
import { applyCommand, type Stack } from "../project/stacks";
import type { Instance, State } from "../project/state";
import { chooseResets, type Reset } from "../reset/choose";
import { ROTATION } from "../reset/kinds";
import { ResourceTarget } from "../reset/resource-target";
import type { ResetTarget } from "../reset/target";
import { type DirectSettings, DirectTarget } from "./direct-target";
import { OFFICIAL_CLUSTER } from "./inventory";

/** The clusters of a root module that `wanted` names. Each also goes by its reset's address, and by that one's module. */
export function chooseClusters(stack: Stack, wanted: string[], all = false): Listed<ClusterEntry>[] {
  if (all && wanted.length > 0) throw new Error("Give either names or --all.");
  const clusters = clustersOf([stack]).map((cluster) => {
    const resets = stack.inventory.resets.filter((reset) => reset.cluster === cluster.path);
    const names = resets.flatMap(({ address }) => [address, address.replace(/\.ovhkube_kubeconfig_reset\.this$/, "")]);
    return { ...cluster, names: [...cluster.names, ...names] };
  });
  if (all) return clusters;
  const names = wanted.length > 0 ? wanted : [undefined];
  return [...new Set(names.map((name) => choose(clusters, { noun: "cluster", wanted: name })))];
}

/** Through the root module's reset resource for this cluster or, if it has none, by calling OVH. */
export async function openRootRotation(
  deployer: Deployer,
  stack: Stack,
  kubeId: string,
  settings: DirectSettings,
): Promise<ResetTarget> {
  const state = await deployer.state(stack);
  const cluster = stack.inventory.clusters.find((each) => each.kubeId === kubeId) as ClusterEntry;
  const manualSteps = stepsForOfficialCluster(stack, state, kubeId);
  const resets = stack.inventory.resets.length > 0 ? chooseResets(ROTATION, [stack], [], { all: true }) : [];
  const reset = resets.find((each) => each.cluster?.path === cluster.path);
  if (reset) {
    refuseSharedKey(reset, resets);
    return Object.assign(await ResourceTarget.open(deployer, reset), { manualSteps });
  }

  const { address, attributes } = state.find(cluster.path) as Instance;
  const configuration = await ovhConfigurationOf(deployer.project.terraform(stack), address);
  const reachable = { id: kubeId, name: cluster.name, configuration, api: clusterWith(configuration, attributes) };
  const reason = "It has no reset resource, so it was not applied, and what it took from the cluster is out of date.";
  const pending = [{ stack: stack.name, reason, command: applyCommand(stack) }];
  return Object.assign(new DirectTarget(cluster.path, reachable, pending, settings), { manualSteps });
}

/** A request names a reset by its key, so it would fire both. */
function refuseSharedKey(reset: Reset, all: Reset[]): void {
  const twin = all.find((other) => other !== reset && other.guardKey === reset.guardKey);
  if (!twin || reset.guardKey === undefined) return;
  throw new OperationError(
    "other-reset",
    `${reset.address} and ${twin.address} have the same guard_key, so one request would fire both. Give each module ` +
      `its own \`address\`, or each reset its own \`guard_key\`, and apply. ${NOTHING_CHANGED}`,
  );
}

/** OVH's provider fetches a kubeconfig only for a resource that has none in state, so no refresh replaces a dead one. */
function stepsForOfficialCluster({ rootModule }: Stack, state: State, kubeId: string): string[] {
  const holdsKubeconfig = ({ mode, type, attributes }: Instance): boolean =>
    mode === "managed" && type === OFFICIAL_CLUSTER && attributes.id === kubeId && Boolean(attributes.kubeconfig);
  return state.instances
    .filter(holdsKubeconfig)
    .flatMap(({ address, attributes }) => [
      `${address} keeps the dead kubeconfig in state. If anything reads it, import the cluster again before you apply:`,
      `  ${rootModule?.command} state rm ${shellWord(address)}`,
      `  ${rootModule?.command} import ${shellWord(address)} ${shellWord(`${attributes.service_name}/${kubeId}`)}`,
      "Never apply between the two, since that would create another cluster.",
    ]);
}
