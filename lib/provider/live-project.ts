import { Mutex } from "async-mutex";
import { OvhClient } from "../ovh/client";
import { SharedPromise } from "../ovh/concurrency";
import { LiveCluster } from "../ovh/live-cluster";
import { Cluster } from "../ovh/model";
import { ProjectApi } from "../ovh/project";
import { RunMemory } from "./run-memory";

/** One OVH project, with the answers that many resources of a run can share. */
export class LiveProject {
  public readonly api: ProjectApi;
  public readonly regions = new SharedPromise(() => this.api.regions());
  public readonly versions = new SharedPromise(() => this.api.versions());
  /** The clusters that were there before this process created any. */
  public readonly earlierIds = new SharedPromise(() => this.api.listClusterIds());
  private readonly clusters = new Map<string, LiveCluster>();
  private readonly creationLocks = new Map<string, Mutex>();

  constructor(
    client: OvhClient,
    serviceName: string,
    private readonly run: { readonly settleMs: number; readonly memory: RunMemory },
  ) {
    this.api = new ProjectApi(client, serviceName);
  }

  public cluster(kubeId: string): LiveCluster {
    const cluster =
      this.clusters.get(kubeId) ??
      new LiveCluster(this.api.cluster(kubeId), this.run.settleMs, this.run.memory.cluster(kubeId));
    this.clusters.set(kubeId, cluster);
    return cluster;
  }

  /** Each cluster as first seen in this run: good for name, region and age, but not for status. */
  public async summaries(ids: string[]): Promise<Cluster[]> {
    const found = await Promise.all(ids.map((id) => this.cluster(id).summary.get()));
    return found.filter((cluster) => cluster !== undefined);
  }

  /** Clusters of one region and name are created in turn, so that after a lost reply only one cluster can be the new one. */
  public creationLock(regionAndName: string): Mutex {
    const lock = this.creationLocks.get(regionAndName) ?? new Mutex();
    this.creationLocks.set(regionAndName, lock);
    return lock;
  }
}
