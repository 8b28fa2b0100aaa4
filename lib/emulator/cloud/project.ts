import { randomBytes } from "node:crypto";
import type { Behaviour } from "../behaviour";
import type { ControlPlaneHost } from "../control-plane/control-plane";
import type { Cluster } from "./cluster";
import { Networks } from "./networks";
import type { Operations } from "./operations";
import { found } from "./refusal";
import type { Resource } from "./resource";

/** The one Public Cloud project that an emulator holds. */
export class Project {
  readonly serviceName = randomBytes(16).toString("hex");
  /** Deleted clusters stay here, with the status DELETED. */
  readonly clusters = new Map<string, Cluster>();
  readonly logOperations = new Map<string, { progress: Resource; subscriptionId: string }>();
  readonly networks = new Networks(() => this.existingClusters().map(({ settings }) => settings));
  /** The replies about operations on gateways, which are over as soon as they are accepted. */
  readonly networkOperations = new Map<string, object>();
  /** The last part of the newest release of every minor version. */
  latestPatch = 1;

  constructor(
    readonly behaviour: Behaviour,
    readonly operations: Operations,
    readonly controlPlanes: ControlPlaneHost,
    readonly installsAddOns: boolean,
  ) {}

  cluster(id: string): Cluster {
    const cluster = this.clusters.get(id);
    return found(cluster?.status === "DELETED" ? undefined : cluster, `Cluster ${id}`);
  }

  existingClusters(): Cluster[] {
    return [...this.clusters.values()].filter(({ status }) => status !== "DELETED");
  }

  async close(): Promise<void> {
    this.operations.abort();
    const disposeAll = (): Promise<unknown> =>
      Promise.all([...this.clusters.values()].map((cluster) => cluster.controlPlane.dispose()));
    // The first round ends the starts that operations are waiting on, and the second takes any plane made meanwhile.
    await disposeAll();
    await this.operations.settled();
    await disposeAll();
    await this.controlPlanes.close();
  }
}
