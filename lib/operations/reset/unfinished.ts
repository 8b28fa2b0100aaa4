import type { HeldResets } from "../../rules/reset-request";
import { OperationError } from "../errors";
import { credentialsIn, touchesCredentials } from "../pipeline/credential-changes";
import type { Deployer, StackCheck } from "../pipeline/deployer";
import { titleOf } from "../pipeline/result";
import { lastingChanges } from "../pipeline/unrelated-changes";
import { type ChangedValues, readsOf } from "../project/remote-state";
import type { Stack } from "../project/stacks";
import type { ClusterSnapshot } from "./cluster";
import type { StackUsingCluster } from "./stacks-using-cluster";
import type { ResetTarget } from "./target";

/**
 * Which of `stacks` have not caught up with the cluster's last rotation. State shows an old CA or token. Only a plan shows
 * that a new one has not reached everything that takes it.
 */
export async function stacksBehind(
  deployer: Deployer,
  { kind, cluster, earlierStage }: ResetTarget,
  { admin }: ClusterSnapshot,
  stacks: ChangedValues,
  uses: StackUsingCluster[],
  heldIn: (stack: Stack) => HeldResets[],
): Promise<Stack[]> {
  const isUnfinished = earlierStage === "running" || earlierStage === "finished";
  if (isUnfinished || !admin) return [...stacks.keys()];

  const current = new Set(credentialsIn([admin.clusterCaCertificate, admin.caFingerprint]));
  const deliversCredential = ({ stack, plan }: StackCheck): boolean => {
    const isRead = (name: string): boolean =>
      [...stacks.keys()].some((reader) => readsOf(reader, stack, [name]).length > 0);
    const outputs = Object.entries(plan.output_changes ?? {}).filter(
      ([name, { after_unknown }]) => isRead(name) && !after_unknown,
    );
    const changes = lastingChanges(plan, stack).filter(({ type }) => type !== "ovhkube_connection");
    return [...changes.map(({ change }) => change), ...outputs.map(([, change]) => change)].some((change) =>
      touchesCredentials(change, current),
    );
  };

  const behind: Stack[] = [];
  const failures: { stack: Stack; cause: Error }[] = [];
  for (const use of uses.filter(({ stack }) => stacks.has(stack))) {
    const { stack } = use;
    try {
      if (use.error) throw use.error;
      const isBehind = use.isAffectedBy(kind) && use.isBehind(kind, admin);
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
