import { isDeepStrictEqual } from "node:util";
import { OvhClient } from "../../ovh/client";
import { ClusterApi } from "../../ovh/cluster";
import type { OvhConfiguration } from "../../ovh/configuration";
import { ClusterMemory, LiveCluster } from "../../ovh/live-cluster";
import { isFailedStatus } from "../../ovh/model";
import type { ResetListener } from "../../ovh/operations/reset-steps";
import type { Ticket } from "../../ovh/operations/reset-ticket";
import { rotateCluster, type RotationRequest } from "../../ovh/operations/rotation";
import { type Clock, Deadline, pause } from "../../ovh/wait";
import { durationMs, durationProblem } from "../../rules/duration";
import { NOTHING_CHANGED, OperationError } from "../errors";
import { type PendingStack, titleOf } from "../pipeline/result";
import { type OvhCluster, takeSnapshot } from "../reset/cluster";
import {
  type EarlierReset,
  type PreparedReset,
  type PrepareOptions,
  type ResetTarget,
  ROTATION,
} from "../reset/target";
import { type StoredTicket, TicketFile } from "./ticket-file";

/** As the provider's. On the Free plan, nodes are reinstalled one at a time. */
const LIMIT_MS = durationMs("10h");
/** Someone is waiting, and there is one cluster to ask about, so this looks three times as often as the provider. */
const EAGER_CLOCK: Clock = { now: () => performance.now(), pause: (ms, signal) => pause(Math.max(80, ms / 3), signal) };

/** A cluster, with what it takes to call OVH about it. */
export interface ReachableCluster extends OvhCluster {
  readonly api: ClusterApi;
  readonly configuration: OvhConfiguration;
}

export interface DirectSettings {
  /** Where a rotation without a reset resource is noted until it is done. @default "~/.kube/kubecreds/rotations" */
  readonly ticketFolder?: string;
  readonly signal?: AbortSignal;
}

/** A rotation that the command sends itself, with the provider's code. A file takes the place of state. */
export class DirectTarget implements ResetTarget {
  readonly kind = ROTATION;
  readonly resources = [];
  readonly earlier?: EarlierReset;
  private readonly settleMs = settleTimeMs();
  private readonly file: TicketFile;
  private stored?: StoredTicket;

  constructor(
    readonly path: string,
    readonly cluster: ReachableCluster,
    readonly leftToDeploy: PendingStack[],
    private readonly settings: DirectSettings,
  ) {
    this.file = new TicketFile(cluster.id, settings.ticketFolder);
    const stored = (this.stored = this.file.read());
    if (stored?.ticket.stage !== "running" && stored?.ticket.stage !== "finished") return;
    this.earlier = {
      sentAt: stored.sentAt,
      caFingerprintBefore: stored.ticket.ca_fingerprint ?? undefined,
      finish: () => this.run(undefined).then(() => this.awaitApiServer()),
    };
  }

  async prepare({ snapshot: { cluster } }: PrepareOptions): Promise<PreparedReset> {
    if (cluster && isFailedStatus(cluster.status)) {
      const problem = `${titleOf(this.cluster)} is in status ${cluster.status}. Look for the cause in the OVHcloud console.`;
      throw new OperationError("would-not-fire", `No rotation would fire: ${problem} ${NOTHING_CHANGED}`);
    }
    return {
      unrelated: [],
      send: async ({ admin, contentsId }) => {
        await this.run({ isOwed: true, needsCaChangeAfterApplyBegan: true }, admin?.caFingerprint);
        if (contentsId) await this.awaitApiServer();
        return { isStackApplied: false };
      },
    };
  }

  close(): void {
    this.store(undefined);
  }

  /** With no request, it sends a rotation only if the earlier one proves never to have arrived. */
  private async run(request: RotationRequest | undefined, caAtStart?: string): Promise<void> {
    const { api, configuration } = this.cluster;
    const { signal } = this.settings;
    // Another run may have begun while the question was open.
    this.stored = this.file.read() ?? (request ? undefined : this.stored);
    const earlier = this.stored?.ticket;
    const memory = new ClusterMemory();
    memory.caAtStart = request ? caAtStart : (earlier?.ca_fingerprint ?? undefined);
    // This client retries for longer than the one for the checks.
    const patientApi = new ClusterApi(new OvhClient(configuration, { signal }), api.serviceName, api.kubeId);
    const live = new LiveCluster(patientApi, this.settleMs, memory);

    let beforeCall = this.stored;
    const listener: ResetListener = {
      beforeCall: (ticket) => {
        beforeCall = this.stored;
        this.store({ sentAt: new Date().toISOString(), ticket });
      },
      callRefused: () => this.store(beforeCall),
      record: (ticket) => this.record(ticket),
    };
    try {
      await rotateCluster(
        { cluster: live, deadline: new Deadline(LIMIT_MS, signal, EAGER_CLOCK), listener },
        earlier,
        request,
      );
    } catch (cause) {
      throw this.explain(cause as Error);
    }
  }

  /** The status may be READY before the server answers. One that stays away shows in the proof. */
  private async awaitApiServer(): Promise<void> {
    await new Deadline(this.settleMs, this.settings.signal)
      .poll("the API server", async () => (await takeSnapshot(this.cluster)).contentsId)
      .catch(() => undefined);
  }

  private record(ticket: Ticket): void {
    const { stored } = this;
    if (stored && !isDeepStrictEqual(ticket, stored.ticket)) this.store({ ...stored, ticket });
  }

  private store(stored: StoredTicket | undefined): void {
    this.file.write(stored);
    this.stored = stored;
  }

  private explain(cause: Error): OperationError {
    const reset = `The rotation of ${titleOf(this.cluster)}`;
    const ticket = this.stored?.ticket;
    if (!ticket || ticket.stage === "unsent") {
      return new OperationError("reset-not-carried-out", `${reset} was not carried out. ${cause.message}`, { cause });
    }
    const hasSettings = ticket.ip_restrictions.length > 0 || ticket.oidc !== null;
    const settings = hasSettings
      ? ` It also puts back any lost IP restrictions and OIDC settings, from ${this.file.path}.`
      : "";
    if (ticket.stage === "failed") {
      const advice = `Once the cluster is READY, the same command sends a new rotation.${settings}`;
      return new OperationError("reset-failed", `${reset} has failed. ${cause.message} ${advice}`, { cause });
    }
    const advice = `Run the same command again on this machine, within a day. It waits for this rotation, and sends no second one.${settings}`;
    return new OperationError(
      "reset-unfinished",
      `${reset} is unfinished, and cannot be called off. ${cause.message} ${advice}`,
      { cause },
    );
  }
}

/**
 * A lockout that was killed during its rotation goes on from the new CA. The ticket must be seen through before
 * the audit, which would stop at lost access settings. A later `rotate` would also take it for its own rotation.
 */
export async function closeEarlierRotation(rotation: ResetTarget | undefined): Promise<void> {
  if (!rotation?.earlier) return;
  const { admin } = await takeSnapshot(rotation.cluster);
  if (!admin || admin.caFingerprint === rotation.earlier.caFingerprintBefore) return;
  await rotation.earlier.finish();
  rotation.close?.();
}

function settleTimeMs(): number {
  const settleTime = process.env.OVHKUBE_SETTLE_TIME || "1m";
  const problem = durationProblem(settleTime);
  if (problem) throw new Error(`OVHKUBE_SETTLE_TIME ${problem}.`);
  return durationMs(settleTime);
}
