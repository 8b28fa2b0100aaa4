import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Behaviour } from "../behaviour";
import type { Resource } from "./resource";

/** The work of one asynchronous operation. */
export interface Steps {
  /** The status shown meanwhile. */
  readonly status: string;
  /** Runs as the status appears. */
  begin?(): Promise<void> | void;
  /** Runs once the operation has lasted long enough, before READY. */
  finish?(): Promise<void> | void;
}

/** How a fault bends an operation. */
export interface Disturbance {
  readonly lagMs?: number;
  readonly hidesStatus?: boolean;
  readonly endStatus?: string;
}

/** Starts an operation on behalf of the current call. */
export type StartOperation = (subject: Resource, steps: Steps) => void;

/** An asynchronous operation, past or present. Times are in milliseconds since the epoch. */
export interface Operation {
  /** The route of the call that started it. */
  readonly route: string;
  /** The id of its cluster, pool or log operation. */
  readonly id: string;
  readonly startedAt: number;
  finishedAt?: number;
  /** Why the emulator could not carry it out, such as a control plane that did not start. */
  error?: string;
}

/** An operation kept from finishing. */
export interface Hold {
  /** Resolves once an operation has begun and is being held. */
  readonly started: Promise<void>;
  /** Lets it finish. If none has begun, none will be held. */
  release(): void;
}

interface Gate {
  readonly route?: string;
  /** Reports the arrival, and resolves on release. */
  pass(): Promise<void>;
}

export const defaultLagMs = 500;

/** Runs the cloud's asynchronous operations. */
export class Operations {
  readonly history: Operation[] = [];
  private readonly inProgress = new Map<Operation, Promise<void>>();
  private readonly waitingGates = new Set<Gate>();
  private readonly holds = new Set<Hold>();
  private readonly failedByFault = new Map<Resource, string>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly behaviour: Behaviour,
    public durationMs: number,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  start(route: string, subject: Resource, steps: Steps, disturbance: Disturbance = {}): void {
    const operation: Operation = { route, id: subject.id, startedAt: Date.now() };
    this.history.push(operation);
    const gate = [...this.waitingGates].find((candidate) => (candidate.route ?? route) === route);
    if (gate) this.waitingGates.delete(gate);
    const lagMs = disturbance.lagMs ?? (this.behaviour.statusChange === "late" ? defaultLagMs : 0);
    const { durationMs } = this;
    const showStatus = (): void => {
      if (!disturbance.hidesStatus) subject.setStatus(steps.status);
    };
    if (lagMs === 0) showStatus();

    const work = subject.queue
      .runExclusive(async () => {
        if (lagMs > 0) await this.pause(lagMs);
        if (subject.status === "DELETED") return;
        if (subject.status !== "DELETING") showStatus();
        await steps.begin?.();
        await Promise.all([this.pause(durationMs), gate?.pass()]);
        this.stopping.signal.throwIfAborted();
        const isFailedDeletion = disturbance.endStatus && steps.status === "DELETING";
        if (!isFailedDeletion) await steps.finish?.();
        subject.setStatus(disturbance.endStatus ?? "READY");
        if (disturbance.endStatus) this.failedByFault.set(subject, disturbance.endStatus);
      })
      .catch((error: Error) => {
        if (this.stopping.signal.aborted) return;
        subject.setStatus("ERROR");
        operation.error = error.message;
        process.emitWarning(`The emulator could not carry out ${route}: ${error.message}`);
      })
      .finally(() => {
        operation.finishedAt = Date.now();
        this.inProgress.delete(operation);
      });
    this.inProgress.set(operation, work);
  }

  hold(route?: string): Hold {
    let arrive = (): void => undefined;
    let open = (): void => undefined;
    const started = new Promise<void>((resolve) => (arrive = resolve));
    const released = new Promise<void>((resolve) => (open = resolve));
    const gate = { route, pass: () => (arrive(), released) };
    const hold = {
      started,
      release: () => {
        this.waitingGates.delete(gate);
        this.holds.delete(hold);
        open();
      },
    };
    this.waitingGates.add(gate);
    this.holds.add(hold);
    return hold;
  }

  /** Makes READY again whatever a fault left in an error status. */
  recover(): void {
    for (const [subject, status] of this.failedByFault) {
      if (subject.status === status) subject.setStatus("READY");
    }
    this.failedByFault.clear();
  }

  async settled(): Promise<void> {
    while (this.inProgress.size > 0) await Promise.all(this.inProgress.values());
  }

  /** Waits for the latest operation on one resource, and throws if it failed. */
  async finished(id: string): Promise<void> {
    const operation = this.history.findLast((candidate) => candidate.id === id);
    if (operation) await this.inProgress.get(operation);
    if (operation?.error) throw new Error(operation.error);
  }

  /** Cuts every operation short. */
  abort(): void {
    this.stopping.abort();
    for (const hold of this.holds) hold.release();
  }

  /** Rejects if the emulator stops meanwhile. */
  pause(milliseconds: number): Promise<void> {
    return sleep(milliseconds, undefined, { signal: this.stopping.signal });
  }
}
