/**
 * Whether a cluster, pool or node has stopped in a status that waiting will not end.
 * The statuses passed on the way to READY vary, so any other one counts as pending.
 */
export function isFailedStatus(status: string): boolean {
  return /(^|_)ERROR$/.test(status) || status === "SUSPENDED" || status === "USER_NODE_SUSPENDED_SERVICE";
}

/** Whether work is under way, so that waiting will bring another status. */
export function isTransitional(status: string): boolean {
  return status !== "READY" && status !== "DELETED" && !isFailedStatus(status);
}
