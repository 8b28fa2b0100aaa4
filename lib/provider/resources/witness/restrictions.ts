import { bool, computed, list, nullable, StateOf, string } from "../../../plugin/schema";
import { isIdle, LiveCluster } from "../../../ovh/live-cluster";
import { unlessForbidden } from "../../../ovh/operations/access";

/** The last known IP restrictions, and enough about the cluster then to tell their loss from their removal. */
export const restrictionRecords = {
  ip_restrictions: computed(list(string), "The cluster's last known IP restrictions."),
  ca_fingerprint: computed(nullable(string), "The CA when they were last seen."),
  contents_id: computed(nullable(string), "The UID of `kube-system` when they were last seen."),
  restrictions_lost: computed(bool, "Whether they are gone, and a reset may be the cause."),
};

export type RestrictionRecords = StateOf<typeof restrictionRecords>;

export const NO_RESTRICTIONS: RestrictionRecords = {
  ip_restrictions: [],
  ca_fingerprint: null,
  contents_id: null,
  restrictions_lost: false,
};

/** Restrictions that went while the cluster had no reset of this kind were removed on purpose, and are forgotten. */
export async function lookAtRestrictions(
  cluster: LiveCluster,
  status: string,
  known: RestrictionRecords,
  isWipe: boolean,
): Promise<RestrictionRecords> {
  const ips = await unlessForbidden(cluster.api.getIpRestrictions());
  if (!ips) return { ...known, restrictions_lost: false };
  if (ips.length === 0 && (known.ip_restrictions.length === 0 || cluster.memory.opened)) return NO_RESTRICTIONS;

  const ca = (await cluster.kubeconfig.get().catch(() => undefined))?.caFingerprint ?? null;
  const contents = isWipe ? ((await cluster.contents.get()) ?? null) : null;
  if (ips.length > 0) {
    // A reset that is under way may show its new CA before it takes the restrictions away.
    const then = isIdle(status) || !known.ca_fingerprint ? { ca_fingerprint: ca, contents_id: contents } : known;
    return { ...known, ...then, ip_restrictions: ips, restrictions_lost: false };
  }
  const isUntouched = known.contents_id ? contents === known.contents_id : ca !== null && ca === known.ca_fingerprint;
  // A reset may have begun since `status` was read.
  const isRemoved = isUntouched && isIdle((await cluster.current())?.status ?? status);
  return isRemoved ? NO_RESTRICTIONS : { ...known, restrictions_lost: true };
}
