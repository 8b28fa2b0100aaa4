import type { FaultKind } from "../../../../lib/emulator";
import { InterruptedError, OutcomeUnknownError, OvhApiError } from "../../../../lib/ovh/errors";

export const SETTLE_MS = 400;
const WORK_MS = 300;

export type Kind = "rotation" | "wipe";
/** The emulator's faults, and two that it makes by their options: a start after the settle time, and slow work. */
export type Fault = FaultKind | "lostReplyAndLateStart" | "slowWork";

interface Operation {
  kind: Kind;
  startsAt: number;
  endsAt: number;
  hidesStatus?: boolean;
  endStatus?: string;
  begun?: boolean;
}

/** What OVH's documentation leaves open. */
export interface Habits {
  rotationLosesRestrictions: boolean;
  servesNewCaEarly: boolean;
}

/** One cluster on a simulated clock, answering as `OvhClient` does once its own retries are over. */
export class SimulatedOvh {
  time = 0;
  status = "READY";
  ca = 1;
  contents = 1;
  ips: string[] = [];
  /** A fault for the next call that reads the cluster, that resets it, or that does so in one way. */
  faults: { reset?: Fault; read?: Fault; wipe?: Fault; rotation?: Fault } = {};
  onReset: (kind: Kind) => void = () => {};
  onLoss: (ips: string[], kind: Kind) => void = () => {};
  private operations: Operation[] = [];
  private updatedAt = 0;
  private driftMs = 0;

  constructor(private readonly habits: Habits) {}

  get isAnswering() {
    return !this.operations[0]?.begun && this.status === "READY";
  }

  /** Whether a reset is on its way that neither the status nor the API server shows. */
  get hidesWork() {
    return this.operations.length > 0 && this.status === "READY";
  }

  get isAtRest() {
    return this.operations.length === 0;
  }

  pass(ms: number) {
    this.time += ms;
    for (let next = this.operations[0]; next && next.startsAt <= this.time; next = this.operations[0]) {
      if (!next.begun) this.begin(next);
      if (next.endsAt > this.time) return;
      if (!this.habits.servesNewCaEarly) this.ca++;
      this.show(next.endStatus ?? "READY");
      this.operations.shift();
    }
  }

  start(kind: Kind, fault?: Fault) {
    const lateMs = { lateStatus: SETTLE_MS / 2, lostReplyAndLateStart: SETTLE_MS * 3 }[fault as string] ?? 0;
    const startsAt = Math.max(this.time + lateMs, this.operations.at(-1)?.endsAt ?? 0);
    const endsAt = startsAt + (fault === "slowWork" ? 12 * WORK_MS : WORK_MS);
    const endStatus = fault === "errorStatus" ? "ERROR" : undefined;
    this.operations.push({ kind, startsAt, endsAt, hidesStatus: fault === "neverStatus", endStatus });
    this.pass(0);
  }

  repair() {
    if (this.status === "ERROR") this.show("READY");
  }

  /** `step` is called before and after each call, which is where a run may be stopped or killed. */
  client(signal: AbortSignal, step: () => void) {
    return {
      signal,
      now: async () => this.time + this.driftMs,
      request: async (method: string, path: string, body: any) => {
        step();
        if (signal.aborted) throw new InterruptedError(path);
        this.pass(10);
        try {
          return this.answer(`${method} ${path.slice(path.indexOf("/kube/k") + 7)}`, body);
        } finally {
          step();
        }
      },
    };
  }

  private answer(route: string, body: any) {
    switch (route) {
      case "GET ":
        this.disturbRead();
        return { id: "k", name: "prod", status: this.status, version: "1.34.1", updatedAt: String(this.updatedAt) };
      case "POST /kubeconfig":
        return { content: JSON.stringify({ caFingerprint: `ca${this.ca}` }) };
      case "GET /ipRestrictions":
        return this.ips;
      case "PUT /ipRestrictions":
        return (this.ips = body.ips);
      case "GET /openIdConnect":
        return null;
      case "POST /kubeconfig/reset":
        return this.reset("rotation");
      case "POST /reset":
        return this.reset("wipe");
    }
    throw new Error(`The simulation has no route ${route}.`);
  }

  private disturbRead() {
    const fault = this.faults.read;
    this.faults.read = undefined;
    if (fault === "serverError" || fault === "forbidden") throw refusal(fault === "forbidden" ? 403 : 500);
    if (fault) this.pass(100);
  }

  private reset(kind: Kind) {
    const fault = this.faults.reset ?? this.faults[kind];
    this.faults.reset = this.faults[kind] = undefined;
    const isFree = this.status === "READY" || (kind === "wipe" && this.status === "ERROR");
    if (!isFree || fault === "busy") throw refusal(409);
    if (fault === "forbidden") throw refusal(403);
    if (fault === "notFoundAfterCreate") throw refusal(404);
    if (fault === "serverError" || fault === "htmlError" || fault === "dropConnection") throw unknownOutcome();
    // The client gets past these by sending again.
    if (fault === "rateLimit" || fault === "expiredToken" || fault === "clockDrift") this.pass(200);
    if (fault === "clockDrift") this.driftMs += 3_600_000;

    this.onReset(kind);
    this.start(kind, fault);
    if (fault === "lostReply" || fault === "lostReplyAndLateStart") throw unknownOutcome();
    return null;
  }

  private begin(operation: Operation) {
    operation.begun = true;
    if (!operation.hidesStatus) this.show("REDEPLOYING");
    if (this.habits.servesNewCaEarly) this.ca++;
    if (operation.kind === "wipe") this.contents++;
    if (this.ips.length > 0 && (operation.kind === "wipe" || this.habits.rotationLosesRestrictions)) {
      this.onLoss(this.ips, operation.kind);
      this.ips = [];
    }
  }

  private show(status: string) {
    this.status = status;
    this.updatedAt++;
  }
}

const refusal = (status: number) => new OvhApiError({ call: "the call", status, ovhMessage: "Refused" });
const unknownOutcome = () => new OutcomeUnknownError("The call", new Error("no reply"));
