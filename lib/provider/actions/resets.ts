import { idProblem } from "../../rules/cluster";
import { durationMs, durationProblem } from "../../rules/duration";
import { coded } from "../../rules/reasons";
import { existingCluster, target } from "../lookups/target";
import { ResetRun } from "../../ovh/operations/reset";
import { ResetKind, rotation, wipe } from "../../ovh/operations/reset-kinds";
import { NO_CALL } from "../../ovh/operations/reset-ticket";
import { Action } from "../../plugin/definitions";
import { messageOf } from "../../plugin/diagnostics";
import { bool, ConfigOf, optional, string } from "../../plugin/schema";
import { DEFAULT_NODES_POLICY, workerNodesPolicy } from "../resources/full-reset";
import { restrictionsOf, wipeRefusal } from "../resources/reset/announcements";
import { DEFAULT_TIMEOUT } from "../resources/shared/timeouts";
import { Session } from "../session";

const common = {
  // An action computes nothing.
  service_name: optional(string, target.service_name.description, { check: idProblem }),
  kube_id: target.kube_id,
  timeout: optional(string, `How long to wait. Default: \`${DEFAULT_TIMEOUT}\`.`, { check: durationProblem }),
};

const wipeAttributes = {
  ...common,
  worker_nodes_policy: workerNodesPolicy,
  allow_full_reset: optional(bool, "Must be true, or the plan refuses the action."),
};

const FOLLOW_UP = "Deploy afterwards: an action changes no state.";

function resetAction(
  attributes: typeof common,
  kindFor: (config: Partial<ConfigOf<typeof wipeAttributes>>) => ResetKind,
  description: string,
): Action<Session, typeof common> {
  return {
    description: `${description} ${FOLLOW_UP}`,
    attributes,

    async plan(config, { session, diagnostics }) {
      const { noun, consequence } = kindFor(config);
      const { service_name, kube_id } = config;
      const isKnown = service_name !== undefined && kube_id !== undefined;
      const title = isKnown
        ? await (await existingCluster({ service_name, kube_id }, session)).title()
        : "(known after apply)";
      diagnostics.warn(
        coded(`This plan fires a ${noun}`, "fires"),
        `It resets cluster ${title}. ${consequence} ${FOLLOW_UP}`,
      );
    },

    async invoke(config, { session }, report) {
      const deadline = session.deadline(durationMs(config.timeout ?? DEFAULT_TIMEOUT));
      let ticket = NO_CALL;
      const run = new ResetRun(kindFor(config), session.cluster(config), deadline, {
        report,
        record: (next) => (ticket = next),
      });
      try {
        await run.run(undefined, {});
      } catch (error) {
        if (ticket.stage === "unsent") throw error;
        const access = restrictionsOf(ticket, (ips) => ` Then check that it has its IP restrictions: ${ips}.`);
        throw new Error(
          `${messageOf(error)}\n\nThe call was sent, and invoking again would send another. Deploy once the cluster is READY.${access}`,
        );
      }
      report(FOLLOW_UP);
    },
  };
}

export const kubeconfigResetAction = resetAction(common, () => rotation, "Gives the cluster a new CA.");

export const fullResetAction = resetAction(
  wipeAttributes,
  (config) => {
    if (config.allow_full_reset !== true) throw wipeRefusal("the action is invoked", "");
    return wipe(config.worker_nodes_policy ?? DEFAULT_NODES_POLICY);
  },
  "Wipes the cluster.",
);
