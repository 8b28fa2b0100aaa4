import type { KubeClient } from "../../kube/client";
import type { MissingCredential } from "./credentials";
import type { Answer, CredentialChecker } from "./verdicts";

/** It has no rights of its own, and nothing replaces it. */
const ACCOUNT = "/api/v1/namespaces/kube-public/serviceaccounts/default";
/** A rotation of many nodes takes hours. */
const LIFETIME_SECONDS = 6 * 3_600;
const MARGIN_MS = 60_000;

export interface RequestedToken {
  readonly token: string;
  /** By this machine's clock. */
  readonly expiresAt: number;
}

/** A token that shows whether a rotation renewed the key that signs all tokens. */
export interface SampleToken extends RequestedToken {
  readonly accountUid: string;
}

/** The server may give a shorter lifetime than was asked for. */
export async function requestToken(
  admin: KubeClient,
  accountPath: string,
  expirationSeconds: number,
): Promise<RequestedToken> {
  const requestedAt = Date.now();
  const { spec, status } = await admin.post<{ spec: { expirationSeconds: number }; status: { token: string } }>(
    `${accountPath}/token`,
    { apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest", spec: { expirationSeconds } },
  );
  return { token: status.token, expiresAt: requestedAt + spec.expirationSeconds * 1_000 };
}

/** Whether its age could explain a refusal. */
export function mayHaveExpired({ expiresAt }: Pick<RequestedToken, "expiresAt">): boolean {
  return Date.now() > expiresAt - MARGIN_MS;
}

/** The token, or why there is none. Requesting it leaves no object behind. */
export async function requestSample(admin: KubeClient): Promise<SampleToken | MissingCredential> {
  try {
    return { accountUid: await uidOfAccount(admin), ...(await requestToken(admin, ACCOUNT, LIFETIME_SECONDS)) };
  } catch (error) {
    return { missingBecause: `no sample token could be requested: ${(error as Error).message}` };
  }
}

/** A refusal counts only if nothing but the signing key can explain it. */
export async function checkSample(
  sample: SampleToken | MissingCredential,
  checker: CredentialChecker,
  admin?: KubeClient,
): Promise<Answer> {
  const answer = await checker.present("missingBecause" in sample ? sample : { token: sample.token });
  if (answer.verdict !== "refused" || "missingBecause" in sample) return answer;
  if (mayHaveExpired(sample)) return { verdict: "not checked", reason: "the sample token has expired" };
  const uid = admin && (await uidOfAccount(admin).catch(() => undefined));
  return uid === sample.accountUid ? answer : { verdict: "not checked", reason: "the sample token's account is gone" };
}

async function uidOfAccount(admin: KubeClient): Promise<string> {
  return (await admin.get<{ metadata: { uid: string } }>(ACCOUNT)).metadata.uid;
}
