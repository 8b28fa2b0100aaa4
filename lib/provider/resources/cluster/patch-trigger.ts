import { PlanCall } from "../../../plugin/definitions";
import { Fields } from "../../../plugin/values";
import { Session } from "../../session";
import { ClusterAttributes, ClusterState } from "./schema";

/**
 * Whether no apply has yet created or updated this cluster, as after an import or a move. The code's trigger may then be
 * an old one that state has lost, so it is only stored.
 */
export function isJustTakenOver(prior: ClusterState, notes: Fields): boolean {
  return prior.patch_trigger === null && !notes.requested && !notes.wasUpdated;
}

/** Warns even if the cluster is up to date now, since OVH may release a patch before a saved plan is applied. */
export function announcePatch(prior: ClusterState, call: PlanCall<Session, ClusterAttributes>): void {
  const { planned, notes, diagnostics } = call;
  if (!planned.patch_trigger || planned.patch_trigger === prior.patch_trigger) return;
  if (isJustTakenOver(prior, notes)) {
    const detail = `Cluster ${prior.id} was imported or moved, so this value is only stored. To upgrade, change it after this apply.`;
    return diagnostics.warn("The first patch_trigger upgrades nothing", detail);
  }
  const isUpToDate = prior.is_up_to_date && prior.control_plane_is_up_to_date;
  const outlook = isUpToDate
    ? "It is up to date, so nothing happens unless OVH releases a patch before the apply."
    : "OVH has a newer patch, so its nodes will be reinstalled or replaced.";
  diagnostics.warn("This plan asks for a patch upgrade", `patch_trigger of cluster ${prior.id} changes. ${outlook}`);
}
