import { Cluster } from "../../ovh/model";
import { Deadline } from "../../ovh/wait";
import { describeCluster, failedStatusError, isIdle, LiveCluster } from "../live-cluster";
import { sendOnce, whenFree } from "./sending";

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

/** OVH moves one minor at a time. */
export function upgrade(cluster: LiveCluster, target: string, deadline: Deadline): Promise<void> {
  return cluster.lock.runExclusive(async () => {
    let current = await cluster.ready(deadline);
    while (compareVersions(current.version, target) < 0) {
      cluster.memory.restarted = true;
      await startUnderAnyPolicy(cluster, current, deadline);
      current = await nextMinor(cluster, current, deadline);
    }
  });
}

/** OVH refuses every upgrade under NEVER_UPDATE, and advises MINIMAL_DOWNTIME for the occasion. */
async function startUnderAnyPolicy(cluster: LiveCluster, from: Cluster, deadline: Deadline): Promise<void> {
  const isForbidden = from.updatePolicy === "NEVER_UPDATE";
  if (isForbidden) await whenFree(deadline, cluster, () => cluster.api.setUpdatePolicy("MINIMAL_DOWNTIME"));
  try {
    await start(cluster, from, deadline);
  } finally {
    if (isForbidden) await whenFree(deadline, cluster, () => cluster.api.setUpdatePolicy(from.updatePolicy));
  }
}

function start(cluster: LiveCluster, from: Cluster, deadline: Deadline): Promise<unknown> {
  return sendOnce<unknown>(deadline, cluster, {
    description: `the upgrade from ${minorOf(from.version)}`,
    send: () => cluster.api.upgradeToNextMinor(),
    async findEffect() {
      const now = await cluster.api.get();
      return now.status !== "READY" || compareVersions(now.version, from.version) > 0 ? now : undefined;
    },
  });
}

function nextMinor(cluster: LiveCluster, from: Cluster, deadline: Deadline): Promise<Cluster> {
  return deadline.poll(`cluster ${from.id} to move on from ${minorOf(from.version)}`, async (saw) => {
    const now = await cluster.current();
    saw(describeCluster(now));
    if (!now || !isIdle(now.status)) return undefined;
    if (now.status !== "READY") throw failedStatusError(`Cluster ${now.id}`, now.status);
    return compareVersions(now.version, from.version) > 0 ? now : undefined;
  });
}
