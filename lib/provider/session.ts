import { OvhClient } from "../ovh/client";
import { OvhConfiguration } from "../ovh/configuration";
import { Deadline } from "../ovh/wait";
import { LiveCluster } from "./live-cluster";
import { LiveProject } from "./live-project";
import { Diagnostics, Refusal } from "../plugin/diagnostics";

export interface ClusterAddress {
  readonly service_name: string | null;
  readonly kube_id: string;
}

/** What one provider process knows. Terraform starts a new one for each phase, so nothing here outlives a phase. */
export class Session {
  public settleMs = 0;
  public importsKubeconfig = true;
  /** The ids of the clusters and pools that are in state, or that this process created. */
  public readonly trackedIds = new Set<string>();
  /** Warnings that Terraform will not show, until another call carries them. */
  public readonly hiddenWarnings: Diagnostics["list"] = [];
  private client?: OvhClient;
  private readonly projects = new Map<string, LiveProject>();
  private readonly memories = new Map<object, unknown>();

  constructor(public readonly stopped: AbortSignal) {}

  public connect(configuration: OvhConfiguration): void {
    this.client = new OvhClient(configuration, { signal: this.stopped });
  }

  public serviceName(configured: string | null): string {
    const serviceName = configured ?? process.env.OVH_CLOUD_PROJECT_SERVICE;
    if (serviceName) return serviceName;
    throw new Refusal("No project", "Set service_name (serviceName on a construct), or OVH_CLOUD_PROJECT_SERVICE.", [
      "service_name",
    ]);
  }

  public project(configured: string | null): LiveProject {
    if (!this.client) {
      throw new Refusal("Provider not configured", "Its arguments are unknown until apply. Give values known at plan.");
    }
    const serviceName = this.serviceName(configured);
    const project = this.projects.get(serviceName) ?? new LiveProject(this.client, serviceName, this);
    this.projects.set(serviceName, project);
    return project;
  }

  public cluster({ service_name, kube_id }: ClusterAddress): LiveCluster {
    return this.project(service_name).cluster(kube_id);
  }

  public deadline(timeoutMs: number): Deadline {
    return new Deadline(timeoutMs, this.stopped);
  }

  /** A table in which `owner`, a resource type, remembers things from one call to the next. */
  public memoryOf<T>(owner: object): Map<string, T> {
    if (!this.memories.has(owner)) this.memories.set(owner, new Map());
    return this.memories.get(owner) as Map<string, T>;
  }
}
