import { existsSync, readFileSync } from "node:fs";
import { digestOf } from "../../audit/fields";
import { inProject, writeBaseline } from "../audit/baseline-file";
import { keyOf } from "./objects";
import { tokenIn, type TokenSecret } from "./token-secrets";

const DIGEST = /\b[0-9a-f]{32}\b/g;

/**
 * A baseline accepts a token Secret with one token. This puts each new token's digest in the place of the old one's, and
 * leaves the rest of the file as it is. Resolves to whether it changed the file.
 */
export async function acceptNewTokens(
  file: string,
  directory: string | undefined,
  oldDigests: Record<string, string>,
  secrets: TokenSecret[],
): Promise<boolean> {
  const path = inProject(file, directory);
  if (!existsSync(path)) return false;
  const successors = new Map(secrets.map((secret) => [oldDigests[keyOf(secret.metadata)], digestOf(tokenIn(secret))]));
  const before = readFileSync(path, "utf8");
  const after = before.replace(DIGEST, (digest) => successors.get(digest) ?? digest);
  if (after !== before) await writeBaseline(file, directory, after);
  return after !== before;
}
