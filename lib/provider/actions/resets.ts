// An action has no state. It cannot tell that someone else has reset the cluster, or resume a reset that it has sent.
import { ResetContext } from "../../ovh/operations/reset-steps";
import { NO_CALL } from "../../ovh/operations/reset-ticket";
import { rotateCluster } from "../../ovh/operations/rotation";
import { wipeCluster } from "../../ovh/operations/wipe";
import { Action, Call } from "../../plugin/definitions";
import { messageOf } from "../../plugin/diagnostics";
import { bool, ConfigOf, optional, string } from "../../plugin/schema";
import { idProblem } from "../../rules/cluster";
import { durationMs, durationProblem } from "../../rules/duration";
import { coded } from "../../rules/reasons";
import { existingCluster, target } from "../lookups/target";
import { ifAny, Wording } from "../resources/reset/messages";
import { ROTATION_WORDING } from "../resources/rotation/steps";
import { DEFAULT_TIMEOUT } from "../resources/shared/timeouts";
import { DEFAULT_NODES_POLICY, wipeNotAllowed, wipeWording } from "../resources/wipe/messages";
import { attributes as wipeResource } from "../resources/wipe/state";
import { Session } from "../session";

const common = {
  // An action computes nothing.
  service_name: optional(string, target.service_name.description, { check: idProblem }),
  kube_id: target.kube_id,
  timeout: optional(string, `How long to wait. Default: \`${DEFAULT_TIMEOUT}\`.`, { check: durationProblem }),
};
type Config = ConfigOf<typeof common>;

const wipeAttributes = {
  ...common,
  worker_nodes_policy: wipeResource.worker_nodes_policy,
  allow_full_reset: optional(bool, "Must be true, or the plan refuses the action."),
};

const FOLLOW_UP = "Deploy afterwards: an action changes no state.";

export const kubeconfigResetAction: Action<Session, typeof common> = {
  description: `Gives the cluster a new CA. ${FOLLOW_UP}`,
  attributes: common,
  plan: (config, call) => announce(ROTATION_WORDING, config, call),
  async invoke(config, { session }, report) {
    await send(config, session, report, (context) => rotateCluster(context, undefined, {}));
    report("The rotation is done.");
    report(FOLLOW_UP);
  },
};

export const fullResetAction: Action<Session, typeof wipeAttributes> = {
  description: `Wipes the cluster. ${FOLLOW_UP}`,
  attributes: wipeAttributes,
  async plan(config, call) {
    demandPermission(config.allow_full_reset);
    await announce(wipeWording(config), config, call);
  },
  async invoke(config, { session }, report) {
    demandPermission(config.allow_full_reset);
    const request = { workerNodesPolicy: config.worker_nodes_policy ?? DEFAULT_NODES_POLICY };
    await send(config, session, report, (context) => wipeCluster(context, undefined, request));
    report("The wipe is done.");
    report(FOLLOW_UP);
  },
};

function demandPermission(isAllowed: boolean | null | undefined): void {
  if (isAllowed !== true) throw wipeNotAllowed("the action is invoked");
}

async function announce({ noun, consequence }: Wording, config: Partial<Config>, call: Call<Session>): Promise<void> {
  const { service_name, kube_id } = config;
  const isKnown = service_name !== undefined && kube_id !== undefined;
  const cluster = isKnown ? await existingCluster({ service_name, kube_id }, call.session) : undefined;
  const title = (await cluster?.title()) ?? "(known after apply)";
  call.diagnostics.warn(
    coded(`This plan fires a ${noun}`, "fires"),
    `It resets cluster ${title}. ${consequence} ${FOLLOW_UP}`,
  );
}

async function send(
  config: Config,
  session: Session,
  report: (progress: string) => void,
  reset: (context: ResetContext) => Promise<unknown>,
): Promise<void> {
  const deadline = session.deadline(durationMs(config.timeout ?? DEFAULT_TIMEOUT));
  let ticket = NO_CALL;
  try {
    await reset({
      cluster: session.cluster(config),
      deadline,
      listener: { report, record: (next) => (ticket = next) },
    });
  } catch (error) {
    if (ticket.stage === "unsent") throw error;
    const advice = "The call was sent, and invoking again would send another. Deploy once the cluster is READY.";
    const access = ifAny(ticket.ip_restrictions, (ips) => ` Then check that it has its IP restrictions: ${ips}.`);
    throw new Error(`${messageOf(error)}\n\n${advice}${access}`, { cause: error });
  }
}
