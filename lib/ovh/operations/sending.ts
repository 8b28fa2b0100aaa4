import { ClusterApi } from "../cluster";
import { InterruptedError, isRefusal, OutcomeUnknownError, OvhApiError } from "../errors";
import { isTransitional } from "../model";
import { Deadline } from "../wait";

export const MAX_SENDS = 3;

const LONGEST_GRACE_MS = 5_000;

/** What a write is about, and so what may be too busy for it. A `LiveCluster` is one. */
export interface WriteTarget {
  readonly settleMs: number;
  /** Absent for the creation of a cluster. */
  readonly api?: Pick<ClusterApi, "get" | "getPool">;
  readonly poolId?: string;
}

interface Statuses {
  readonly inWords: string;
  readonly isBusy: boolean;
}

/** What cannot be read does not count as busy, so that the refusal itself is reported. */
async function readStatuses({ api, poolId }: WriteTarget): Promise<Statuses> {
  const reads = { cluster: api?.get(), pool: poolId === undefined ? undefined : api?.getPool(poolId) };
  const seen = await Promise.all(
    Object.entries(reads).map(async ([noun, read]) => {
      const found = await read?.catch((error: unknown) => {
        if (error instanceof InterruptedError) throw error;
      });
      return found ? [{ noun, status: found.status }] : [];
    }),
  );
  return {
    inWords: seen.flatMap((found) => found.map(({ noun, status }) => `the ${noun} is ${status}, and `)).join(""),
    isBusy: seen.flat().some(({ status }) => isTransitional(status)),
  };
}

/**
 * Sends a write, and sends it again if OVH refused it only because other work was under way. Neither the status code
 * nor the wording tells which refusals those are, so the statuses of the cluster and the pool decide. Work may have
 * ended just before they were read, or not show yet, so a refusal is final when it is repeated after a few quiet seconds.
 */
export async function whenFree<T>(deadline: Deadline, target: WriteTarget, write: () => Promise<T>): Promise<T> {
  const graceMs = Math.min(target.settleMs / 4, LONGEST_GRACE_MS);
  let refused: { error: OvhApiError; statuses: Statuses; at: number } | undefined;

  const accepted = await deadline.poll("OVH to accept the call", async (saw) => {
    let wasQuiet = false;
    if (refused) {
      const statuses = await readStatuses(target);
      saw(statuses.inWords + refused.error.message);
      const isUnchanged = statuses.inWords === refused.statuses.inWords;
      if (isUnchanged && (statuses.isBusy || deadline.now() < refused.at + graceMs)) return undefined;
      wasQuiet = isUnchanged;
    }
    try {
      return { result: await write() };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const statuses = await readStatuses(target);
      if (wasQuiet && !statuses.isBusy) throw error;
      saw(statuses.inWords + error.message);
      refused = { error, statuses, at: deadline.now() };
      return undefined;
    }
  });
  return accepted.result;
}

export interface UnrepeatableCall<T> {
  readonly description: string;
  send(): Promise<T>;
  /** Looks for what the call would have made. */
  findEffect(): Promise<T | undefined>;
}

/** After a lost reply, sends the call again only if `settleMs` of looking shows that it had no effect. */
export async function sendOnce<T>(deadline: Deadline, target: WriteTarget, call: UnrepeatableCall<T>): Promise<T> {
  for (let sends = 1; ; sends++) {
    try {
      return await whenFree(deadline, target, call.send);
    } catch (error) {
      if (!(error instanceof OutcomeUnknownError)) throw error;
      const givesUpAt = deadline.now() + target.settleMs;
      const { effect } = await deadline.poll(`a sign of ${call.description}, whose reply was lost`, async (saw) => {
        saw(`no sign of it, after ${error.message}`);
        const isLastLook = deadline.now() > givesUpAt;
        const found = await call.findEffect();
        return found !== undefined || isLastLook ? { effect: found } : undefined;
      });
      if (effect !== undefined) return effect;
      if (sends === MAX_SENDS) throw error;
    }
  }
}
