import { Semaphore } from "async-mutex";
import type { OvhClient } from "./client";
import { ClusterApi } from "./cluster";
import { CALLS_AT_ONCE } from "./concurrency";
import { InterruptedError, mayBeUnknownProject, messageOf } from "./errors";
import type { Cluster, ClusterCreation, Flavor } from "./model";
import { create, list, projectPath, read } from "./routes";

interface ApiSchema {
  models?: Record<string, { enum?: string[] } | undefined>;
}

/** The Kubernetes routes of one Public Cloud project. */
export class ProjectApi {
  private readonly path: string;

  constructor(
    private readonly client: OvhClient,
    readonly serviceName: string,
  ) {
    this.path = projectPath(serviceName);
  }

  listClusterIds(): Promise<string[]> {
    return list(this.client, `${this.path}/kube`);
  }

  createCluster(body: ClusterCreation): Promise<Cluster> {
    return create<Cluster>(this.client, `${this.path}/kube`, body, "id");
  }

  regions(): Promise<string[]> {
    return list(this.client, `${this.path}/capabilities/kube/regions`);
  }

  /** The minors on offer, or undefined if they cannot be had. No route lists them: OVH's console reads the schema too. */
  async versions(): Promise<string[] | undefined> {
    try {
      const schema = await read<ApiSchema>(this.client, "/cloud.json");
      const versions = schema.models?.["cloud.kube.VersionEnum"]?.enum;
      return Array.isArray(versions) && versions.length > 0 ? versions : undefined;
    } catch (error) {
      if (error instanceof InterruptedError) throw error;
      return undefined;
    }
  }

  flavors(region: string): Promise<Flavor[]> {
    return list(this.client, `${this.path}/capabilities/kube/flavors?region=${encodeURIComponent(region)}`);
  }

  cluster(kubeId: string): ClusterApi {
    return new ClusterApi(this.client, this.serviceName, kubeId);
  }
}

export async function clusterIdsOf(project: ProjectApi): Promise<string[]> {
  try {
    return await project.listClusterIds();
  } catch (error) {
    if (!mayBeUnknownProject(error)) throw error;
    const hint = `Project ${project.serviceName} was not found. Check its id, and the endpoint.`;
    throw new Error(`${hint} ${messageOf(error)}`, { cause: error });
  }
}

/** Reads several clusters at a time, and leaves out those for which `read` finds nothing. */
export async function readEach<Id, T>(ids: Id[], read: (id: Id) => Promise<T | undefined>): Promise<T[]> {
  const semaphore = new Semaphore(CALLS_AT_ONCE);
  const results = await Promise.all(ids.map((id) => semaphore.runExclusive(() => read(id))));
  return results.filter((result) => result !== undefined);
}
