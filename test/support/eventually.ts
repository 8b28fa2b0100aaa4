import { setTimeout as sleep } from "node:timers/promises";

/** Runs `check` until it stops throwing. After two minutes it fails with the last error. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + 120_000; ; await sleep(150)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
