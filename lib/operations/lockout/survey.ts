import type { AuditReport } from "../../audit/report";
import type { KubeClient } from "../../kube/client";
import type { ClusterApi } from "../../ovh/cluster";
import { NOTHING_CHANGED } from "../errors";
import { JOURNAL_SECRET } from "./journal";
import { keyOf, type LiveObject, nameOf, type ObjectName, type ObjectProblem, retrying, unless } from "./objects";
import { type Pod, reasonToLeave } from "./pods";
import type { ClusterLockoutSummary } from "./result";
import { TOKEN_TYPE } from "./token-secrets";

const ACCOUNT_PREFIX = "system:serviceaccount:";

/** Refuses credentials that could not finish a lockout. */
export async function demandAdmin(client: KubeClient, target: string): Promise<void> {
  const review = await unless(
    [404],
    client.post<{ status: { userInfo: { username: string } } }>(
      "/apis/authentication.k8s.io/v1/selfsubjectreviews",
      {},
    ),
  );
  const username = review?.status.userInfo.username ?? "this user";
  if (username.startsWith(ACCOUNT_PREFIX)) {
    throw new Error(
      `The credentials for ${target} are a token of the account ${username.slice(ACCOUNT_PREFIX.length).replace(":", "/")}, ` +
        `which the lockout would end halfway. Sign in with a client certificate or through OIDC. ${NOTHING_CHANGED}`,
    );
  }
  const { status } = await client.post<{ status: { allowed: boolean } }>(
    "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
    { spec: { resourceAttributes: { verb: "*", group: "*", resource: "*" } } },
  );
  if (!status.allowed) {
    throw new Error(
      `A lockout of ${target} needs the rights of cluster-admin, and ${username} lacks them. ${NOTHING_CHANGED}`,
    );
  }
}

/** The names of the Secrets that may hold passwords. Their values stay in the cluster. */
export async function listOtherSecrets(client: KubeClient): Promise<string[]> {
  const fieldSelector = `type!=${TOKEN_TYPE},type!=helm.sh/release.v1`;
  const secrets = await retrying(() =>
    client.list<LiveObject>("/api/v1/secrets", { metadataOnly: true, fieldSelector }),
  );
  return secrets.map(({ metadata }) => keyOf(metadata)).filter((key) => key !== keyOf(JOURNAL_SECRET));
}

export function leftAlone(pods: Pod[]): ObjectProblem[] {
  return pods.flatMap((pod) => {
    const reason = reasonToLeave(pod);
    return reason ? [{ ...nameOf(pod.metadata), reason }] : [];
  });
}

/** They only inform, so a missing permission does not stop the run. */
export async function readOvhSettings(api: ClusterApi): Promise<ClusterLockoutSummary["ovh"]> {
  const [{ plan }, ipRestrictions, oidc] = await Promise.all([
    api.get(),
    api.getIpRestrictions().catch(() => undefined),
    api.getOidc().catch(() => undefined),
  ]);
  return { plan: plan ?? undefined, ipRestrictions, oidcIssuer: oidc?.issuerUrl };
}

/** Whether the account can read Secrets, or has a way to that right. */
export function mayReadTokens(account: ObjectName, { subjects }: AuditReport): boolean {
  const groups = ["system:authenticated", "system:serviceaccounts", `system:serviceaccounts:${account.namespace}`];
  const includesAccount = ({ kind, namespace = "", name }: AuditReport["subjects"][number]): boolean => {
    if (kind === "Group") return groups.includes(name);
    if (kind === "User") return name === `${ACCOUNT_PREFIX}${account.namespace}:${account.name}`;
    return keyOf({ namespace, name }) === keyOf(account);
  };
  return subjects
    .filter(includesAccount)
    .some(({ grants }) => grants.some(({ leadsToAdmin }) => leadsToAdmin.length > 0));
}
