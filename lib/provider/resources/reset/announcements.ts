import { ResetKind } from "../../operations/reset-kinds";
import { PlanCall } from "../../../plugin/definitions";
import { knownParts } from "../../../plugin/values";
import { Session } from "../../session";
import { Decision } from "./decision";
import { ResetAttributes } from "./schema";

/** Says in the plan whether a reset fires, on which cluster, and at what cost. */
export async function announce(
  kind: ResetKind,
  { fire, resume, undecided, holdBack }: Decision,
  { session, planned, diagnostics }: PlanCall<Session, ResetAttributes>,
): Promise<void> {
  const { service_name, kube_id, guard_key } = knownParts(planned);
  const howToFire = `To fire it, run \`terraform taint ${guard_key}\` and deploy, or give one of its triggers a new value.`;
  const cluster = async (): Promise<string> =>
    service_name && kube_id ? `cluster ${await session.cluster({ service_name, kube_id }).title()}` : "the new cluster";

  if (resume) {
    const detail = `An earlier run sent it to ${await cluster()}. It is sent again only if it proves never to have arrived.`;
    diagnostics.warn(`This plan resumes a ${kind.noun}`, detail);
  }
  if (fire) {
    diagnostics.warn(
      `This plan fires a ${kind.noun}`,
      `It resets ${await cluster()}, because ${fire}. ${kind.consequence}`,
    );
  } else if (undecided) {
    const detail = `Whether it resets ${await cluster()} depends on ${undecided}, and is known only at apply. ${kind.consequence}`;
    diagnostics.warn(`This plan may fire a ${kind.noun}`, detail);
  } else if (holdBack === "missing") {
    const detail = `It is missing from state, as after an interrupted apply, so it is only put back. ${howToFire}`;
    diagnostics.warn(`The ${kind.noun} does not fire`, detail);
  } else if (holdBack === "skipped" && guard_key) {
    diagnostics.warn(`The ${kind.noun} does not fire`, `Declaring it calls nothing. ${howToFire}`);
  }
}
