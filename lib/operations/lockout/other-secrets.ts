import type { KubeClient } from "../../kube/client";
import { inParallel } from "../../ovh/concurrency";
import { credentialsIn } from "../pipeline/credential-changes";
import { claimsOf } from "../proof/credentials";
import { find, JOURNAL_SECRET, keyOf, type LiveObject, objectPath, retrying } from "./objects";
import { TOKEN_TYPE } from "./token-secrets";

/** The Secrets that may hold passwords, without their values. */
export async function listOtherSecrets(client: KubeClient): Promise<LiveObject[]> {
  const fieldSelector = `type!=${TOKEN_TYPE},type!=helm.sh/release.v1`;
  const secrets = await retrying(() =>
    client.list<LiveObject>("/api/v1/secrets", { metadataOnly: true, fieldSelector }),
  );
  return secrets.filter(({ metadata }) => keyOf(metadata) !== keyOf(JOURNAL_SECRET));
}

/** The UIDs of the accounts that have a token in a Secret which was written after the listing `earlier`. */
export async function accountsInChangedSecrets(client: KubeClient, earlier: LiveObject[]): Promise<Set<string>> {
  const versions = new Map(earlier.map(({ metadata }) => [metadata.uid, metadata.resourceVersion]));
  const secrets = await listOtherSecrets(client);
  const changed = secrets.filter(({ metadata }) => versions.get(metadata.uid) !== metadata.resourceVersion);
  const accountUids = new Set<string>();
  await inParallel(changed, async ({ metadata }) => {
    const secret = await find<LiveObject & { data?: object }>(client, objectPath("secrets", metadata));
    for (const credential of credentialsIn(secret?.data)) {
      const uid = claimsOf(credential)?.accountUid;
      if (uid) accountUids.add(uid);
    }
  });
  return accountUids;
}
