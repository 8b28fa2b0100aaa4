import type { ClusterEntry } from "../../core/inventory-format";
import { shellWord } from "../../rules/shell";
import { NOTHING_CHANGED, OperationError } from "../errors";
import type { Deployer } from "../pipeline/deployer";
import type { PendingStack } from "../pipeline/result";
import { clustersOf, type Listed } from "../project/catalogue";
import { choose } from "../project/choose";
import { clusterWith, ovhConfigurationOf } from "../project/ovh";
import { applyCommand, type Stack } from "../project/stacks";
import type { Instance, State } from "../project/state";
import { chooseResets, type Reset } from "../reset/choose";
import { ResourceTarget } from "../reset/resource-target";
import { type ResetTarget, ROTATION } from "../reset/target";
import { type DirectSettings, DirectTarget } from "./direct-target";
import { OFFICIAL_CLUSTER } from "./inventory";

const NO_RESET_RESOURCE =
  "The root module has no reset resource, so it was not applied, and what it took from the cluster is out of date.";

/** The clusters of a root module that `wanted` names. */
export function chooseClusters(stack: Stack, wanted: string[], all = false): Listed<ClusterEntry>[] {
  if (all && wanted.length > 0) throw new Error("Give either names or --all.");
  const clusters = clustersOf([stack]);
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
  const pending = [{ stack: stack.name, reason: NO_RESET_RESOURCE, command: applyCommand(stack) }];
  return Object.assign(new DirectTarget(cluster.path, reachable, pending, settings), { manualSteps });
}

/** What a lockout does to the clusters of a root module. */
interface RootLockout {
  readonly kubeIds: string[];
  /** Whether a rotation is sent without a reset resource. */
  readonly callsOvh: boolean;
  readonly hasTokens: boolean;
  /** The addresses of the tokens that only `-replace` issues again. */
  readonly tokenRequests: string[];
}

/** The apply that a lockout leaves to the user, if the stack is a root module that it cannot safely apply. */
export function applyAfterLockout(stack: Stack, lockout: RootLockout): PendingStack[] {
  if (!stack.rootModule) return [];
  const others = stack.inventory.clusters.filter(({ kubeId = "" }) => !lockout.kubeIds.includes(kubeId));
  // State does not say to which cluster a resource writes.
  const mayWriteElsewhere = lockout.hasTokens && others.length > 0;
  if (!mayWriteElsewhere && !lockout.callsOvh) return [];
  const reason = mayWriteElsewhere
    ? `The root module was not applied, because that may write a new token to ${others.map(({ path }) => path).join(" or ")}. ` +
      "If it does, lock that cluster out before you apply."
    : NO_RESET_RESOURCE;
  const audit = lockout.hasTokens ? " Until you apply, the audit reports each new token as a difference." : "";
  const flags = lockout.tokenRequests.map((address) => shellWord(`-replace=${address}`));
  return [{ stack: stack.name, reason: reason + audit, command: [applyCommand(stack), ...flags].join(" ") }];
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
