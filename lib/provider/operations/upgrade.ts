import { Cluster } from "../../ovh/model";
import { Deadline } from "../../ovh/wait";
import { describeCluster, failedStatusError, isIdle, LiveCluster } from "../../ovh/live-cluster";
import { sendOnce, whenFree } from "../../ovh/operations/sending";

/** `1.34.1-2` gives `1.34`. */
export function minorOf(version: string): string {
  return version.split(/[.-]/, 2).join(".");
}

export function compareVersions(left: string, right: string): number {
  const [[leftMajor, leftMinor], [rightMajor, rightMinor]] = [left, right].map((version) =>
    minorOf(version).split(".").map(Number),
  );
  return leftMajor - rightMajor || leftMinor - rightMinor;
}

/** One call to OVH's upgrade route. */
interface UpgradeStep {
  /** Completes "for the cluster to". */
  readonly goal: string;
  send(): Promise<void>;
  isDone(cluster: Cluster): boolean;
}

/** OVH moves one minor at a time. */
export function upgrade(cluster: LiveCluster, target: string, deadline: Deadline): Promise<void> {
  return cluster.lock.runExclusive(async () => {
    let current = await cluster.ready(deadline);
    while (compareVersions(current.version, target) < 0) {
      const from = current.version;
      current = await carryOut(cluster, current, deadline, {
        goal: `move on from ${minorOf(from)}`,
        send: () => cluster.api.upgradeToNextMinor(),
        isDone: ({ version }) => compareVersions(version, from) > 0,
      });
    }
  });
}

/** Sends nothing if the control plane and every node run the latest patch already. */
export function upgradeToLatestPatch(cluster: LiveCluster, deadline: Deadline): Promise<void> {
  const isDone = (now: Cluster): boolean => now.isUpToDate && now.controlPlaneIsUpToDate;
  return cluster.lock.runExclusive(async () => {
    const current = await cluster.ready(deadline);
    if (isDone(current)) return;
    const send = (): Promise<void> => cluster.api.upgradeToLatestPatch();
    await carryOut(cluster, current, deadline, { goal: "reach the latest patch", send, isDone });
  });
}

/** OVH refuses every upgrade under NEVER_UPDATE, and advises MINIMAL_DOWNTIME for the occasion. */
async function carryOut(cluster: LiveCluster, from: Cluster, deadline: Deadline, step: UpgradeStep): Promise<Cluster> {
  cluster.memory.restarted = true;
  const isForbidden = from.updatePolicy === "NEVER_UPDATE";
  if (isForbidden) await whenFree(deadline, cluster, () => cluster.api.setUpdatePolicy("MINIMAL_DOWNTIME"));
  try {
    await start(cluster, from, deadline, step);
  } finally {
    if (isForbidden) await whenFree(deadline, cluster, () => cluster.api.setUpdatePolicy(from.updatePolicy));
  }
  return completion(cluster, from, deadline, step);
}

function start(cluster: LiveCluster, from: Cluster, deadline: Deadline, step: UpgradeStep): Promise<unknown> {
  return sendOnce<unknown>(deadline, cluster, {
    description: `the upgrade from ${minorOf(from.version)}`,
    send: step.send,
    async findEffect() {
      const now = await cluster.api.get();
      return now.status !== "READY" || step.isDone(now) ? now : undefined;
    },
  });
}

function completion(cluster: LiveCluster, from: Cluster, deadline: Deadline, step: UpgradeStep): Promise<Cluster> {
  return deadline.poll(`cluster ${from.id} to ${step.goal}`, async (saw) => {
    const now = await cluster.current();
    saw(describeCluster(now));
    if (!now || !isIdle(now.status)) return undefined;
    if (now.status !== "READY") throw failedStatusError(`Cluster ${now.id}`, now.status);
    return step.isDone(now) ? now : undefined;
  });
}
