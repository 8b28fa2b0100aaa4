import { reasonsIn } from "../../rules/reasons";
import { type Kind, WIPE } from "./kinds";
import type { Sighting } from "./target";

/** What became of a reset whose apply did not succeed. */
export type Ending = "done" | "under way" | "failed" | "overtaken" | "not carried out" | "unknown";

/** The provider's word counts first. Where it has none, as when Terraform was killed, the cluster's does. */
export function endingOf(kind: Kind, terraformOutput: string, before: Sighting, after: Sighting): Ending {
  const reasons = reasonsIn(terraformOutput);
  if (reasons.includes("overtaken")) return "overtaken";
  if (reasons.includes("failed")) return "failed";
  if (reasons.includes("unfinished")) return "under way";
  if (reasons.includes("not-carried-out")) return "not carried out";

  if (after.cluster && after.cluster.status !== "READY" && after.cluster.status !== before.cluster?.status)
    return "under way";
  const [was, is] = [before, after].map((seen) => (kind === WIPE ? seen.contentsId : seen.admin?.caFingerprint));
  if (was && is) return was === is ? "not carried out" : "done";
  // Either reset brings a server back that was down.
  const hasNewCa = before.admin && after.admin && before.admin.caFingerprint !== after.admin.caFingerprint;
  return hasNewCa ? "done" : "unknown";
}

/** What happened to the cluster, what the next deploy will do, and how to ask anew. */
export function explain(
  ending: Exclude<Ending, "done">,
  { kind, title, deploy, again }: { kind: Kind; title: string; deploy: string; again: string },
): string {
  const reset = `The ${kind.name} of ${title}`;
  const reissued = kind === WIPE ? "contents" : "tokens";
  const putBack = `puts back any ${reissued} that Terraform had already removed`;
  const unarmed = `This command left nothing armed, so there is nothing to call off. Run ${deploy}: it ${putBack}, and sends no ${kind.name} unless a trigger, a taint or a schedule asks for one.`;
  const anew = `To ask anew, run ${again} after that.`;
  switch (ending) {
    case "not carried out":
      return `${reset} was not carried out. ${unarmed} ${anew}`;
    case "overtaken":
      return `${reset} was not sent, because someone else has wiped the cluster since the plan. ${unarmed} ${anew}`;
    case "under way":
      return (
        `${reset} is unfinished: it was sent, and cannot be called off. Run ${deploy}: it waits for this ` +
        `${kind.name} and does not send it again. Running ${again} once OVH has finished would make another.`
      );
    case "failed":
      return `${reset} left the cluster in an error status. Once it is READY, run ${deploy}, which ${putBack}. To ask anew, run ${again}.`;
    case "unknown":
      return (
        `Terraform stopped, and the cluster does not show whether the ${kind.name} of ${title} was sent. Run ${deploy}: ` +
        `it waits for one that was, sends none for this command, and ${putBack}. ${anew}`
      );
  }
}
