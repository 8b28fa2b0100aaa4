import type { OvhClient } from "./client";
import { ClusterApi } from "./cluster";
import type { Cluster, ClusterCreation, Flavor } from "./model";
import { create, list, projectPath } from "./routes";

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

  flavors(region: string): Promise<Flavor[]> {
    return list(this.client, `${this.path}/capabilities/kube/flavors?region=${encodeURIComponent(region)}`);
  }

  cluster(kubeId: string): ClusterApi {
    return new ClusterApi(this.client, this.serviceName, kubeId);
  }
}
