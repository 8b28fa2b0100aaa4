import type { Plan, ResourceChange } from "../project/plan";

/** `completes` is for a reset that OVH finished after an earlier run had stopped waiting for it. */
export type Effect = "fires" | "resumes" | "completes" | "nothing";

/** What the planned change of a reset resource does to its cluster. */
export function effectOf(entry: ResourceChange | undefined): Effect {
  const { before, after, after_unknown } = entry?.change ?? {};
  // An unknown cluster is a new one, which is never reset.
  if (!after?.kube_id) return "nothing";
  const stage = before?.kube_id === after.kube_id && (before.pending as { stage: string } | null)?.stage;
  if (after_unknown?.reset_id === true) return stage === "running" ? "resumes" : "fires";
  return stage === "finished" ? "completes" : "nothing";
}

/** The cluster that a reset is planned on. It has a name only if the same stack manages it. */
export function clusterOf(plan: Plan, entry: ResourceChange): { id: string; name?: string } {
  const id = String(entry.change.after?.kube_id);
  const cluster = plan.resource_changes?.find(
    ({ type, change }) => type === "ovhkube_cluster" && change.before?.id === id,
  );
  return { id, name: (cluster?.change.before?.name as string | null | undefined) || undefined };
}
