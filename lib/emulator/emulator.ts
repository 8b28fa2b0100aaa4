import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { directAccess } from "./api/app";
import type { Credentials } from "./api/authentication";
import type { Fault } from "./api/faults";
import type { Call, Gateway } from "./api/gateway";
import { parsePermissions, type Permissions } from "./api/permissions";
import { checkRoute } from "./api/routes";
import { changeBehaviour, type Behaviour } from "./behaviour";
import type { Hold, Operation } from "./cloud/operations";
import type { Project } from "./cloud/project";
import type { FailingImages } from "./workloads/failing-images";

/** The variables that point a client at an emulator. */
export type EmulatorEnvironment = Record<"OVH_ENDPOINT" | "OVH_ACCESS_TOKEN" | "OVH_CLOUD_PROJECT_SERVICE", string>;

const longestTimerMs = 2 ** 31 - 1;
const oldestAgeMs = 20 * 365 * 24 * 3_600_000;

export function checkDuration(name: string, value: number, limit: number = longestTimerMs): number {
  if (typeof value === "number" && value >= 0 && value <= limit) return value;
  throw new Error(`${name} must be a number from 0 to ${limit}, not ${value}.`);
}

/** A running emulator of OVHcloud's Managed Kubernetes API. Get one from `startEmulator`. */
export class Emulator {
  /** The scheme, host and port. OAuth2 tokens come from `<origin>/auth/oauth2/token`. */
  readonly origin: string;
  /** The variables that point a client at this emulator. */
  readonly env: EmulatorEnvironment;
  /** The id of its one project. */
  readonly serviceName: string;
  /** The access token, application keys and OAuth2 client that it accepts. */
  readonly credentials: Credentials;
  /** Every call received over HTTP, in order of arrival. */
  readonly calls: Call[];
  /** Every asynchronous operation, in the order in which they were accepted. */
  readonly operations: readonly Operation[];
  /** The current value of each switch. */
  readonly behaviour: Readonly<Behaviour>;
  /**
   * Calls the API as someone outside Terraform would, with a path such as `/kube/<id>/reset`. It throws on an error
   * status, is not recorded in `calls` and meets no fault.
   */
  readonly request: <T = unknown>(method: string, path: string, body?: unknown) => Promise<T>;
  private readonly project: Project;
  private stopped?: Promise<void>;

  /** @internal */
  constructor(
    private readonly gateway: Gateway,
    private readonly server: Server,
    private readonly images: FailingImages,
  ) {
    this.project = gateway.project;
    this.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    this.serviceName = this.project.serviceName;
    this.credentials = gateway.authentication.credentials;
    this.calls = gateway.calls;
    this.operations = this.project.operations.history;
    this.behaviour = this.project.behaviour;
    this.request = directAccess(gateway);
    this.env = {
      OVH_ENDPOINT: `${this.origin}/1.0`,
      OVH_ACCESS_TOKEN: this.credentials.accessToken,
      OVH_CLOUD_PROJECT_SERVICE: this.serviceName,
    };
  }

  /** The least time that each operation accepted from now on takes. */
  get operationMs(): number {
    return this.project.operations.durationMs;
  }

  set operationMs(value: number) {
    this.project.operations.durationMs = checkDuration("operationMs", value);
  }

  /** The delay before each call over HTTP is handled. */
  get latencyMs(): number {
    return this.gateway.latencyMs;
  }

  set latencyMs(value: number) {
    this.gateway.latencyMs = checkDuration("latencyMs", value);
  }

  /** How long each OAuth2 token issued from now on lasts: 3599 at first. */
  get tokenLifetimeSeconds(): number {
    return this.gateway.authentication.tokenLifetimeSeconds;
  }

  set tokenLifetimeSeconds(value: number) {
    this.gateway.authentication.tokenLifetimeSeconds = checkDuration("tokenLifetimeSeconds", value);
  }

  /**
   * The images whose containers exit with an error, in every cluster. A name with no tag stands for all its tags.
   * Pods that have not finished follow a change within a second.
   */
  get failingImages(): readonly string[] {
    return this.images.names;
  }

  set failingImages(names: readonly string[]) {
    this.images.names = names;
  }

  /** Changes the given switches and keeps the others. Pass `defaultBehaviour` to start over. */
  setBehaviour(changes: Partial<Behaviour>): void {
    changeBehaviour(this.project.behaviour, changes);
  }

  /** Limits what its credentials may do over HTTP, in place of any earlier limits. Pass `{}` to allow everything. */
  setPermissions(permissions: Permissions): void {
    this.gateway.permissions = parsePermissions(permissions);
  }

  /** Resolves once no operation is in progress, held ones included. */
  settled(): Promise<void> {
    return this.project.operations.settled();
  }

  /** Creates a cluster, in GRA11 unless `body` says otherwise, and waits until it is READY. */
  async createCluster(body: object = {}): Promise<{ id: string; kubeconfig: string }> {
    const { id } = await this.request<{ id: string }>("POST", "/kube", { name: "test", region: "GRA11", ...body });
    await this.project.operations.finished(id);
    return { id, kubeconfig: await this.kubeconfig(id) };
  }

  /** Fetches a cluster's kubeconfig. */
  async kubeconfig(id: string): Promise<string> {
    return (await this.request<{ content: string }>("POST", `/kube/${id}/kubeconfig`)).content;
  }

  /** Makes the next calls to a route go wrong. */
  injectFault(fault: Fault): void {
    this.gateway.faults.inject(fault);
  }

  /** Drops the waiting faults, sets the clock right, and makes READY whatever `errorStatus` left in error. */
  clearFaults(): void {
    this.gateway.clearFaults();
  }

  /** Keeps the next operation that `route` starts, or else the next of all, in its transitional status. */
  holdOperation(route?: string): Hold {
    checkRoute(route);
    return this.project.operations.hold(route);
  }

  /** Takes a cluster's API server down while its status stays READY. Either reset brings it back. */
  async stopApiServer(id: string): Promise<void> {
    await this.project.cluster(id).controlPlane.stop();
  }

  /** Brings a stopped API server back, with its objects and its CA. */
  async startApiServer(id: string): Promise<void> {
    await this.project.cluster(id).serve();
  }

  /** Gives a cluster a status, such as MAINTENANCE, until its next operation ends or this is called again. */
  setClusterStatus(id: string, status: string): void {
    this.project.cluster(id).setStatus(status);
  }

  /**
   * Backdates a cluster's creation and its CA. Kubeconfigs keep working, as the CA's key stays, but the CA's
   * certificate has new dates and so a new fingerprint.
   */
  ageCluster(id: string, milliseconds: number): void {
    this.project.cluster(id).age(checkDuration("milliseconds", milliseconds, oldestAgeMs));
  }

  /** Replaces a cluster's add-ons with their next release, as OVH does unasked: new images, and one more right. */
  async upgradeAddOns(id: string): Promise<void> {
    await this.project.cluster(id).upgradeAddOns();
  }

  /** Releases a patch of every Kubernetes version. Existing clusters are out of date until a call upgrades them. */
  releasePatch(): void {
    this.project.latestPatch++;
  }

  /** Resizes a pool as the autoscaler would, and waits for its nodes. The pool must have `autoscale` on. */
  async autoscale(id: string, poolId: string, desiredNodes: number): Promise<void> {
    const path = `/kube/${id}/nodepool/${poolId}`;
    const pool = await this.request<{ autoscale: boolean }>("GET", path);
    if (!pool.autoscale) throw new Error(`The autoscaler leaves pool ${poolId} alone: turn its autoscale on first.`);
    await this.request("PUT", path, { desiredNodes });
    await this.project.operations.finished(poolId);
  }

  /** Stops the API and every control plane, and removes their files. */
  stop(): Promise<void> {
    this.stopped ??= (async () => {
      this.server.close();
      this.server.closeAllConnections();
      await this.project.close();
    })();
    return this.stopped;
  }
}
