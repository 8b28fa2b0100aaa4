import type { KubeClient } from "../../kube/client";
import { inParallel } from "../../ovh/concurrency";
import type { HeldCredential } from "../proof/credentials";
import { mayHaveExpired, requestToken } from "../proof/other-tokens";
import { type Answer, CredentialChecker } from "../proof/verdicts";
import { isAboutObject } from "./accounts";
import { keyOf, type ObjectName, objectPath, reasonOf, retrying, type ServiceAccount } from "./objects";

const LIFETIME_SECONDS = 3_600;
/** It has no rights of its own. */
const CONTROL_ACCOUNT = { namespace: "kube-public", name: "default" };

interface Sample {
  readonly secret: HeldCredential["secret"];
  /** By this machine's clock. */
  readonly expiresAt: number;
}

/** A checker that has just seen a new token accepted, so that a refusal says something about the old one. */
export function openChecker(client: KubeClient, signal: AbortSignal): Promise<CredentialChecker> {
  return CredentialChecker.open(async () => {
    const { secret } = await requestSample(client, CONTROL_ACCOUNT);
    if ("missingBecause" in secret) throw new Error(secret.missingBecause);
    return { server: client.server, current: secret };
  }, signal);
}

/** A token for each account, such as a former admin may hold. They stay in memory. */
export class AccountSamples {
  private readonly samples = new Map<string, Sample>();

  /** Requests one for each account that has none with half its lifetime left. */
  async request(client: KubeClient, accounts: ServiceAccount[], signal: AbortSignal): Promise<void> {
    const halfLife = Date.now() + (LIFETIME_SECONDS * 1_000) / 2;
    const lacking = accounts.filter(({ metadata }) => (this.samples.get(keyOf(metadata))?.expiresAt ?? 0) < halfLife);
    await inParallel(lacking, async ({ metadata }) => {
      signal.throwIfAborted();
      this.samples.set(keyOf(metadata), await requestSample(client, metadata));
    });
  }

  /** The server's answers, by `namespace/name`. It waits for a refusal where one `isDue`. */
  async present(checker: CredentialChecker, isDue: (account: string) => boolean): Promise<Map<string, Answer>> {
    const held = [...this.samples].map(([name, { secret, expiresAt }]): HeldCredential => {
      const hasExpired = !("missingBecause" in secret) && mayHaveExpired({ expiresAt });
      return { name, kind: "token", secret: hasExpired ? { missingBecause: "the sample token has expired" } : secret };
    });
    const verdicts = await checker.check(held, ({ name }) => isDue(name));
    return new Map(verdicts.map(({ name, verdict, reason }) => [name, { verdict, reason }]));
  }
}

async function requestSample(client: KubeClient, account: ObjectName): Promise<Sample> {
  try {
    const path = objectPath("serviceaccounts", account);
    const { token, expiresAt } = await retrying(() => requestToken(client, path, LIFETIME_SECONDS));
    return { secret: { token }, expiresAt };
  } catch (error) {
    if (!isAboutObject(error)) throw error;
    return { secret: { missingBecause: `no sample token could be requested: ${reasonOf(error)}` }, expiresAt: 0 };
  }
}
