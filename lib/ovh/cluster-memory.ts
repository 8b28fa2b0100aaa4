/** What this run has done to one cluster. */
export class ClusterMemory {
  /** The settings that a resource has just created. After a rename, the resource at the old address must not delete them. */
  public readonly claimedSettings = new Set<string>();
  /** OVH may answer 404 for it at first. */
  public created = false;
  /** The region of the cluster that this plan puts in its place. */
  public successorRegion?: string;
  /** Its API server may be away for a while. */
  public restarted = false;
  /** This run removed its IP restrictions on purpose, so nothing must put them back. */
  public opened = false;
  /** The CA that it served when this run first came to rotate it. Any other is newer than the run's requests. */
  public caOnArrival?: string;
  /** How far this run's own wipe has come. One serves every request of the run. */
  public wipe?: "sent" | "done";
  /** Whether the plan has said that its IP restrictions are missing. */
  public missingAccessAnnounced = false;
}
