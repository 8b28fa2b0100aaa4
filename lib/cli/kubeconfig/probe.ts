import { type ApiServer, type Credential, KubeApiError, KubeClient, NetworkError } from "../../kube/client";

const TIMEOUT_MS = 3_000;

/** `refused` is about the credential, and `untrusted` about the CA. */
export type Verdict = "accepted" | "refused" | "untrusted" | "silent";

/** Asks the API server whether a CA and a credential still work. The call needs no rights. */
export async function probe(server: ApiServer, credential: Credential): Promise<Verdict> {
  try {
    await new KubeClient(server, credential, { timeoutMs: TIMEOUT_MS }).get("/version");
    return "accepted";
  } catch (error) {
    if (error instanceof KubeApiError) return error.status === 401 ? "refused" : "accepted";
    return error instanceof NetworkError && error.stage === "untrusted" ? "untrusted" : "silent";
  }
}
