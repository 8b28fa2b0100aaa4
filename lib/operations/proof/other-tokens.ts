import type { KubeClient } from "../../kube/client";
import type { MissingCredential } from "./credentials";
import type { Answer, CredentialChecker } from "./verdicts";

/** It has no rights of its own, and nothing replaces it. */
const ACCOUNT = "/api/v1/namespaces/kube-public/serviceaccounts/default";
/** A rotation of many nodes takes hours. */
const LIFETIME_SECONDS = 6 * 3_600;
const MARGIN_MS = 60_000;

/** A token that shows whether a rotation renewed the key that signs all tokens. */
export interface SampleToken {
  readonly token: string;
  readonly accountUid: string;
  /** By this machine's clock. */
  readonly expiresAt: number;
}

/** The token, or why there is none. Requesting it leaves no object behind. */
export async function requestSample(admin: KubeClient): Promise<SampleToken | MissingCredential> {
  try {
    const requestedAt = Date.now();
    const accountUid = await uidOfAccount(admin);
    const { spec, status } = await admin.post<{ spec: { expirationSeconds: number }; status: { token: string } }>(
      `${ACCOUNT}/token`,
      { apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest", spec: { expirationSeconds: LIFETIME_SECONDS } },
    );
    return { token: status.token, accountUid, expiresAt: requestedAt + spec.expirationSeconds * 1_000 };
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
  if (Date.now() > sample.expiresAt - MARGIN_MS)
    return { verdict: "not checked", reason: "the sample token has expired" };
  const uid = admin && (await uidOfAccount(admin).catch(() => undefined));
  return uid === sample.accountUid ? answer : { verdict: "not checked", reason: "the sample token's account is gone" };
}

async function uidOfAccount(admin: KubeClient): Promise<string> {
  return (await admin.get<{ metadata: { uid: string } }>(ACCOUNT)).metadata.uid;
}
