import type { ResourceChange } from "../../operations/project/plan";

const WIPE_TYPE = "ovhkube_reset";
/** A witness fires a rotation that was lost from state. */
const RESET_TYPES = [WIPE_TYPE, "ovhkube_kubeconfig_reset", "ovhkube_reset_witness"];

/** `completes` is for a reset that OVH finished after an earlier run had stopped waiting for it. */
export type Effect = "fires" | "resumes" | "completes" | "nothing";

/** What the planned change of a resource does in the way of a reset. */
export function effectOf(entry: ResourceChange | undefined): Effect {
  const { before, after, after_unknown } = entry?.change ?? {};
  // An unknown cluster is a new one, which is never reset.
  if (!entry || !RESET_TYPES.includes(entry.type) || !after?.kube_id) return "nothing";
  const stage = before?.kube_id === after.kube_id && (before.pending as { stage: string } | null)?.stage;
  if (after_unknown?.reset_id === true) return stage === "running" ? "resumes" : "fires";
  return stage === "finished" ? "completes" : "nothing";
}

export function touchesCluster(entry: ResourceChange): boolean {
  return ["fires", "resumes"].includes(effectOf(entry));
}

export function firesWipe(entry: ResourceChange): boolean {
  return entry.type === WIPE_TYPE && effectOf(entry) === "fires";
}
