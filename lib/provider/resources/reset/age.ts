import { Refusal } from "../../../plugin/diagnostics";
import { Fields } from "../../../plugin/values";
import { durationMs } from "../../../rules/duration";
import { LiveCluster } from "../../../ovh/live-cluster";
import { Facts } from "./decision";
import { nextOpening, Window } from "./window";

// Every time here is by OVH's clock, which also dates the CA. A runner's own may be far off.

export interface Schedule {
  readonly rotate_after: string;
  readonly window: Window | null;
  readonly declared_at: string | null;
}

export interface Age {
  readonly age: Facts["age"];
  readonly opensAt?: string;
}

/** Apply plans again and must get the same answer, so the plan goes by the time of the refresh. */
export async function noteRefresh(cluster: LiveCluster, notes: Fields): Promise<void> {
  const now = await cluster.api.now();
  notes.refreshedAt = now;
  // Release 0.1.0 went by the runner's clock.
  if (Number(notes.rotatedAt) > now) delete notes.rotatedTo;
}

export async function noteRotation(cluster: LiveCluster, notes: Fields): Promise<void> {
  notes.rotatedTo = (await cluster.kubeconfig.get()).caFingerprint;
  notes.rotatedAt = await cluster.api.now();
}

export async function judgeAge(cluster: LiveCluster, schedule: Schedule, notes: Fields): Promise<Age> {
  const birth = await caBirth(cluster, notes);
  if (birth === undefined) return { age: "young" };
  const now = Math.min(Number(notes.refreshedAt ?? Date.parse(schedule.declared_at ?? "")), await cluster.api.now());
  if (!(now - birth > durationMs(schedule.rotate_after))) return { age: "young" };
  const opensAt = schedule.window ? nextOpening(schedule.window, now) : undefined;
  return opensAt ? { age: "outside-window", opensAt } : { age: "due" };
}

/** A saved plan may be applied at any time. */
export async function demandOpenWindow(cluster: LiveCluster, window: Window | null): Promise<void> {
  const opensAt = window && nextOpening(window, await cluster.api.now());
  if (opensAt) throw new Refusal("Its window has closed since the plan was made", `It opens next on ${opensAt}.`);
}

/** A CA's validity may be backdated, but it is no older than its cluster, or than the reset of ours that made it. */
async function caBirth(cluster: LiveCluster, notes: Fields): Promise<number | undefined> {
  const summary = await cluster.summary.get();
  if (summary?.status !== "READY" || cluster.memory.created) return undefined;
  const { caIssuedAt, caFingerprint } = await cluster.kubeconfig.get();
  const rotatedAt = notes.rotatedTo === caFingerprint ? Number(notes.rotatedAt) : 0;
  return Math.max(caIssuedAt.getTime(), Date.parse(summary.createdAt), rotatedAt);
}
