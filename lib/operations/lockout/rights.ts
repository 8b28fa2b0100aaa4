import type { AuditReport } from "../../audit/report";
import type { KubeClient } from "../../kube/client";
import { groupsOfAccount } from "../../kube/rbac";
import { NOTHING_CHANGED } from "../errors";
import { keyOf, type ObjectName, unless } from "./objects";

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
    const account = username.slice(ACCOUNT_PREFIX.length).replace(":", "/");
    throw new Error(
      `The credentials for ${target} are a token of the account ${account}, ` +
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

/** Whether the account can read Secrets, or has a way to that right. */
export function mayReadTokens(account: ObjectName, { subjects }: AuditReport): boolean {
  const groups = groupsOfAccount(account.namespace);
  const includesAccount = ({ kind, namespace = "", name }: AuditReport["subjects"][number]): boolean => {
    if (kind === "Group") return groups.includes(name);
    if (kind === "User") return name === `${ACCOUNT_PREFIX}${account.namespace}:${account.name}`;
    return keyOf({ namespace, name }) === keyOf(account);
  };
  return subjects
    .filter(includesAccount)
    .some(({ grants }) => grants.some(({ leadsToAdmin }) => leadsToAdmin.length > 0));
}
