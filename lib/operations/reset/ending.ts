import type { ClusterSnapshot } from "./cluster";
import { type Kind, wasSent, WIPE } from "./target";

/** What became of a reset that its resource does not record as done. */
export type Ending = "unfinished" | "failed" | "overtaken" | "not-carried-out" | "unknown";

export interface ApplyFacts {
  /** The stage of the reset that the resource's state has as pending. */
  readonly stage?: string;
  /** False if that reset is known to be another run's. */
  readonly mayBeOurs: boolean;
  readonly isStateSaved: boolean;
  readonly before: ClusterSnapshot;
  readonly after: ClusterSnapshot;
}

/** Reads the resource's state first, since a change of the cluster may come from someone else's reset. */
export function endingOf(kind: Kind, { stage, mayBeOurs, isStateSaved, before, after }: ApplyFacts): Ending {
  if (mayBeOurs && stage === "failed") return "failed";
  if (mayBeOurs && wasSent(stage)) return "unfinished";
  if (!isStateSaved) return "unknown";

  const [was, is] = [before, after].map((seen) => (kind === WIPE ? seen.contentsId : seen.admin?.caFingerprint));
  const hasChanged = was !== undefined && is !== undefined && was !== is;
  if (kind === WIPE && hasChanged && stage === "unsent") return "overtaken";
  return mayBeOurs && hasChanged ? "unknown" : "not-carried-out";
}

/** What happened to the cluster, what the next deploy will do, and how to ask anew. */
export function explain(
  ending: Ending,
  { kind, title, deploy, again }: { kind: Kind; title: string; deploy: string; again: string },
): string {
  const reset = `The ${kind.name} of ${title}`;
  const reissued = kind === WIPE ? "contents" : "tokens";
  const putBack = `puts back any ${reissued} that Terraform had already removed`;
  const nothingPending = `This command left nothing armed, so there is nothing to call off. Run ${deploy}: it ${putBack}, and sends no ${kind.name} unless a trigger, a taint or a schedule asks for one.`;
  const anew = `To ask anew, run ${again} after that.`;
  switch (ending) {
    case "not-carried-out":
      return `${reset} was not carried out. ${nothingPending} ${anew}`;
    case "overtaken":
      return `${reset} was not sent, because someone else has wiped the cluster since the plan. ${nothingPending} ${anew}`;
    case "unfinished":
      return (
        `${reset} is unfinished: it was sent, and cannot be called off. Run ${deploy}: it waits for this ` +
        `${kind.name} and does not send it again. Running ${again} once OVH has finished would make another.`
      );
    case "failed":
      return `${reset} left the cluster in an error status. Once it is READY, run ${deploy}, which ${putBack}. To ask anew, run ${again}.`;
    case "unknown":
      return (
        `Terraform stopped, and its state does not show whether the ${kind.name} of ${title} was sent. Run ${deploy}: ` +
        `it waits for one that was, sends none for this command, and ${putBack}. ${anew}`
      );
  }
}
