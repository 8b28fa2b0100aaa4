import { Deadline } from "../../../ovh/wait";
import { durationMs, durationProblem } from "../../../rules/duration";
import { object, optional, StateOf, string } from "../../../plugin/schema";
import { Session } from "../../session";

// On the Free plan, nodes are reinstalled one at a time, at about five minutes each.
export const DEFAULT_TIMEOUT = "10h";

const check = { check: durationProblem };
const limits = {
  create: optional(string, "The limit for creating.", check),
  update: optional(string, "The limit for updating.", check),
  delete: optional(string, "The limit for deleting.", check),
  default: optional(string, `The limit where no other is given. Default: \`${DEFAULT_TIMEOUT}\`.`, check),
};

export const timeouts = optional(object(limits), "How long to wait for OVH, as durations such as `45m`.");

export function deadlineFor(
  operation: "create" | "update" | "delete",
  { timeouts: given }: { timeouts: StateOf<typeof limits> | null },
  session: Session,
): Deadline {
  return session.deadline(durationMs(given?.[operation] ?? given?.default ?? DEFAULT_TIMEOUT));
}
