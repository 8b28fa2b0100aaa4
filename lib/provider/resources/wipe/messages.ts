import { Diagnostics, messageOf, Refusal } from "../../../plugin/diagnostics";
import { nodesInWipe } from "../../../rules/nodes-in-reset";
import { coded } from "../../../rules/reasons";
import { ResetMessages, Wording } from "../reset/messages";
import { WipeDecision } from "./decision";

export const DEFAULT_NODES_POLICY = "reinstall";

export function wipeWording({ worker_nodes_policy }: { worker_nodes_policy?: string | null }): Wording {
  return {
    noun: "wipe",
    command: "wipe",
    consequence:
      "EVERYTHING INSIDE IS LOST: all Kubernetes objects, load balancers, and persistent volumes with their data. " +
      nodesInWipe(undefined, worker_nodes_policy ?? DEFAULT_NODES_POLICY),
    whenDeclared: "It is new, or missing from state after an interrupted apply, and declaring it calls nothing.",
    whenNotSent: "keeps its contents",
    whenFailed: "may have lost its contents",
  };
}

/** Throws for a decision that must not stand, in plan and in apply alike. */
export function refuseUnsafe(decision: WipeDecision, isAllowed: boolean, messages: ResetMessages): void {
  const { emptyTrigger, undecided } = decision;
  if (emptyTrigger !== undefined) {
    throw new Refusal(
      coded("A wipe's trigger is empty", "trigger-refused"),
      `Trigger ${JSON.stringify(emptyTrigger)} has an empty value, as when a variable is not set. Nothing was changed. ` +
        "Give it the value that it had to leave the cluster alone, or a new one to wipe it.",
      ["triggers"],
    );
  }
  if (undecided) {
    throw new Refusal(
      "Cannot tell whether the wipe fires",
      `${undecided} is unknown until apply, and a wipe must show in the plan. Use values known at plan.`,
      [undecided],
    );
  }
  const cause = messages.cause(decision);
  if (cause && !isAllowed) throw wipeNotAllowed(cause, messages.howToCallOff(decision));
}

export function wipeNotAllowed(cause: string, callOff = ""): Refusal {
  return new Refusal(
    coded("A wipe is not allowed", "wipe-not-allowed"),
    `It would fire because ${cause}, and everything in the cluster would be lost. Nothing was changed. To go on, set ` +
      `allowFullReset: true on the cluster (allow_full_reset in HCL). ${callOff}`.trim(),
  );
}

export async function overtaken(error: unknown, messages: ResetMessages): Promise<Refusal> {
  return new Refusal(
    coded("The wipe was held back", "overtaken"),
    `No wipe was sent to ${await messages.cluster()}. ${messageOf(error)}\n\nDeploy again: that puts back the ` +
      `contents and any IP restrictions, and does not wipe. ${messages.askAnew}`,
  );
}

export function warnOfForgottenTriggers(address: string | null, into: Diagnostics): void {
  into.warn(
    "A wipe's used trigger values are forgotten",
    `This plan drops the record of the trigger values that ${address ?? "a wipe"} has had. If a wipe stays in the ` +
      "code, going back to one of them, as a revert does, will wipe the cluster. If you are renaming the wipe, give " +
      "it movedFrom to keep the record. Otherwise, give its trigger a new key.",
  );
}
