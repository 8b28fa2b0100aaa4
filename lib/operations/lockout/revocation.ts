import { setTimeout as sleep } from "node:timers/promises";
import { counted } from "../../rules/text";
import type { Answer } from "../proof/verdicts";
import { replaceAccounts, restoreAccounts, type StepContext } from "./accounts";
import { findDependents } from "./dependents";
import {
  keyOf,
  keysOf,
  listAccounts,
  type LiveObject,
  type ObjectProblem,
  serverTime,
  type ServiceAccount,
} from "./objects";
import { accountsInChangedSecrets, listOtherSecrets } from "./other-secrets";
import { findCriticalNamespaces, holdsDeadToken, listRunningPods, type Pod, reasonToLeave, secretsOf } from "./pods";
import { restartPods } from "./restart-pods";
import { AccountSamples, openChecker } from "./samples";
import { accountOf, listTokenSecrets, removeTokenSecrets, restoreTokenSecrets } from "./token-secrets";

/** An API server remembers a good token for ten seconds. */
const TOKEN_CACHE_MS = 12_000;
/** It honours the tokens of an account that is being deleted for this long. */
const DELETION_LEEWAY_MS = 60_000;
const POD_TIMEOUT_MS = 10 * 60_000;

export interface Timings {
  /** How long a disruption budget may refuse an eviction, and how long a new pod may take to be ready. @default 600000 */
  readonly podTimeoutMs?: number;
  /** How long the API server may go on accepting a token that has ended. @default 12000 */
  readonly tokenCacheMs?: number;
}

/** The steps that end and renew the service-account tokens of one cluster, and what they have found. */
export class TokenRevocation {
  /** By `namespace/name`. */
  readonly accountProblems = new Map<string, ObjectProblem>();
  readonly secretProblems = new Map<string, ObjectProblem>();
  readonly podProblems = new Map<string, ObjectProblem>();
  private readonly samples = new AccountSamples();
  private secretsBeforeReplacement: LiveObject[] = [];

  constructor(
    /** A rotation changes its client. */
    private readonly context: () => StepContext,
    private readonly timings: Timings,
    private readonly report: (message: string) => void,
  ) {}

  async restoreAccounts(): Promise<void> {
    if (this.context().journal.saved("serviceaccounts").length === 0) return;
    this.report("Putting back the accounts that the earlier run was replacing");
    record(this.accountProblems, await restoreAccounts(this.context()));
  }

  /** Notes each account's UID, and requests a token for it. */
  async takeSamples(): Promise<ServiceAccount[]> {
    const { client, journal, signal } = this.context();
    const accounts = await listAccounts(client);
    for (const { metadata } of accounts) journal.progress.accounts[keyOf(metadata)] ??= { oldUid: metadata.uid };
    await this.samples.request(client, accounts, signal);
    return accounts;
  }

  /** Notes the server's answer to each sample. With `wait`, it gives the refusals time to come. */
  async presentSamples(wait: boolean): Promise<Answer[]> {
    const { client, journal, signal } = this.context();
    const isDue = (account: string): boolean => wait && !this.accountProblems.has(account);
    const answers = await this.samples.present(await openChecker(client, signal), isDue);
    for (const [account, answer] of answers) Object.assign(journal.progress.accounts[account], answer);
    return [...answers.values()];
  }

  /** Needed with a new signing key too, since Kubernetes does not replace a dead token in a Secret. */
  async removeTokenSecrets(): Promise<void> {
    const { client } = this.context();
    const secrets = await listTokenSecrets(client);
    if (secrets.length === 0) return;
    record(this.secretProblems, await removeTokenSecrets(this.context(), secrets, await findDependents(client)));
  }

  /** Resolves once the API server refuses the old tokens. */
  async replaceAllAccounts(): Promise<void> {
    this.secretsBeforeReplacement = await listOtherSecrets(this.context().client);
    await this.removeTokenSecrets();
    await this.replace(await this.takeSamples());
    await this.presentSamples(true);
  }

  /**
   * A controller or a deploy may have written a new token to a Secret while an old watch could still read it. This
   * replaces the accounts of those tokens once more, and resolves to whether there were any.
   */
  async replaceExposedAccounts(): Promise<boolean> {
    const { client } = this.context();
    const withTokenSecret = new Set((await listTokenSecrets(client)).map((secret) => keyOf(accountOf(secret))));
    const inOtherSecret = await accountsInChangedSecrets(client, this.secretsBeforeReplacement);
    const isExposed = ({ metadata }: ServiceAccount): boolean =>
      withTokenSecret.has(keyOf(metadata)) || inOtherSecret.has(metadata.uid);
    const findExposed = async (): Promise<ServiceAccount[]> =>
      (await listAccounts(client))
        .filter(isExposed)
        .filter(({ metadata }) => !this.accountProblems.has(keyOf(metadata)));
    if ((await findExposed()).length === 0) return false;
    await this.removeTokenSecrets();
    // Read again, since the deletion of a Secret changes the account that lists it.
    await this.replace(await findExposed());
    return true;
  }

  async restoreTokenSecrets(): Promise<void> {
    if (this.context().journal.saved("secrets").length > 0) this.report("Making the token Secrets again");
    record(this.secretProblems, await restoreTokenSecrets(this.context()));
  }

  /** The pods that were running before their token was replaced. It reads that from the cluster, so a later run can too. */
  async podsWithDeadTokens(): Promise<Pod[]> {
    const { client, journal } = this.context();
    const { accounts: before, signingKey, rotationRequestedAt } = journal.progress;
    const accounts = new Map<string, string>();
    for (const { metadata } of await listAccounts(client)) {
      const oldUid = before[keyOf(metadata)]?.oldUid;
      if (oldUid && oldUid !== metadata.uid) accounts.set(keyOf(metadata), metadata.creationTimestamp);
      else if (signingKey === "renewed" && rotationRequestedAt) accounts.set(keyOf(metadata), rotationRequestedAt);
    }
    const remade = (await listTokenSecrets(client)).filter(({ metadata }) => keyOf(metadata) in journal.tokenDigests);
    const secrets = new Map(remade.map(({ metadata }) => [keyOf(metadata), metadata.creationTimestamp]));
    return (await listRunningPods(client)).filter((pod) => holdsDeadToken(pod, { accounts, secrets }));
  }

  async restartPods(): Promise<void> {
    const { client, journal, signal } = this.context();
    // The successor of a pod that reads a deleted Secret could not start.
    const absent = journal.savedKeys("secrets");
    const canRestart = (pod: Pod): boolean =>
      !reasonToLeave(pod) &&
      !this.podProblems.has(keyOf(pod.metadata)) &&
      !secretsOf(pod).some((key) => absent.has(key));
    const pods = (await this.podsWithDeadTokens()).filter(canRestart);
    if (pods.length === 0) return;

    this.report(`Restarting ${counted(pods.length, "pod")}`);
    const { restarted, problems } = await restartPods(client, pods, {
      criticalNamespaces: await findCriticalNamespaces(client),
      readyBefore: journal.progress.readyPods ?? {},
      timeoutMs: this.timings.podTimeoutMs ?? POD_TIMEOUT_MS,
      signal,
      onProgress: this.every(20, "pods are evicted"),
    });
    journal.progress.restartedPods = [...new Set([...journal.progress.restartedPods, ...restarted.map(keyOf)])].sort();
    record(this.podProblems, problems);
    await journal.write(client);
  }

  private async replace(accounts: ServiceAccount[]): Promise<void> {
    const { client, journal, signal } = this.context();
    const lasting = accounts.filter(({ metadata }) => !metadata.deletionTimestamp);
    this.report(`Replacing ${counted(lasting.length, "service account")}`);
    const { problems, longestAbsenceMs } = await replaceAccounts(this.context(), lasting, {
      dependents: await findDependents(client),
      criticalNamespaces: await findCriticalNamespaces(client),
      onProgress: this.every(500, "accounts are done"),
    });
    journal.progress.longestAbsenceMs = Math.max(journal.progress.longestAbsenceMs, Math.round(longestAbsenceMs));

    // A sample that was never used is refused at once, while a token that is in use stays in the server's cache.
    this.report("Waiting until the API server has forgotten the old tokens");
    const now = Date.parse(await serverTime(client));
    const leeways = accounts.flatMap(({ metadata: { deletionTimestamp } }) =>
      deletionTimestamp ? Date.parse(deletionTimestamp) + DELETION_LEEWAY_MS - now : [],
    );
    await sleep(Math.max(0, ...leeways) + (this.timings.tokenCacheMs ?? TOKEN_CACHE_MS), undefined, { signal });

    // An account in a namespace that was being deleted could not be made again, and may be gone by now.
    const remaining = new Set([...keysOf(await listAccounts(client)), ...journal.savedKeys("serviceaccounts")]);
    record(
      this.accountProblems,
      problems.filter((problem) => remaining.has(keyOf(problem))),
    );
  }

  private every(count: number, what: string): (done: number, total: number) => void {
    return (done, total) => {
      if (done % count === 0 && done < total) this.report(`${done} of ${total} ${what}`);
    };
  }
}

function record(known: Map<string, ObjectProblem>, problems: ObjectProblem[]): void {
  for (const problem of problems) known.set(keyOf(problem), problem);
}
