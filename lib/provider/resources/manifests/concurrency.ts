import { setTimeout as sleep } from "node:timers/promises";

const PARALLEL_REQUESTS = 16;

/** Runs `action` for several items at a time. After an error it starts no more, and throws once the others have ended. */
export async function inParallel<T>(items: Iterable<T>, action: (item: T) => Promise<unknown>): Promise<void> {
  const queue = [...items].values();
  const errors: unknown[] = [];
  const work = async (): Promise<void> => {
    for (let next = queue.next(); !next.done && errors.length === 0; next = queue.next()) {
      await action(next.value).catch((error: unknown) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work));
  if (errors.length > 0) throw errors[0];
}

/** A time limit that one or more waits share. */
export class TimeLimit {
  private readonly endsAt: number;

  constructor(
    public readonly seconds: number,
    private readonly stopped: AbortSignal,
  ) {
    this.endsAt = Date.now() + seconds * 1000;
  }

  /** Calls `isDone` at growing intervals. Gives false if the time ran out first. */
  public async until(isDone: () => Promise<boolean>): Promise<boolean> {
    for (let interval = 50; !(await isDone()); interval = Math.min(interval * 1.5, 2000)) {
      const remaining = this.endsAt - Date.now();
      if (remaining <= 0) return false;
      await pause(Math.min(interval, remaining), this.stopped);
    }
    return true;
  }
}

export async function pause(ms: number, stopped: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal: stopped }).catch(() => {
    throw new Error("The run was interrupted.");
  });
}
