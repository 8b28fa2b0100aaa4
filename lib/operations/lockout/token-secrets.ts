import { setTimeout as sleep } from "node:timers/promises";
import { digestOf } from "../../audit/fields";
import type { KubeClient } from "../../kube/client";
import { inParallel } from "../../ovh/concurrency";
import { isAboutObject, notRestored, type StepContext } from "./accounts";
import type { Dependents } from "./dependents";
import {
  find,
  hasStatus,
  isTransient,
  keyOf,
  type LiveObject,
  nameOf,
  type ObjectName,
  objectPath,
  type ObjectProblem,
  reasonOf,
  retrying,
  type ServiceAccount,
} from "./objects";
import {
  afterDeletion,
  type Definition,
  pathOf,
  recreate,
  remove,
  restoreFinalizers,
  restoreOwnership,
  save,
  type SavedObject,
} from "./saved-object";

export const TOKEN_TYPE = "kubernetes.io/service-account-token";
const ACCOUNT_NAME = "kubernetes.io/service-account.name";
const ACCOUNT_UID = "kubernetes.io/service-account.uid";
const ATTEMPTS = 5;
const POLL_MS = 100;
const TOKEN_LIMIT_MS = 60_000;

export interface TokenSecret extends LiveObject {
  readonly data?: Record<string, string>;
}

export function listTokenSecrets(client: KubeClient): Promise<TokenSecret[]> {
  return retrying(() => client.list("/api/v1/secrets", { fieldSelector: `type=${TOKEN_TYPE}` }));
}

export function accountOf({ metadata }: Definition | TokenSecret): ObjectName {
  return { namespace: metadata.namespace, name: metadata.annotations?.[ACCOUNT_NAME] ?? "" };
}

export function tokenIn({ data }: TokenSecret): string {
  return Buffer.from(data?.token ?? "", "base64").toString();
}

/** Saves and deletes the Secrets, so that no new token is in the cluster while an old one can still read it. */
export async function removeTokenSecrets(
  context: StepContext,
  secrets: TokenSecret[],
  dependents: Dependents,
  attemptsLeft = ATTEMPTS,
): Promise<ObjectProblem[]> {
  const { client, journal, signal } = context;
  const work: { secret: TokenSecret; saved: SavedObject }[] = [];
  const earlier = new Map(journal.saved("secrets").map((saved) => [keyOf(saved.definition.metadata), saved]));
  const wanted = secrets.filter(({ metadata }) => !metadata.deletionTimestamp);
  await inParallel(wanted, async (secret) => {
    const key = keyOf(secret.metadata);
    const saved = await saveSecret(client, secret, dependents);
    // Keep an earlier run's definition: it has the finalizers and dependents that its deletion may have taken off.
    const wasEdited = attemptsLeft < ATTEMPTS && earlier.get(key)?.oldUid === saved.oldUid;
    if (!earlier.has(key) || wasEdited) journal.add(saved);
    journal.tokenDigests[key] ??= digestOf(tokenIn(secret));
    work.push({ secret, saved });
  });
  await journal.write(client);

  const problems: ObjectProblem[] = [];
  const changed: TokenSecret[] = [];
  await inParallel(work, async ({ secret: { metadata }, saved }) => {
    signal.throwIfAborted();
    try {
      await remove(client, saved, metadata.resourceVersion, dependents);
      await afterDeletion(client, saved);
    } catch (error) {
      if (!isAboutObject(error)) throw error;
      const kept = await find(client, pathOf(saved));
      if (kept?.metadata.uid !== saved.oldUid) return;
      const live = await restoreFinalizers(client, saved, kept);
      if (hasStatus(error, 409) && attemptsLeft > 0) changed.push(live);
      else problems.push({ ...nameOf(metadata), reason: reasonOf(error) });
    }
  });
  if (changed.length === 0) return problems;
  return [...problems, ...(await removeTokenSecrets(context, changed, dependents, attemptsLeft - 1))];
}

async function saveSecret(client: KubeClient, secret: TokenSecret, dependents: Dependents): Promise<SavedObject> {
  // The token controller fills these in again.
  const { token, namespace, "ca.crt": ca, ...data } = secret.data ?? {};
  const { [ACCOUNT_UID]: uid, ...annotations } = secret.metadata.annotations ?? {};
  const empty: TokenSecret = { ...secret, data, metadata: { ...secret.metadata, annotations } };
  const account = await findAccount(client, secret);
  const isListed = account?.secrets?.some(({ name }) => name === secret.metadata.name);
  const listingAccount = isListed ? { managedFields: account?.metadata.managedFields } : undefined;
  return { ...save("secrets", empty, dependents), listingAccount };
}

function findAccount(client: KubeClient, secret: Definition | TokenSecret): Promise<ServiceAccount | undefined> {
  return find(client, objectPath("serviceaccounts", accountOf(secret)));
}

/** Makes the saved Secrets again, and waits for their new tokens. Returns those that it cannot make. */
export async function restoreTokenSecrets({ client, journal, signal }: StepContext): Promise<ObjectProblem[]> {
  const problems: ObjectProblem[] = [];
  const lostAccounts = journal.savedKeys("serviceaccounts");
  await inParallel(journal.saved("secrets"), async (saved) => {
    signal.throwIfAborted();
    const name = nameOf(saved.definition.metadata);
    if (lostAccounts.has(keyOf(accountOf(saved.definition)))) {
      return void problems.push({ ...name, reason: "it is saved, and waits for its account" });
    }
    try {
      if (await restoreSecret(client, saved, signal)) journal.drop(saved);
      else problems.push({ ...name, reason: "the cluster's token controller did not give it a token" });
    } catch (error) {
      if (!isAboutObject(error)) throw error;
      problems.push({ ...name, reason: notRestored(error) });
    }
  });
  await journal.write(client);
  return problems;
}

/** Resolves to false if no token came. */
async function restoreSecret(client: KubeClient, saved: SavedObject, signal: AbortSignal): Promise<boolean> {
  const account = await findAccount(client, saved.definition);
  // Kubernetes deletes the token Secret of an account that is gone.
  if (!account) return true;
  // The token controller could not write to an immutable Secret.
  const { immutable, metadata, ...fields } = saved.definition;
  const ownerReferences = await withCurrentAccounts(client, saved.definition);
  const mutable = { ...saved, definition: { ...fields, metadata: { ...metadata, ownerReferences } } };

  const deadline = performance.now() + TOKEN_LIMIT_MS;
  let live: TokenSecret | undefined;
  while (!live?.data?.token) {
    if (performance.now() > deadline) return false;
    if (live) await sleep(POLL_MS, undefined, { signal });
    live = (live && (await find<TokenSecret>(client, pathOf(saved)))) ?? (await recreate(client, mutable));
    if (!live) return true;
  }
  if (immutable) await retrying(() => client.mergePatch(pathOf(saved), { immutable }));
  await restoreOwnership(client, saved, live);
  if (saved.listingAccount) await listInAccount(client, saved);
  return true;
}

/** A reference to a replaced account would have the Secret collected. */
function withCurrentAccounts(
  client: KubeClient,
  { metadata }: Definition,
): Promise<Definition["metadata"]["ownerReferences"]> {
  const current = metadata.ownerReferences?.map(async (reference) => {
    if (reference.kind !== "ServiceAccount") return reference;
    const owner = await find(client, objectPath("serviceaccounts", { ...nameOf(metadata), name: reference.name }));
    return { ...reference, uid: owner?.metadata.uid ?? reference.uid };
  });
  return current ? Promise.all(current) : Promise.resolve(undefined);
}

async function listInAccount(client: KubeClient, { definition: secret, listingAccount }: SavedObject): Promise<void> {
  const path = objectPath("serviceaccounts", accountOf(secret));
  const { name } = secret.metadata;
  const add = async (): Promise<void> => {
    const { metadata, secrets = [] } = await client.get<ServiceAccount>(path);
    if (secrets.some((listed) => listed.name === name)) return;
    const { resourceVersion } = metadata;
    await client.mergePatch(path, { metadata: { resourceVersion }, secrets: [...secrets, { name }] });
  };
  await retrying(add, (error) => isTransient(error) || hasStatus(error, 409));
  await retrying(() => client.mergePatch(path, { metadata: { managedFields: listingAccount?.managedFields } }));
}
