// OVH's guides describe only upgrades: in place and node by node on Free, and on Standard with new instances, in all
// pools at once. That a rotation goes node by node was said of Free alone. See docs/assumptions.md.

/** Full sentences that say what is known to happen to the nodes in a rotation. Omit `plan` if it is not known. */
export function nodesInRotation(plan?: string | null): string {
  const onStandard = "OVH may replace nodes in all pools at once, and they may get new addresses.";
  if (plan === "free") return "Every node is reinstalled, one at a time.";
  if (plan === "standard") return `Every node is reinstalled. ${onStandard}`;
  return `Every node is reinstalled, one at a time on the Free plan. On the Standard plan, ${onStandard}`;
}

/** The same for a wipe. No order is known on either plan. `workerNodesPolicy` is `reinstall` or `delete`. */
export function nodesInWipe(plan: string | null | undefined, workerNodesPolicy: string): string {
  if (workerNodesPolicy === "delete") return "Every node is deleted.";
  if (plan === "free") return "Every node is reinstalled, and its disk is erased.";
  const where = plan === "standard" ? "The nodes" : "On the Standard plan, the nodes";
  return `Every node is reinstalled, and its disk is erased. ${where} may get new addresses.`;
}
