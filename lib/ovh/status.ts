/**
 * Whether a cluster, pool or node has stopped in a status that waiting will not end.
 * The statuses passed on the way to READY vary, so any other one counts as pending.
 */
export function isFailedStatus(status: string): boolean {
  return /(^|_)ERROR$/.test(status) || status === "SUSPENDED" || status === "USER_NODE_SUSPENDED_SERVICE";
}
