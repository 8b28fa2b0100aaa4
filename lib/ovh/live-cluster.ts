import { Mutex } from "async-mutex";
import { contentsId } from "./api-server";
import { ClusterApi } from "./cluster";
import { SharedPromise } from "./concurrency";
import { isNotFound } from "./errors";
import { AdminKubeconfig, parseAdminKubeconfig } from "./kubeconfig";
import { Cluster, isFailedStatus } from "./model";
import { Deadline } from "./wait";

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
  public restrictionsRemoved = false;
  /** The CA that it served when this run first came to rotate it. Any other is newer than the run's requests. */
  public caAtStart?: string;
  /** How far this run's own wipe has come. One serves every request of the run. */
  public wipe?: "sent" | "done";
  /** Whether the plan has said that its IP restrictions are missing. */
  public missingAccessAnnounced = false;
}

/** One cluster as this process sees it: its current credentials, and the waits that every change to it needs. */
export class LiveCluster {
  /** Fetched once, however many resources and providers ask. */
  public readonly kubeconfig = new SharedPromise(async () => parseAdminKubeconfig(await this.api.fetchKubeconfig()));
  /** The UID of `kube-system`, which only a wipe changes. Undefined if the cluster is too broken to tell. */
  public readonly contents = new SharedPromise(() => this.kubeconfig.get().then(contentsId, () => undefined));
  /** The cluster as this process first read it. For its status now, use `current`. */
  public readonly summary = new SharedPromise(() => this.api.find());
  /** Read once for all the resources that a plan refreshes. An apply changes them, and so must ask `api`. */
  public readonly ipRestrictionsAtRefresh = new SharedPromise(() => this.api.getIpRestrictions());
  /** OVH runs one operation on a cluster at a time. */
  public readonly lock = new Mutex();

  constructor(
    public readonly api: ClusterApi,
    public readonly settleMs: number,
    public readonly memory: ClusterMemory,
  ) {}

  public forgetCredentials(): void {
    this.kubeconfig.forget();
    this.contents.forget();
  }

  public freshKubeconfig(): Promise<AdminKubeconfig> {
    this.forgetCredentials();
    return this.kubeconfig.get();
  }

  /** For messages: `"prod" (<id>)`. */
  public async title(): Promise<string> {
    const name = (await this.summary.get())?.name;
    return name ? `${JSON.stringify(name)} (${this.api.kubeId})` : this.api.kubeId;
  }

  /** The cluster now. Undefined while one that was just created still answers 404. */
  public async current(): Promise<Cluster | undefined> {
    const cluster = this.memory.created ? await orNotFound(this.api.get()) : await this.api.find();
    if (cluster || this.memory.created) return cluster;
    throw new Error(`Cluster ${this.api.kubeId} does not exist in project ${this.api.serviceName}.`);
  }

  /** Waits until no operation is running: the status is READY, or an error. */
  public idle(deadline: Deadline): Promise<Cluster> {
    return deadline.poll(`cluster ${this.api.kubeId} to be READY`, async (saw) => {
      const cluster = await this.current();
      saw(describeCluster(cluster));
      return cluster && isIdle(cluster.status) ? cluster : undefined;
    });
  }

  public async ready(deadline: Deadline): Promise<Cluster> {
    const cluster = await this.idle(deadline);
    if (cluster.status !== "READY") throw failedStatusError(`Cluster ${cluster.id}`, cluster.status);
    return cluster;
  }

  /** Makes a change that redeploys the control plane, and waits for that to end. */
  public redeploy(deadline: Deadline, change: () => Promise<unknown>): Promise<void> {
    return this.lock.runExclusive(async () => {
      await this.idle(deadline);
      await change();
      await this.settle(deadline);
    });
  }

  /**
   * The status may lag behind a write, so READY counts only after another status, or after a while. By default that
   * is 20 seconds, which is what OVH's own provider allows after a change of OIDC.
   */
  public async settle(deadline: Deadline): Promise<void> {
    this.memory.restarted = true;
    const trustedAt = deadline.now() + this.settleMs / 3;
    await deadline.poll(`cluster ${this.api.kubeId} to take up the change`, async (saw) => {
      if (deadline.now() > trustedAt) return true;
      const cluster = await this.current();
      saw(describeCluster(cluster));
      return cluster && !isIdle(cluster.status) ? true : undefined;
    });
    await this.ready(deadline);
  }

  /** Runs a call on something inside the cluster. Undefined if that thing, or the whole cluster, is really gone. */
  public async unlessGone<T>(call: () => Promise<T>): Promise<T | undefined> {
    try {
      return await call();
    } catch (error) {
      if (!isNotFound(error)) throw error;
      // A wrong project id answers 404 too, and find() throws for that. The 404 may be temporary, so try once more.
      return (await this.api.find()) && orNotFound(call());
    }
  }
}

export function isIdle(status: string): boolean {
  return status === "READY" || isFailedStatus(status);
}

/** What a wait has seen of a cluster. */
export function describeCluster(cluster: Cluster | undefined): string {
  return cluster ? `the cluster is ${cluster.status}, at version ${cluster.version}` : "OVH does not show the cluster";
}

export function failedStatusError(subject: string, status: string): Error {
  return new Error(`${subject} is in status ${status}. Look for the cause in the OVHcloud console, then apply again.`);
}

export async function orNotFound<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}
