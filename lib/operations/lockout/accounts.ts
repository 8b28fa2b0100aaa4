import { KubeApiError, type KubeClient } from "../../kube/client";
import { inParallel } from "../../ovh/concurrency";
import type { Dependents } from "./dependents";
import type { Journal } from "./journal";
import {
  find,
  hasStatus,
  inBatches,
  nameOf,
  objectPath,
  type ObjectProblem,
  reasonOf,
  type ServiceAccount,
} from "./objects";
import { recreate, remove, restoreOwnership, save, type SavedObject, StuckDeletionError } from "./saved-object";

const BATCH_SIZE = 100;
const ATTEMPTS = 5;

/** What the steps that change one cluster share. */
export interface StepContext {
  /** It must not abort with `signal`, or Ctrl-C could leave an account deleted. */
  readonly client: KubeClient;
  readonly journal: Journal;
  readonly signal: AbortSignal;
}

export interface ReplaceOptions {
  readonly dependents: Dependents;
  /** Namespaces whose accounts go last, because the admission webhooks that run there are needed to make the others. */
  readonly criticalNamespaces?: ReadonlySet<string>;
  readonly onProgress?: (done: number, total: number) => void;
}

export interface Replacement {
  /** The accounts that still have their old UID, or that could not be made again. */
  readonly problems: ObjectProblem[];
  /** From the first call about an account until it existed again. */
  readonly longestAbsenceMs: number;
}

/** An error that is about one object. Any other, such as a lost connection, ends the run. */
export function isAboutObject(error: unknown): boolean {
  return (error instanceof KubeApiError && error.status !== 401) || error instanceof StuckDeletionError;
}

/** Deletes each account and makes it again, which ends all its tokens. */
export async function replaceAccounts(
  context: StepContext,
  accounts: ServiceAccount[],
  { dependents, criticalNamespaces, onProgress }: ReplaceOptions,
): Promise<Replacement> {
  const { client, journal, signal } = context;
  const problems: ObjectProblem[] = [];
  let [done, longestAbsenceMs] = [0, 0];

  /** Resolves to the server's refusal, if the account is still the old one. */
  const replace = async (saved: SavedObject, resourceVersion: string): Promise<unknown> => {
    const start = performance.now();
    const refusal = await remove(client, saved, resourceVersion, dependents).catch((error: unknown) => {
      if (!isAboutObject(error)) throw error;
      return error;
    });
    const live = await recreate(client, saved);
    longestAbsenceMs = Math.max(longestAbsenceMs, performance.now() - start);
    if (live) await restoreOwnership(client, saved, live);
    journal.drop(saved);
    if (live?.metadata.uid !== saved.oldUid) return undefined;
    return refusal ?? new Error("the server did not delete it");
  };

  const replaceBatch = async (batch: ServiceAccount[], attemptsLeft: number): Promise<void> => {
    signal.throwIfAborted();
    const work = batch.map((account) => ({ account, saved: save("serviceaccounts", account, dependents) }));
    for (const { saved } of work) journal.add(saved);
    await journal.write(client);

    const changed: ServiceAccount[] = [];
    await inParallel(work, async ({ account: { metadata }, saved }) => {
      signal.throwIfAborted();
      try {
        const refusal = await replace(saved, metadata.resourceVersion);
        const hasChangedMeanwhile = hasStatus(refusal, 409);
        if (hasChangedMeanwhile && attemptsLeft > 0) {
          changed.push(...(await reread({ metadata })));
          return;
        }
        if (refusal) problems.push({ ...nameOf(metadata), reason: reasonOf(refusal) });
      } catch (error) {
        if (!isAboutObject(error)) throw error;
        problems.push({ ...nameOf(metadata), reason: notRestored(error) });
      }
      onProgress?.(++done, accounts.length);
    });
    if (changed.length > 0) await replaceBatch(changed, attemptsLeft - 1);
  };

  const reread = async ({ metadata }: ServiceAccount): Promise<ServiceAccount[]> => {
    const live = await find<ServiceAccount>(client, objectPath("serviceaccounts", metadata));
    return live && !live.metadata.deletionTimestamp ? [live] : [];
  };

  const isOwner = ({ metadata }: ServiceAccount): boolean => dependents.byOwner.has(metadata.uid);
  const isCritical = ({ metadata }: ServiceAccount): boolean => criticalNamespaces?.has(metadata.namespace) ?? false;
  for (const group of [accounts.filter((account) => !isCritical(account)), accounts.filter(isCritical)]) {
    const plain = group.filter((account) => !isOwner(account));
    for (const batch of inBatches(plain, BATCH_SIZE)) await replaceBatch(batch, ATTEMPTS);
    // One account may own another. Made again with a reference to a replaced owner, it would be collected.
    for (const owner of group.filter(isOwner)) await replaceBatch(await reread(owner), ATTEMPTS);
  }
  await journal.write(client);
  return { problems, longestAbsenceMs };
}

/** Makes again the accounts that an earlier run may have left deleted. Returns those that it cannot. */
export async function restoreAccounts({ client, journal }: StepContext): Promise<ObjectProblem[]> {
  const problems: ObjectProblem[] = [];
  await inParallel(journal.saved("serviceaccounts"), async (saved) => {
    try {
      const live = await recreate(client, saved);
      if (live) await restoreOwnership(client, saved, live);
      journal.drop(saved);
    } catch (error) {
      if (!isAboutObject(error)) throw error;
      problems.push({ ...nameOf(saved.definition.metadata), reason: notRestored(error) });
    }
  });
  await journal.write(client);
  return problems;
}

export function notRestored(error: unknown): string {
  return `it is saved, but could not be made again: ${reasonOf(error)}`;
}
