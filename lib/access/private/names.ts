import { createHash } from "node:crypto";
import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { constructError } from "../../core/errors";
import { keptIdsOf } from "../../core/naming";
import { DNS_LABEL, MAX_LABEL_LENGTH } from "../../kube/names";

/** Checks a DNS label, as a namespace's name is. With `dots`, several labels may be joined. Tokens pass. */
export function checkName(scope: IConstruct, prop: string, value: string, { dots = false } = {}): string {
  if (typeof value === "string") {
    if (Token.isUnresolved(value)) return value;
    const labels = dots ? value.split(".") : [value];
    if (value.length <= MAX_LABEL_LENGTH && labels.every((label) => DNS_LABEL.test(label))) return value;
  }
  throw constructError(
    scope,
    `${prop} ${JSON.stringify(value)} is not a valid Kubernetes name. Use up to ${MAX_LABEL_LENGTH} lower-case letters, ` +
      `digits${dots ? ", dots" : ""} and hyphens, with a letter or digit at each end.`,
  );
}

/** The construct's path below its stack as a DNS label, such as `team-ci` for `stack/Team/CI`. */
export function nameFromPath(construct: IConstruct): string {
  const path = keptIdsOf(construct)
    .filter((id) => id !== "Default")
    .join("/");
  const name = (path.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  if (name && name.length <= MAX_LABEL_LENGTH) return name;
  const hash = createHash("sha256").update(path).digest("hex").slice(0, 8);
  return `${name.slice(0, MAX_LABEL_LENGTH - hash.length)}${hash}`;
}
