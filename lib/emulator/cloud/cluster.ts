import { randomUUID } from "node:crypto";
import { Mutex } from "async-mutex";
import type { Behaviour } from "../behaviour";
import { Authority } from "../control-plane/authority";
import type { ControlPlane } from "../control-plane/control-plane";
import { renderKubeconfig } from "../control-plane/kubeconfig";
import { versions } from "./catalogue";
import type { ClusterSettings, Plan } from "./cluster-settings";
import { describeCustomization, enabledPlugins } from "./customization";
import { machinesOf } from "./machines";
import type { Steps } from "./operations";
import type { Node, Pool } from "./pool";
import type { Project } from "./project";
import { Refusal } from "./refusal";
import { Resource } from "./resource";
import type { Oidc } from "./schemas";

/** One managed cluster: its records, and the control plane that serves it. */
export class Cluster extends Resource {
  shortId = this.id.slice(0, 6);
  authority = new Authority(this.shortId);
  /** The CA being replaced, while a reset is under way. */
  outgoingAuthority?: Authority;
  storageId: string = randomUUID();
  serviceAccountKeyId: string = randomUUID();
  installed = false;
  /** The last part of its version. */
  patch: number;
  /** Absent if the emulator installs no add-ons. */
  addOnRelease?: number;
  oidc?: Oidc;
  ipRestrictions: string[] = [];
  pools: Pool[] = [];
  /** Held by the pool whose nodes are being reinstalled. */
  readonly reinstallation = new Mutex();
  readonly logSubscriptions = new Map<string, object>();

  constructor(
    private readonly project: Project,
    readonly region: string,
    readonly plan: Plan,
    public settings: ClusterSettings,
    public controlPlane: ControlPlane,
  ) {
    super(project.behaviour.creationStatus);
    this.patch = project.latestPatch;
    if (project.installsAddOns) this.addOnRelease = 1;
  }

  get behaviour(): Behaviour {
    return this.project.behaviour;
  }

  get fullVersion(): string {
    return `${this.settings.version}.${this.patch}${this.behaviour.versionSuffix ? "-2" : ""}`;
  }

  get nextVersion(): ClusterSettings["version"] | undefined {
    return versions[versions.indexOf(this.settings.version) + 1];
  }

  /** Refuses the call in a transitional status. An error status lets it through, so that it can repair the cluster. */
  requireIdle(): void {
    if (!this.status.endsWith("ERROR")) this.requireReady();
  }

  requireReady(): void {
    if (this.status !== "READY") throw this.notReady();
  }

  /** Brings the control plane in line with the records. */
  async serve(): Promise<void> {
    await this.controlPlane.start({
      authority: this.authority,
      storageId: this.storageId,
      serviceAccountKeyId: this.serviceAccountKeyId,
      version: this.fullVersion,
      admissionPlugins: enabledPlugins(this.settings.customization),
      oidc: this.oidc,
    });
    await this.installContents();
    this.installed = true;
    this.outgoingAuthority = undefined;
    await this.showNodes();
  }

  /** Moves to the latest patch of a version, which comes with a new release of the add-ons. */
  async upgradeTo(version: ClusterSettings["version"]): Promise<void> {
    const before = this.fullVersion;
    this.settings.version = version;
    this.patch = this.project.latestPatch;
    if (this.addOnRelease && this.fullVersion !== before) this.addOnRelease++;
    await this.serve();
  }

  async upgradeAddOns(): Promise<void> {
    if (!this.addOnRelease) throw new Error("The cluster has no add-ons. Start the emulator with add-ons on.");
    await this.queue.runExclusive(async () => {
      if (this.addOnRelease) this.addOnRelease++;
      await this.installContents();
    });
  }

  /** Brings the Node objects in line with the pools. */
  async showNodes(): Promise<void> {
    await this.controlPlane.workloads?.showMachines(
      this.pools.flatMap((pool) => machinesOf(pool, this.region, this.fullVersion)),
    );
  }

  /** The steps of `Pool.resizing`, which end once the Node objects have followed. */
  resizing(pool: Pool, unwanted?: Node[]): Steps {
    const steps = pool.resizing(unwanted);
    const finish = async (): Promise<void> => {
      await steps.finish?.();
      await this.showNodes();
    };
    return { ...steps, finish };
  }

  async kubeconfig(): Promise<string> {
    const { kubeconfigWhileInstalling, kubeconfigDuringReset, clientCertificate } = this.behaviour;
    if (!this.installed && kubeconfigWhileInstalling === "refused") throw this.notReady();
    if (this.outgoingAuthority && kubeconfigDuringReset === "error") throw this.notReady();
    const authority = (kubeconfigDuringReset === "oldCa" && this.outgoingAuthority) || this.authority;
    const client = await (clientCertificate === "fresh" ? authority.issueAdministrator() : authority.administrator());
    return renderKubeconfig(
      this.settings.name,
      await this.controlPlane.server(),
      await authority.certificate(),
      client,
    );
  }

  age(milliseconds: number): void {
    this.createdAt -= milliseconds;
    this.updatedAt -= milliseconds;
    this.authority.age(milliseconds);
  }

  describe(): object {
    const domain = `c1.${this.region.toLowerCase()}.k8s.ovh.invalid`;
    const isUpToDate = this.patch === this.project.latestPatch;
    const noUpgrade = this.behaviour.noUpgradeVersions === "empty" ? [] : null;
    return {
      ...this.settings,
      ...this.times(),
      id: this.id,
      region: this.region,
      plan: this.plan,
      status: this.status,
      url: this.controlPlane.address ?? `${this.shortId}.${domain}`,
      nodesUrl: `${this.shortId}.nodes.${domain}`,
      version: this.fullVersion,
      nextUpgradeVersions: this.nextVersion ? [this.nextVersion] : noUpgrade,
      customization: describeCustomization(this.settings.customization, this.behaviour),
      auditLogsSubscribed: this.logSubscriptions.size > 0,
      controlPlaneIsUpToDate: isUpToDate,
      isUpToDate,
    };
  }

  private async installContents(): Promise<void> {
    const { storageId, plan, addOnRelease } = this;
    await this.controlPlane.workloads?.install({ storageId, plan, addOnRelease });
  }

  private notReady(): Refusal {
    return new Refusal("busy", `Cluster ${this.id} is not ready: its status is ${this.status}`);
  }
}
