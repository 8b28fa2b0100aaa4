import { isBusyRefusal, OutcomeUnknownError } from "../../ovh/errors";
import { Deadline } from "../../ovh/wait";
import { messageOf } from "../../plugin/diagnostics";

export const MAX_SENDS = 3;

/** Repeats a write for as long as OVH refuses it because the cluster is busy. */
export async function whenFree<T>(deadline: Deadline, write: () => Promise<T>): Promise<T> {
  let refusal: unknown;
  try {
    const accepted = await deadline.poll("OVH to accept the call", async () => {
      refusal = undefined;
      try {
        return { result: await write() };
      } catch (error) {
        if (!isBusyRefusal(error)) throw error;
        refusal = error;
        return undefined;
      }
    });
    return accepted.result;
  } catch (error) {
    throw refusal ? new Error(`${messageOf(error)} Its last answer: ${messageOf(refusal)}`) : error;
  }
}

export interface UnrepeatableCall<T> {
  readonly description: string;
  send(): Promise<T>;
  /** Looks for what the call would have made. */
  findEffect(): Promise<T | undefined>;
}

/** After a lost reply, sends the call again only if `settleMs` of looking shows that it had no effect. */
export async function sendOnce<T>(deadline: Deadline, settleMs: number, call: UnrepeatableCall<T>): Promise<T> {
  for (let sends = 1; ; sends++) {
    try {
      return await whenFree(deadline, call.send);
    } catch (error) {
      if (!(error instanceof OutcomeUnknownError)) throw error;
      const givesUpAt = Date.now() + settleMs;
      const { effect } = await deadline.poll(`a sign of ${call.description}, whose reply was lost`, async () => {
        const isLastLook = Date.now() > givesUpAt;
        const found = await call.findEffect();
        return found !== undefined || isLastLook ? { effect: found } : undefined;
      });
      if (effect !== undefined) return effect;
      if (sends === MAX_SENDS) throw error;
    }
  }
}
