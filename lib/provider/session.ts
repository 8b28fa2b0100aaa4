import { OvhClient } from "../ovh/client";
import { OvhConfiguration } from "../ovh/configuration";
import { Deadline } from "../ovh/wait";
import { LiveCluster } from "../ovh/live-cluster";
import { LiveProject } from "./live-project";
import { Refusal } from "../plugin/diagnostics";
import { Value } from "../plugin/values";
import { RunMemory } from "./run-memory";

export interface ClusterAddress {
  readonly service_name: string | null;
  readonly kube_id: string;
}

/** What one provider process knows. Terraform starts a new one for each phase, so nothing here outlives a phase. */
export class Session {
  public settleMs = 0;
  public importsKubeconfig = true;
  /** The provider's arguments of these names. */
  public kubernetes: Value = null;
  public manifests: Value = null;
  public readonly memory = new RunMemory();
  private client?: OvhClient;
  private readonly projects = new Map<string, LiveProject>();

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
    if (this.kubernetes) {
      throw new Refusal("Wrong provider", "This provider has `kubernetes`, and so serves only ovhkube_manifests.");
    }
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
}
