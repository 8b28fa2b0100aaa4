import { KubeClient } from "../../kube/client";
import type { ClusterApi } from "../../ovh/cluster";
import { type AdminKubeconfig, parseAdminKubeconfig } from "../../ovh/kubeconfig";
import type { Cluster } from "../../ovh/model";
import { NOTHING_CHANGED } from "../deploy/approval";
import type { Project } from "../../operations/project";
import { openCluster } from "../../operations/project/ovh";
import type { State } from "../../operations/project/state";
import type { Terraform } from "../../operations/project/terraform";
import type { Reset } from "./choose";
import { WIPE } from "./kinds";

const LOOK_TIMEOUT_MS = 10_000;

/** What a cluster shows at one moment. `problem` says why something is missing. */
export interface Sighting {
  readonly cluster?: Cluster;
  readonly admin?: AdminKubeconfig;
  /** Read only for a wipe. */
  readonly contentsId?: string;
  readonly problem?: string;
}

/** A deployed reset, and the live cluster that it names. */
export class Target {
  static async open(project: Project, reset: Reset): Promise<Target> {
    const terraform = project.terraform(reset.stack);
    const state = await terraform.state();
    // If an interrupted replacement has taken the reset out of state, its witness still names the cluster.
    const attributes = reset.resources
      .map((address) => state.find(address)?.attributes)
      .find((stored) => stored?.kube_id);
    if (!attributes) {
      throw new Error(
        `No ${reset.kind.name} would fire: ${reset.address} is not deployed yet, and declaring it calls nothing. ` +
          `Run ${deployCommand(reset)}, and then this command again. ${NOTHING_CHANGED}`,
      );
    }
    const api = await openCluster(terraform, reset.address, attributes).catch((error: Error) => error.message);
    return new Target(reset, terraform, state, String(attributes.kube_id), api);
  }

  /** It has one only if the reset's stack manages the cluster. */
  readonly name?: string;

  private constructor(
    readonly reset: Reset,
    readonly terraform: Terraform,
    /** As it was before the command changed anything. */
    readonly state: State,
    readonly id: string,
    /** Or why the command cannot call OVH by itself, which does not keep the provider from doing so. */
    private readonly access: ClusterApi | string,
  ) {
    const cluster = state.instances.find(({ type, attributes }) => type === "ovhkube_cluster" && attributes.id === id);
    this.name = (cluster?.attributes.name as string | null | undefined) || undefined;
  }

  get api(): ClusterApi | undefined {
    return typeof this.access === "string" ? undefined : this.access;
  }

  get title(): string {
    const name = this.name ?? this.reset.cluster?.name;
    return name ? `cluster ${JSON.stringify(name)} (${this.id})` : `cluster ${this.id}`;
  }

  /** How far a reset had come that an earlier run left unfinished. */
  get pendingStage(): string | undefined {
    return (this.state.find(this.reset.address)?.attributes.pending as { stage: string } | null)?.stage;
  }

  async look(): Promise<Sighting> {
    if (typeof this.access === "string") return { problem: this.access };
    let seen: Sighting = {};
    try {
      seen = { cluster: await this.access.get() };
      const admin = parseAdminKubeconfig(await this.access.fetchKubeconfig());
      seen = { ...seen, admin };
      return this.reset.kind === WIPE ? { ...seen, contentsId: await adminClient(admin).contentsId() } : seen;
    } catch (error) {
      return { ...seen, problem: (error as Error).message };
    }
  }
}

export function adminClient(admin: AdminKubeconfig, signal?: AbortSignal): KubeClient {
  return new KubeClient(admin, admin, { timeoutMs: LOOK_TIMEOUT_MS, signal });
}

export function deployCommand({ stack }: Reset): string {
  const alone = stack.dependencies.length > 0 ? " --ignore-missing-stack-dependencies" : "";
  return `"npx cdktf deploy ${stack.name}${alone}"`;
}
