import { isIdle, LiveCluster } from "../../../ovh/live-cluster";
import { unlessForbidden } from "../../../ovh/operations/access";
import { RestrictionRecords } from "./schema";

export const NO_RESTRICTIONS: RestrictionRecords = {
  ip_restrictions: [],
  ca_fingerprint: null,
  contents_id: null,
  restrictions_lost: false,
};

/**
 * Updates the `known` records from the live cluster. If the restrictions are gone and the cluster has had no reset of
 * this kind, someone removed them on purpose, and they are forgotten.
 */
export async function compareRestrictions(
  cluster: LiveCluster,
  live: { status: string; ips: Promise<string[]> },
  known: RestrictionRecords,
  isWipe: boolean,
): Promise<RestrictionRecords> {
  const ips = await unlessForbidden(live.ips);
  if (!ips) return { ...known, restrictions_lost: false };
  const isMeantToBeOpen = known.ip_restrictions.length === 0 || cluster.memory.restrictionsRemoved;
  if (ips.length === 0 && isMeantToBeOpen) return NO_RESTRICTIONS;

  const ca = (await cluster.kubeconfig.get().catch(() => undefined))?.caFingerprint ?? null;
  const contents = isWipe ? ((await cluster.contents.get()) ?? null) : null;
  if (ips.length > 0) {
    // A reset that is under way may show its new CA before it takes the restrictions away.
    const then = isIdle(live.status) || !known.ca_fingerprint ? { ca_fingerprint: ca, contents_id: contents } : known;
    return { ...known, ...then, ip_restrictions: ips, restrictions_lost: false };
  }
  const isUntouched = known.contents_id ? contents === known.contents_id : ca !== null && ca === known.ca_fingerprint;
  // A reset may have begun since `status` was read.
  const isRemoved = isUntouched && isIdle((await cluster.current())?.status ?? live.status);
  return isRemoved ? NO_RESTRICTIONS : { ...known, restrictions_lost: true };
}
