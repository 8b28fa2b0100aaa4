import type { OvhClient } from "./client";
import { InterruptedError, isNotFound, mayBeUnknownProject, messageOf } from "./errors";
import type * as model from "./model";
import { create, list, projectPath, read, segment } from "./routes";
import { pause } from "./wait";

/** The pauses between reads of a cluster that the project lists, but that answers 404, as a new one briefly does. */
const LISTED_RETRIES_MS = [100, 200, 400, 800, 1_500, 3_000, 4_000];

/** How long to wait before looking again at something that seems to be gone. */
export const SECOND_LOOK_MS = 1_000;

/** The routes of one cluster. Writes return once OVH has accepted them, not once they are done. */
export class ClusterApi {
  private readonly path: string;
  private wasFoundGone = false;

  constructor(
    private readonly client: OvhClient,
    readonly serviceName: string,
    readonly kubeId: string,
  ) {
    this.path = `${projectPath(serviceName)}/kube/${segment(kubeId, "cluster id")}`;
  }

  /** OVH's time, in milliseconds. */
  now(): Promise<number> {
    return this.client.now();
  }

  get(): Promise<model.Cluster> {
    return read(this.client, this.path);
  }

  /**
   * The cluster, or undefined when it is confirmed gone. A wrong project id gives a 404 too, so the project's list must
   * also lack the cluster. That is checked twice, since Terraform removes a cluster that is gone from state.
   */
  async find(): Promise<model.Cluster | undefined> {
    let looksLeft = this.wasFoundGone ? 1 : 2;
    for (let retries = 0; ; retries++) {
      try {
        const cluster = await this.get();
        return cluster.status === "DELETED" ? undefined : cluster;
      } catch (error) {
        if (!mayBeUnknownProject(error)) throw error;
        const listed = await this.isListed();
        if (!isNotFound(error)) throw error;
        if (!listed && --looksLeft === 0) {
          this.wasFoundGone = true;
          return undefined;
        }
        if (listed && retries >= LISTED_RETRIES_MS.length) {
          const message = `Project ${this.serviceName} lists cluster ${this.kubeId}, but it cannot be read. Try again later.`;
          throw new Error(`${message} ${messageOf(error)}`, { cause: error });
        }
        await pause(listed ? LISTED_RETRIES_MS[retries] : SECOND_LOOK_MS, this.client.signal);
      }
    }
  }

  async rename(name: string): Promise<void> {
    // The same route sets the update policy, and may take its absence for the default.
    const { updatePolicy } = await this.get();
    await this.client.request("PUT", this.path, { name, updatePolicy });
  }

  async setUpdatePolicy(updatePolicy: string): Promise<void> {
    await this.client.request("PUT", `${this.path}/updatePolicy`, { updatePolicy });
  }

  async upgradeToNextMinor(): Promise<void> {
    await this.client.request("POST", `${this.path}/update`, { strategy: "NEXT_MINOR" });
  }

  async upgradeToLatestPatch(): Promise<void> {
    await this.client.request("POST", `${this.path}/update`, { strategy: "LATEST_PATCH" });
  }

  async customize(body: model.Customization): Promise<void> {
    await this.client.request("PUT", `${this.path}/customization`, body);
  }

  async setPrivateNetworkConfiguration(body: model.PrivateNetworkConfiguration): Promise<void> {
    await this.client.request("PUT", `${this.path}/privateNetworkConfiguration`, body);
  }

  async setLoadBalancersSubnet(loadBalancersSubnetId: string | null): Promise<void> {
    await this.client.request("PUT", `${this.path}/updateLoadBalancersSubnetId`, { loadBalancersSubnetId });
  }

  async delete(): Promise<void> {
    await this.client.request("DELETE", this.path);
  }

  /** The admin kubeconfig, with a new client certificate each time. */
  async fetchKubeconfig(): Promise<string> {
    const path = `${this.path}/kubeconfig`;
    const reply = await this.client.request<{ content?: string } | null>("POST", path, undefined, { repeatable: true });
    if (!reply?.content) throw new Error(`OVH answered POST ${path} without a kubeconfig.`);
    return reply.content;
  }

  /** Replaces the CA and reinstalls every node. */
  async resetKubeconfig(): Promise<void> {
    await this.client.request("POST", `${this.path}/kubeconfig/reset`);
  }

  /** Restarts the API server, with no downtime according to OVH. */
  async restart(): Promise<void> {
    await this.client.request("POST", `${this.path}/restart`, { force: false });
  }

  /** Erases everything in the cluster. */
  async reset(body: model.ClusterReset): Promise<void> {
    await this.client.request("POST", `${this.path}/reset`, body);
  }

  flavors(): Promise<model.Flavor[]> {
    return list(this.client, `${this.path}/flavors`);
  }

  listPools(): Promise<model.NodePool[]> {
    return list(this.client, `${this.path}/nodepool`);
  }

  async getPool(id: string): Promise<model.NodePool> {
    return read(this.client, this.poolPath(id));
  }

  createPool(body: model.NodePoolCreation): Promise<model.NodePool> {
    return create<model.NodePool>(this.client, `${this.path}/nodepool`, body, "id");
  }

  async updatePool(id: string, body: model.NodePoolUpdate): Promise<void> {
    await this.client.request("PUT", this.poolPath(id), body);
  }

  async deletePool(id: string): Promise<void> {
    await this.client.request("DELETE", this.poolPath(id));
  }

  listNodes(): Promise<model.Node[]> {
    return list(this.client, `${this.path}/node`);
  }

  async listPoolNodes(id: string): Promise<model.Node[]> {
    return list(this.client, `${this.poolPath(id)}/nodes`);
  }

  /** Undefined when none is set, which OVH may say with empty fields, null or a 404. */
  async getOidc(): Promise<model.OpenIdConnect | undefined> {
    try {
      const oidc = await this.client.request<model.OpenIdConnect | null>("GET", `${this.path}/openIdConnect`);
      return oidc?.clientId || oidc?.issuerUrl ? oidc : undefined;
    } catch (error) {
      if (!isNotFound(error)) throw error;
      // Throws if the 404 came from a wrong project id.
      await this.isListed();
      return undefined;
    }
  }

  async createOidc(body: model.OpenIdConnect): Promise<void> {
    await this.client.request("POST", `${this.path}/openIdConnect`, body);
  }

  async updateOidc(body: model.OpenIdConnect): Promise<void> {
    await this.client.request("PUT", `${this.path}/openIdConnect`, body);
  }

  async deleteOidc(): Promise<void> {
    await this.client.request("DELETE", `${this.path}/openIdConnect`);
  }

  getIpRestrictions(): Promise<string[]> {
    return list(this.client, `${this.path}/ipRestrictions`);
  }

  /** Replaces the list. An empty one opens the API server to all. */
  async setIpRestrictions(ips: readonly string[]): Promise<void> {
    await this.client.request("PUT", `${this.path}/ipRestrictions`, { ips });
  }

  listLogSubscriptionIds(): Promise<string[]> {
    return list(this.client, `${this.path}/log/subscription`);
  }

  async getLogSubscription(id: string): Promise<model.LogSubscription> {
    return read(this.client, this.subscriptionPath(id));
  }

  createLogSubscription({ kind, streamId }: { kind: string; streamId: string }): Promise<model.LogOperationReference> {
    const path = `${this.path}/log/subscription`;
    return create<model.LogOperationReference>(this.client, path, { kind, streamId }, "operationId");
  }

  async deleteLogSubscription(id: string): Promise<model.LogOperationReference> {
    return this.client.request("DELETE", this.subscriptionPath(id));
  }

  async getLogOperation({ operationId, serviceName }: model.LogOperationReference): Promise<model.LogOperation> {
    const service = `/dbaas/logs/${segment(serviceName, "logs service name")}`;
    return read(this.client, `${service}/operation/${segment(operationId, "operation id")}`);
  }

  private async isListed(): Promise<boolean> {
    try {
      return (await list(this.client, `${projectPath(this.serviceName)}/kube`)).includes(this.kubeId);
    } catch (error) {
      if (error instanceof InterruptedError) throw error;
      throw new Error(
        `Cannot tell whether cluster ${this.kubeId} exists, because project ${this.serviceName} does not list its ` +
          `clusters. The project id may be wrong, or belong to another account or endpoint. ${messageOf(error)}`,
        { cause: error },
      );
    }
  }

  private poolPath(id: string): string {
    return `${this.path}/nodepool/${segment(id, "node pool id")}`;
  }

  private subscriptionPath(id: string): string {
    return `${this.path}/log/subscription/${segment(id, "log subscription id")}`;
  }
}
