import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { Fn } from "cdktf";
import { Construct } from "constructs";
import { writeInStackFolder } from "../../core/synthesis";
import { patternCheck } from "../../rules/checks";
import { expression } from "../../core/literal";

/** How a deploy learns that write-only data has changed, since Terraform keeps no copy to compare with. */
export interface RevisionOptions {
  /**
   * A random secret of 32 characters or more, from a sensitive variable. State holds a hash of the data under this
   * key, which is of no use to anyone without the key. Set it where deploys start from a fresh checkout.
   *
   * @default - a random key, kept in the stack's folder under `cdktf.out`. Where that folder is new, the first deploy
   * writes the same data once more.
   */
  readonly revisionKey?: string;
  /**
   * A value that you change to have the data written again. State then holds nothing that derives from the data, which
   * may therefore come from an ephemeral variable. A change of the secret data alone is no longer noticed.
   *
   * @default - changes are noticed by themselves
   */
  readonly revision?: string;
}

export const revisionKeyCheck = patternCheck(
  /^[\s\S]{32,}$/,
  "is shorter than 32 characters. Make one with `openssl rand -hex 32`",
);

const KEY_FILE = "kubecreds-revision.key";

/** Changes with `data`, and is safe to store. `place` keeps equal data in two places from showing as equal. */
export function fingerprint(scope: Construct, place: string, data: string, options: RevisionOptions): string {
  const parts =
    options.revision === undefined ? [options.revisionKey ?? stackKey(scope), place, data] : [options.revision];
  return Fn.nonsensitive(Fn.sha256(Fn.sensitive(expression(parts.join("\n")))));
}

/** Terraform reads the key from a file, so that it is in neither the synthesized JSON nor a saved plan. */
function stackKey(scope: Construct): string {
  writeInStackFolder(scope, KEY_FILE, (file) => {
    if (fs.statSync(file, { throwIfNoEntry: false })?.size) return;
    fs.writeFileSync(file, randomBytes(32).toString("hex"), { mode: 0o600 });
  });
  return Fn.file(KEY_FILE);
}
