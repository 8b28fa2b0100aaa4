import { setTimeout as sleep } from "node:timers/promises";
import { Semaphore } from "async-mutex";
import type { ApiServer, Credential } from "../../kube/client";
import { probe } from "../../kube/probe";
import { CALLS_AT_ONCE } from "../../ovh/concurrency";
import type { CredentialDescription, HeldCredential, MissingCredential } from "./credentials";

const POLL_MS = 500;
/** An API server remembers a good token for ten seconds. */
const PATIENCE_MS = 30_000;

export interface Answer {
  readonly verdict: "refused" | "accepted" | "not checked";
  /** Why it was not checked. */
  readonly reason?: string;
}

/** What the API server made of an old credential. */
export interface CredentialVerdict extends CredentialDescription, Answer {
  readonly checkedAt: string;
}

/** Asks one API server, trusted by its current CA, what it makes of old credentials. */
export class CredentialChecker {
  /** `current` must work, or a server that refuses everyone would pass for proof. */
  static async open(
    reach: () => Promise<{ server: ApiServer; current: Credential }>,
    signal: AbortSignal,
    patienceMs = PATIENCE_MS,
  ): Promise<CredentialChecker> {
    try {
      const { server, current } = await reach();
      const checker = new CredentialChecker(server, signal, patienceMs);
      const { verdict, reason = "the server refuses the new credential too" } = await checker.present(current);
      return verdict === "accepted" ? checker : new CredentialChecker(new Error(reason), signal, 0);
    } catch (error) {
      return new CredentialChecker(error as Error, signal, 0);
    }
  }

  private readonly calls = new Semaphore(CALLS_AT_ONCE);

  private constructor(
    /** Or why it cannot be asked. */
    private readonly server: ApiServer | Error,
    private readonly signal: AbortSignal,
    private readonly patienceMs: number,
  ) {}

  /** `isDue` tells a credential whose refusal is worth waiting for. */
  check(credentials: HeldCredential[], isDue: (credential: HeldCredential) => boolean): Promise<CredentialVerdict[]> {
    const deadline = performance.now() + this.patienceMs;
    return Promise.all(
      credentials.map(async (credential) => {
        const { secret, ...described } = credential;
        const mayChange = !("missingBecause" in secret) && !credential.keptBecause && isDue(credential);
        let answer = await this.present(secret);
        while (mayChange && answer.verdict !== "refused" && performance.now() < deadline && !this.signal.aborted) {
          await sleep(POLL_MS);
          const next = await this.present(secret);
          // A server that then falls silent has still accepted it.
          if (next.verdict !== "not checked" || answer.verdict !== "accepted") answer = next;
        }
        return { ...described, ...answer, checkedAt: new Date().toISOString() };
      }),
    );
  }

  async present(credential: Credential | MissingCredential): Promise<Answer> {
    const { server, signal } = this;
    if ("missingBecause" in credential) return { verdict: "not checked", reason: credential.missingBecause };
    if (server instanceof Error) return { verdict: "not checked", reason: server.message };
    const { answer, error } = await this.calls.runExclusive(() =>
      probe(server, credential, { signal, timeoutMs: 10_000 }),
    );
    return answer === "accepted" || answer === "refused"
      ? { verdict: answer }
      : { verdict: "not checked", reason: error?.message };
  }
}

export function isFailure({ verdict, keptBecause }: CredentialVerdict): boolean {
  return verdict === "accepted" && !keptBecause;
}
