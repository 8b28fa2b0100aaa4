import { channel } from "node:diagnostics_channel";
import { setTimeout as sleep } from "node:timers/promises";
import { InterruptedError } from "./errors";

/** How often a wait that sees nothing new says so. */
const REPORT_EVERY_MS = 30_000;

/** A wait ended before the thing waited for, which may still happen. */
export class WaitExpiredError extends Error {
  override readonly name = "WaitExpiredError";

  constructor(
    description: string,
    timeoutMs: number,
    readonly interrupted = false,
    readonly lastSeen?: string,
  ) {
    const limit = formatDuration(timeoutMs);
    super(
      (interrupted
        ? `Interrupted while waiting for ${description} (the limit was ${limit}).`
        : `Timed out after ${limit} waiting for ${description}.`) + lastSeenSentence(lastSeen),
    );
  }
}

/** The pause before the next poll: a fixed share of the time waited so far, so a long wait polls less often. */
export function pollDelayMs(elapsedMs: number): number {
  return Math.min(Math.max(elapsedMs * 0.08, 80), 4_500);
}

/** Sleeps, and wakes early when the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(Math.ceil(ms), undefined, { signal }).catch(() => undefined);
}

/** The time that waits go by, which a simulation can replace. */
export interface Clock {
  /** Milliseconds since any fixed moment. */
  now(): number;
  pause(ms: number, signal?: AbortSignal): Promise<void>;
}

const realClock: Clock = { now: () => performance.now(), pause };

/** One poll, which gives undefined to go on waiting. It tells `saw` what it found, in words that can follow "Last seen:". */
export type Check<T> = (saw: (description: string) => void) => Promise<T | undefined>;

/** One time limit shared by the successive waits of an operation. */
export class Deadline {
  private readonly endsAt: number;

  constructor(
    private readonly timeoutMs: number,
    private readonly signal?: AbortSignal,
    private readonly clock: Clock = realClock,
  ) {
    this.endsAt = clock.now() + timeoutMs;
  }

  /** Whether the time is up or the signal has aborted. */
  get expired(): boolean {
    return this.signal?.aborted === true || this.now() >= this.endsAt;
  }

  /** Milliseconds for measuring how long something has taken, and not the time of day. */
  now(): number {
    return this.clock.now();
  }

  /** A deadline that ends `ms` from now, or with this one if that is sooner. */
  within(ms: number): Deadline {
    return this.now() + ms < this.endsAt ? new Deadline(ms, this.signal, this.clock) : this;
  }

  /**
   * Calls `check` until it returns something. `description` completes "waiting for".
   * A check under way is never abandoned, since it may be a write whose reply matters.
   */
  async poll<T>(description: string, check: Check<T>): Promise<T> {
    const startedAt = this.now();
    let lastSeen: string | undefined;
    let reported: { lastSeen?: string; at: number } | undefined;
    do {
      try {
        const result = await check((seen) => (lastSeen = seen));
        if (result !== undefined) return result;
      } catch (error) {
        if (!(error instanceof InterruptedError)) throw error;
        throw new WaitExpiredError(description, this.timeoutMs, true, lastSeen);
      }
      if (this.expired) break;
      const now = this.now();
      const wasJustReported = reported && reported.lastSeen === lastSeen && now - reported.at < REPORT_EVERY_MS;
      if (!wasJustReported) {
        reported = { lastSeen, at: now };
        reportProgress(`Waiting for ${description} (${formatDuration(now - startedAt)}).${lastSeenSentence(lastSeen)}`);
      }
      await this.clock.pause(Math.max(0, Math.min(pollDelayMs(now - startedAt), this.endsAt - now)), this.signal);
    } while (!this.signal?.aborted);
    throw new WaitExpiredError(description, this.timeoutMs, this.signal?.aborted, lastSeen);
  }
}

function lastSeenSentence(lastSeen: string | undefined): string {
  return lastSeen === undefined ? "" : ` Last seen: ${lastSeen.replace(/\.$/, "")}.`;
}

function formatDuration(ms: number): string {
  if (ms < 1_000) return `${Math.round(ms)}ms`;
  return ms % 60_000 === 0 ? `${ms / 60_000}m` : `${Math.round(ms / 100) / 10}s`;
}

const progress = channel("cdktf-kubecreds:progress");

/** Says what is being waited for. It goes nowhere unless the program listens. */
export function reportProgress(line: string): void {
  progress.publish(line);
}

/** Gives the function that stops listening. */
export function onProgress(listener: (line: string) => void): () => void {
  const receive = (line: unknown): void => listener(line as string);
  progress.subscribe(receive);
  return () => void progress.unsubscribe(receive);
}
