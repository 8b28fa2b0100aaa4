import { setTimeout as sleep } from "node:timers/promises";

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
