import type { HeldResets } from "../../rules/reset-request";
import { OperationError } from "../errors";
import { credentialsIn, touchesCredentials } from "../pipeline/credential-changes";
import type { Deployer, StackCheck } from "../pipeline/deployer";
import { titleOf } from "../pipeline/result";
import { lastingChanges } from "../pipeline/unrelated-changes";
import { blockOf, type ResourceChange } from "../project/plan";
import { dependentsOf } from "../project/references";
import { type ChangedValues, readsOf } from "../project/remote-state";
import type { Stack } from "../project/stacks";
import type { ClusterSnapshot } from "./cluster";
import type { StackUsingCluster } from "./stacks-using-cluster";
import { type ResetTarget, wasSent } from "./target";

/**
 * Which of `stacks` have not caught up with the cluster's last rotation. State shows an old CA or token. Only a plan shows
 * that a new one has not reached everything that takes it.
 */
export async function stacksBehind(
  deployer: Deployer,
  { kind, cluster, earlierStage }: ResetTarget,
  { admin }: ClusterSnapshot,
  stacks: ChangedValues,
  usages: StackUsingCluster[],
  heldIn: (stack: Stack) => HeldResets[],
): Promise<Stack[]> {
  if (wasSent(earlierStage) || !admin) return [...stacks.keys()];

  const current = new Set(credentialsIn([admin.clusterCaCertificate, admin.caFingerprint]));
  const deliversCredential = ({ stack, plan }: StackCheck): boolean => {
    const isRead = (name: string): boolean =>
      [...stacks.keys()].some((reader) => readsOf(reader, stack, [name]).length > 0);
    const outputs = Object.entries(plan.output_changes ?? {}).filter(
      ([name, { after_unknown }]) => isRead(name) && !after_unknown,
    );
    const changes = lastingChanges(plan, stack).filter(
      ({ type }) => !type.startsWith("ovhkube_") || type === "ovhkube_manifests",
    );
    // A token that is compressed or hashed cannot be seen in the plan, so any change of what takes it counts.
    const consumers = dependentsOf(stack, stacks.get(stack) ?? []);
    const mayHideToken = (entry: ResourceChange): boolean =>
      consumers.has(blockOf(entry)) && entry.change.before !== null && credentialsIn(entry.change.before).length === 0;
    if (changes.some(mayHideToken)) return true;
    return [...changes.map(({ change }) => change), ...outputs.map(([, change]) => change)].some((change) =>
      touchesCredentials(change, current),
    );
  };

  const behind: Stack[] = [];
  const failures: { stack: Stack; cause: Error }[] = [];
  for (const usage of usages.filter(({ stack }) => stacks.has(stack))) {
    const { stack } = usage;
    try {
      if (usage.error) throw usage.error;
      const isBehind = usage.isAffectedBy(kind) && usage.isBehind(kind, admin);
      if (isBehind || deliversCredential(await deployer.check(stack, { held: heldIn(stack) }))) behind.push(stack);
    } catch (cause) {
      deployer.project.signal.throwIfAborted();
      failures.push({ stack, cause: cause as Error });
    }
  }
  const [failure] = failures;
  if (failure && behind.length === 0) {
    const question = `Cannot tell whether stack ${failure.stack.name} has caught up with the last rotation of ${titleOf(cluster)}.`;
    throw new OperationError("cannot-tell", `${question} ${failure.cause.message}`, { cause: failure.cause });
  }
  return [...behind, ...failures.map(({ stack }) => stack)];
}
