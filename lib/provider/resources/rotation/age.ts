import { ResourceCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { ConfigOf } from "../../../plugin/schema";
import { Fields } from "../../../plugin/values";
import { durationMs } from "../../../rules/duration";
import { REQUEST_VARIABLE } from "../../../rules/reset-request";
import { caAgeMs } from "../../../rules/schedule";
import { LiveCluster } from "../../../ovh/live-cluster";
import { Session } from "../../session";
import { RotationFacts } from "./decision";
import { Attributes } from "./state";
import { nextOpening, Window } from "./window";

// Every time here is by OVH's clock, which also dates the CA. A runner's own may be far off.

export interface Age {
  readonly age?: RotationFacts["age"];
  readonly opensAt?: string;
}

/** Apply plans again and must get the same answer, so the plan goes by the time of the refresh. */
export async function noteRefresh(cluster: LiveCluster, notes: Fields): Promise<void> {
  const now = await cluster.api.now();
  notes.refreshedAt = now;
  // Release 0.1.0 went by the runner's clock.
  if (Number(notes.rotatedAt) > now) delete notes.rotatedTo;
}

/** Notes which CA a rotation of ours made, and when. */
export async function noteRotation(cluster: LiveCluster, notes: Fields): Promise<void> {
  notes.rotatedTo = (await cluster.kubeconfig.get()).caFingerprint;
  notes.rotatedAt = await cluster.api.now();
}

/** What `rotate_after` makes of the CA's age. `config` holds the attributes that are known. */
export async function judgeAge(
  config: Partial<ConfigOf<Attributes>>,
  { session, notes }: ResourceCall<Session>,
): Promise<Age> {
  const { service_name, kube_id, rotate_after, window, declared_at } = config;
  // A command fires only the reset that it was asked for. One that is due stays due for the next deploy.
  if (rotate_after === null || process.env[REQUEST_VARIABLE]) return {};
  const isScheduleKnown = rotate_after !== undefined && window !== undefined && declared_at !== undefined;
  if (!isScheduleKnown || service_name === undefined || !kube_id) return { age: "unknown" };

  const cluster = session.cluster({ service_name, kube_id });
  const summary = await cluster.summary.get();
  if (summary?.status !== "READY" || cluster.memory.created) return { age: "young" };
  const kubeconfig = await cluster.kubeconfig.get();
  const now = Math.min(Number(notes.refreshedAt ?? Date.parse(declared_at ?? "")), await cluster.api.now());
  const limitMs = durationMs(rotate_after);
  const isTooOldAt = (time: number): boolean => caAgeMs(kubeconfig, summary, time) > limitMs;
  if (!isTooOldAt(now)) return { age: "young" };

  // If OVH dates a new CA so far back that it is too old at once, every deploy would rotate. Wait a full period.
  const rotatedAt = Number(notes.rotatedAt);
  const wasIssuedTooOld = notes.rotatedTo === kubeconfig.caFingerprint && isTooOldAt(rotatedAt);
  if (wasIssuedTooOld && now - rotatedAt <= limitMs) return { age: "young" };

  const opensAt = window ? nextOpening(window, now) : undefined;
  return opensAt ? { age: "outside-window", opensAt } : { age: "due" };
}

/** A saved plan may be applied at any time. */
export async function demandOpenWindow(cluster: LiveCluster, window: Window | null): Promise<void> {
  const opensAt = window && nextOpening(window, await cluster.api.now());
  if (opensAt) throw new Refusal("Its window has closed since the plan was made", `It opens next on ${opensAt}.`);
}
