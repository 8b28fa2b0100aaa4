import { familyOf } from "./kinds";
import { byKey, type Identity, type Verdict } from "./model";

export const CA = "CertificateAuthority";

/** A source of credentials that predates the time asked about. */
export interface OldCredential extends Identity {
  /** By the server's clock. Absent if it could not be read. */
  readonly createdAt?: string;
}

/** The accounts, token Secrets and CA from before `since`. The server alone sets an object's time of creation. */
export function olderThan(since: Date, verdicts: Verdict[], ca: OldCredential): OldCredential[] {
  const objects = verdicts.flatMap(({ kind, namespace, name, live }): OldCredential[] =>
    live && ["account", "secret"].includes(familyOf(live) ?? "")
      ? [{ kind, namespace, name, createdAt: live.object.metadata.creationTimestamp }]
      : [],
  );
  // Those times are in whole seconds.
  const limit = Math.floor(since.getTime() / 1000) * 1000;
  return [ca, ...objects.sort(byKey)].filter(({ createdAt }) => !createdAt || Date.parse(createdAt) < limit);
}
