import { setTimeout as sleep } from "node:timers/promises";
import { InterruptedError } from "./errors";

/** A wait ended before the thing waited for, which may still happen. */
export class WaitExpiredError extends Error {
  override readonly name = "WaitExpiredError";

  constructor(
    description: string,
    timeoutMs: number,
    readonly interrupted = false,
  ) {
    const limit = formatDuration(timeoutMs);
    super(
      interrupted
        ? `Interrupted while waiting for ${description} (the limit was ${limit}).`
        : `Timed out after ${limit} waiting for ${description}.`,
    );
  }
}

/** The pause before the next poll: a fixed share of the time waited so far, so that lateness stays in proportion. */
export function pollDelayMs(elapsedMs: number): number {
  return Math.min(Math.max(elapsedMs * 0.08, 80), 4_500);
}

/** Sleeps, and wakes early when the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(Math.ceil(ms), undefined, { signal }).catch(() => undefined);
}

/** One time limit shared by the successive waits of an operation. */
export class Deadline {
  private readonly endsAt: number;

  constructor(
    private readonly timeoutMs: number,
    private readonly signal?: AbortSignal,
  ) {
    this.endsAt = performance.now() + timeoutMs;
  }

  /** Whether the time is up or the signal has aborted. */
  get expired(): boolean {
    return this.signal?.aborted === true || performance.now() >= this.endsAt;
  }

  /** A deadline that ends `ms` from now, or with this one if that is sooner. */
  within(ms: number): Deadline {
    return performance.now() + ms < this.endsAt ? new Deadline(ms, this.signal) : this;
  }

  /**
   * Calls `check` until it returns something. `description` completes "waiting for".
   * A check under way is never abandoned, since it may be a write whose reply matters.
   */
  async poll<T>(description: string, check: () => Promise<T | undefined>): Promise<T> {
    const startedAt = performance.now();
    do {
      try {
        const result = await check();
        if (result !== undefined) return result;
      } catch (error) {
        if (!(error instanceof InterruptedError)) throw error;
        throw new WaitExpiredError(description, this.timeoutMs, true);
      }
      if (this.expired) break;
      const now = performance.now();
      await pause(Math.max(0, Math.min(pollDelayMs(now - startedAt), this.endsAt - now)), this.signal);
    } while (!this.signal?.aborted);
    throw new WaitExpiredError(description, this.timeoutMs, this.signal?.aborted);
  }
}

function formatDuration(ms: number): string {
  if (ms < 1_000) return `${Math.round(ms)}ms`;
  return ms % 60_000 === 0 ? `${ms / 60_000}m` : `${Math.round(ms / 100) / 10}s`;
}
