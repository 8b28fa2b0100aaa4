import { randomBytes, randomUUID } from "node:crypto";
import type { Steps } from "./operations";
import type { PoolSettings } from "./pool-settings";
import { Resource, timestamp } from "./resource";

/** A node as OVH lists it. */
export interface Node {
  readonly id: string;
  readonly instanceId: string;
  readonly name: string;
  readonly createdAt: string;
  status: string;
  updatedAt: string;
  deployedAt: string | null;
  deletedAt: string | null;
}

/** A node pool and its nodes, deleted ones included. */
export class Pool extends Resource {
  private readonly allNodes: Node[] = [];

  constructor(public settings: PoolSettings) {
    super("INSTALLING");
  }

  get nodes(): Node[] {
    return this.allNodes.filter((node) => !node.deletedAt);
  }

  get deletedNodes(): Node[] {
    return this.allNodes.filter((node) => node.deletedAt);
  }

  /** The steps that bring the nodes to the desired number, starting with the removal of `unwanted`. */
  resizing(unwanted: Node[] = []): Steps {
    const growth = this.settings.desiredNodes - this.nodes.length;
    const scaling = growth > 0 ? "UPSCALING" : growth < 0 ? "DOWNSCALING" : "UPDATING";
    return {
      status: this.status === "INSTALLING" ? this.status : scaling,
      begin: () => {
        this.mark(unwanted, "DELETING");
        const staying = this.nodes.filter((node) => node.status !== "DELETING");
        this.mark(staying.slice(this.settings.desiredNodes), "DELETING");
        for (let count = staying.length; count < this.settings.desiredNodes; count++) this.addNode();
      },
      finish: () => this.settleNodes(),
    };
  }

  /** Begins to reinstall a node, unless it is still arriving or is leaving. */
  takeDown(node: Node): boolean {
    if (node.status === "READY") this.mark([node], "REDEPLOYING");
    return node.status === "REDEPLOYING";
  }

  bringBack(node: Node): void {
    if (node.status !== "REDEPLOYING") return;
    node.deployedAt = timestamp();
    this.mark([node], "READY");
  }

  /** Ends whatever the nodes were doing. */
  settleNodes(): void {
    for (const node of this.nodes.filter(({ status }) => status !== "READY")) {
      const leaving = node.status === "DELETING";
      node[leaving ? "deletedAt" : "deployedAt"] = timestamp();
      this.mark([node], leaving ? "DELETED" : "READY");
    }
  }

  deleteNodes(): void {
    this.mark(this.nodes, "DELETING");
    this.settleNodes();
  }

  describe(projectId: string): object {
    const currentNodes = this.nodes.length;
    const surplus = currentNodes - this.settings.desiredNodes;
    return {
      ...this.settings,
      ...this.times(),
      id: this.id,
      projectId,
      status: this.status,
      sizeStatus: surplus === 0 ? "CAPACITY_OK" : surplus < 0 ? "UNDER_CAPACITY" : "OVER_CAPACITY",
      currentNodes,
      upToDateNodes: currentNodes,
      availableNodes: this.nodes.filter((node) => node.status === "READY").length,
    };
  }

  private mark(nodes: Node[], status: string): void {
    for (const node of nodes) Object.assign(node, { status, updatedAt: timestamp() });
  }

  private addNode(): void {
    this.allNodes.push({
      id: randomUUID(),
      instanceId: randomUUID(),
      name: `${this.settings.name}-node-${randomBytes(3).toString("hex")}`,
      status: "INSTALLING",
      createdAt: timestamp(),
      updatedAt: timestamp(),
      deployedAt: null,
      deletedAt: null,
    });
  }
}
