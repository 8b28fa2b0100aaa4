// Terraform replaces a tainted rotation by destroying it and creating it again. A run that stops in between leaves no
// trace of the request, and the next one sees a new declaration. The witness survives that, and fires the rotation.
import { ROTATION } from "../../../ovh/operations/rotation";
import { ApplyCall, PlanCall } from "../../../plugin/definitions";
import { knownParts, UNKNOWN, Unknown } from "../../../plugin/values";
import { Session } from "../../session";
import { Decision } from "../reset/decision";
import { Attempt, isHeldForCheck } from "../reset/lifecycle";
import { ResetMessages, terraformCommand } from "../reset/messages";
import { mayRotate } from "../rotation/decision";
import { carryOutRotation, isRequestUsedUp, ROTATION_WORDING } from "../rotation/steps";
import { deadlineFor } from "../shared/timeouts";
import { Attributes, WitnessState } from "./schema";

type Rotation = Readonly<Record<"declaration_id" | "after_reset", string | null | Unknown>>;

/** A witness is created after its rotation. If the rotation has been created with no state since, it was lost. */
export function decideLostRotation(prior: WitnessState, { declaration_id, after_reset }: Rotation): Decision {
  const wasCreatedAgain = declaration_id !== null && declaration_id !== prior.declaration_id;
  const hasFiredSince = typeof after_reset === "string";
  return { fire: wasCreatedAgain && !hasFiredSince ? "missing" : undefined, resume: prior.pending ?? undefined };
}

export async function planLostRotation(call: PlanCall<Session, Attributes>): Promise<void> {
  const { prior, config, planned, session, diagnostics } = call;
  const known = knownParts(planned);
  const messages = new ResetMessages(ROTATION_WORDING, known, session);
  if (!prior) {
    if (session.memory.rotations.of(known).declared) await messages.announce({ holdBack: "declared" }, diagnostics);
    return;
  }
  if (isHeldForCheck(ROTATION, known.kube_id)) return;

  const decision = decideLostRotation(prior, config);
  planned.pending = null;
  if (mayRotate(decision)) planned.reset_id = UNKNOWN;
  // With an unknown id, the rotation's own resource has announced that it fires or may fire.
  if (config.after_reset !== UNKNOWN) await messages.announce(decision, diagnostics);
}

/** Gives the witness's `reset_id`, and whether the cluster was rotated. */
export async function applyLostRotation(
  prior: WitnessState,
  { config, session, checkpoint }: ApplyCall<Session, Attributes>,
): Promise<{ reset_id: string | null; hasRotated: boolean }> {
  const decision = decideLostRotation(prior, config);
  const attempt = new Attempt(decision.resume, prior.reset_id);
  const context = {
    cluster: session.cluster(config),
    deadline: deadlineFor("update", config, session),
    listener: attempt,
  };
  try {
    const hasRotated = await carryOutRotation(decision, context);
    const { reset_id } = attempt.ids;
    checkpoint({ reset_id, declaration_id: config.declaration_id, pending: null });
    return { reset_id, hasRotated };
  } catch (error) {
    // The request stays open for as long as state keeps the old declaration_id.
    const isRequestOpen = decision.fire && !isRequestUsedUp(attempt);
    const { declaration_id } = isRequestOpen ? prior : config;
    checkpoint({ reset_id: attempt.ids.reset_id, declaration_id, pending: attempt.pending });
    const forget = terraformCommand("state rm", config.own_address);
    const retry = isRequestOpen
      ? `The next deploy asks for it again. To call that off, run:\n\n${forget}\n`
      : undefined;
    throw await new ResetMessages(ROTATION_WORDING, config, session).failure(error, attempt.pending, retry);
  }
}
