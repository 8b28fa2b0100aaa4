import { KubeClient } from "../../../kube/client";
import { SharedPromise } from "../../../ovh/concurrency";
import { Refusal } from "../../../plugin/diagnostics";
import { isWhollyKnown } from "../../../plugin/values";
import { Session } from "../../session";
import { connect } from "./connect";
import { findHelmReleases } from "./helm-records";
import { EVERY_OBJECT, Inventory } from "./inventory";
import { ManagedFields } from "./managed-fields";
import { ObjectApi } from "./object-api";
import { Ownership } from "./ownership";
import { KubernetesSettings, ManifestsState } from "./schema";
import { StackObjects } from "./stack-objects";
import { TimeLimit } from "./time-limit";

export type Settings = Pick<
  ManifestsState,
  "name" | "owner" | "wait" | "timeout_seconds" | "take_ownership" | "delete_crds" | "delete_namespaces"
>;

const runs = new WeakMap<Session, ProviderRun>();

/** What the resources of one provider process share. */
export class ProviderRun {
  public static of(session: Session): ProviderRun {
    const run = runs.get(session) ?? new ProviderRun(session);
    runs.set(session, run);
    return run;
  }

  public readonly stack: StackObjects;
  public readonly helmReleases = new SharedPromise(() => findHelmReleases(this.newApi(), this.stack.helmReleases));
  /** The objects that some resource has applied in this run, under whatever id. */
  public readonly declaredUids = new Set<string>();
  /** By name, the state that the first half of a replacement leaves to the second. */
  public readonly replaced = new Map<string, ManifestsState>();
  private client?: KubeClient;

  private constructor(private readonly session: Session) {
    this.stack = new StackObjects(session.manifests);
  }

  /** False while the plan creates or replaces the cluster. */
  public get knowsCluster(): boolean {
    return isWhollyKnown(this.session.kubernetes);
  }

  /** Each operation has its own, because another resource may have added kinds in between. */
  public newApi(): ObjectApi {
    const { kubernetes, stopped } = this.session;
    if (!kubernetes)
      throw new Refusal("No cluster", "Give this resource a provider that has the `kubernetes` argument.");
    if (!this.knowsCluster) throw new Refusal("No cluster", "The provider's `kubernetes` argument is not known yet.");
    this.client ??= connect(kubernetes as KubernetesSettings, stopped);
    return new ObjectApi(this.client, stopped);
  }
}

/** All that one operation on one resource works with. */
export class Context {
  public readonly inventory: Inventory;
  public readonly ownership: Ownership;
  private readonly drift: ManifestsState["drift"];
  private objectApi?: ObjectApi;

  constructor(
    public readonly run: ProviderRun,
    public readonly settings: Settings,
    prior?: ManifestsState | null,
  ) {
    this.inventory = new Inventory(prior?.inventory);
    this.drift = prior?.drift ?? {};
    this.ownership = new Ownership(settings.owner, prior?.owner ?? settings.owner, run.stack.helmReleases);
  }

  /** Whether refresh found that the object differs from the code, or could not check it. */
  public mayHaveDrifted(id: string): boolean {
    return id in this.drift || EVERY_OBJECT in this.drift;
  }

  public get api(): ObjectApi {
    return (this.objectApi ??= this.run.newApi());
  }

  public get managedFields(): ManagedFields {
    return new ManagedFields(this.api, this.ownership);
  }

  public timeLimit(seconds = this.settings.timeout_seconds): TimeLimit {
    return new TimeLimit(seconds, this.api.stopped);
  }
}
