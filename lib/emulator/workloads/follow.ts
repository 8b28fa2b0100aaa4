import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { tolerate, type Api, type KubeObject } from "./api";

const intervalMs = 1_000;

/** Runs `work` now and after each pause, until the connection is closed. */
export async function repeat(
  api: Api,
  work: () => Promise<void> | void,
  report: (error: Error) => void,
): Promise<void> {
  while (!api.signal.aborted) {
    try {
      await work();
    } catch (error) {
      report(error as Error);
    }
    await sleep(intervalMs, undefined, { signal: api.signal }).catch(() => undefined);
  }
}

/**
 * Calls `tend` on each object of a core resource: when it changes, and again every second, which retries a failure
 * and lets time pass. `tend` must do nothing to an object that is already as it should be.
 */
export function follow<T extends KubeObject>(
  api: Api,
  resource: string,
  tend: (object: T) => Promise<void>,
  report: (error: Error) => void,
): void {
  const known = new Map<string, T>();
  // After a conflict or a deletion, the watch brings the newer state.
  const visit = (object: T): Promise<void> => tend(object).catch(tolerate(404, 409)).catch(report);

  const watch = async (): Promise<void> => {
    // A watch that names no version begins with every object that exists.
    const events = await api.open("GET", `/api/v1/${resource}?watch=true`);
    known.clear();
    for await (const line of createInterface(events)) {
      const { type, object } = JSON.parse(line) as { type: string; object: T };
      if (type === "DELETED") known.delete(object.metadata.uid);
      if (type !== "ADDED" && type !== "MODIFIED") continue;
      known.set(object.metadata.uid, object);
      await visit(object);
    }
  };
  const revisit = async (): Promise<void> => {
    for (const object of known.values()) await visit(object);
  };
  void repeat(api, watch, report);
  void repeat(api, revisit, report);
}
