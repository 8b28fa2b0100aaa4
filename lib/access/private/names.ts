import { createHash } from "node:crypto";
import { IConstruct } from "constructs";
import { keptIdsOf } from "../../core/naming";
import { MAX_LABEL_LENGTH } from "../../kube/names";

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
