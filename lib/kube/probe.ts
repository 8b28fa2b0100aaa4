import { type ApiServer, type Credential, KubeApiError, KubeClient, NetworkError } from "./client";

/** Every account may read it, and no stranger. */
const PROBE_PATH = "/api";

/**
 * - `accepted`, `refused`: the server knew the credential, or did not.
 * - `unclear`: it answered, but said neither.
 * - `untrusted`: it does not have the expected CA.
 * - `silent`: it did not answer.
 */
export interface ProbeResult {
  readonly answer: "accepted" | "refused" | "unclear" | "untrusted" | "silent";
  readonly error?: Error;
}

/** Asks the API server whether a CA and a credential still work. The call needs no rights. */
export async function probe(
  server: ApiServer,
  credential: Credential,
  { timeoutMs = 3_000, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<ProbeResult> {
  try {
    await new KubeClient(server, credential, { timeoutMs, signal }).get(PROBE_PATH);
    return { answer: "accepted" };
  } catch (error) {
    return { answer: answerIn(error), error: error as Error };
  }
}

function answerIn(error: unknown): ProbeResult["answer"] {
  if (error instanceof NetworkError && error.stage === "untrusted") return "untrusted";
  if (!(error instanceof KubeApiError)) return "silent";
  if (error.status === 401) return "refused";
  // The server knew who was asking, unless the credential was dropped on the way.
  return error.status === 403 && !error.message.includes("system:anonymous") ? "accepted" : "unclear";
}
