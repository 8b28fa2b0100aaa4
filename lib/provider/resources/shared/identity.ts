import { idProblem } from "../../../rules/cluster";
import { target } from "../../lookups/target";
import { Refusal } from "../../../plugin/diagnostics";
import { optional, string } from "../../../plugin/schema";
import { Planned } from "../../../plugin/values";
import { Session } from "../../session";

/** What names the cluster that a resource belongs to. */
export const inCluster = {
  service_name: { ...target.service_name, replaces: true },
  kube_id: { ...target.kube_id, replaces: true },
};

export const restoreAfter = optional(
  string,
  "Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back.",
);

interface ProjectPlan {
  readonly session: Session;
  readonly config: Planned<{ service_name: string | null }>;
  readonly prior: { service_name: string } | null;
  readonly planned: Planned<{ service_name: string }>;
}

/** The environment picks the project at creation only. A later change of it must not move or forget anything. */
export function planProject({ session, config, prior, planned }: ProjectPlan): void {
  if (config.service_name !== null) return;
  planned.service_name = prior?.service_name ?? session.serviceName(null);
  const fromEnvironment = process.env.OVH_CLOUD_PROJECT_SERVICE;
  if (!fromEnvironment || fromEnvironment === planned.service_name) return;
  throw new Refusal(
    "Wrong project",
    `This lives in project ${planned.service_name}, but OVH_CLOUD_PROJECT_SERVICE is ${fromEnvironment}. ` +
      "Correct the variable, or set service_name (serviceName on a construct).",
    ["service_name"],
  );
}

/** Splits an import id such as `service_name/kube_id` into the attributes that `names` lists. */
export function parseImportId<N extends string>(id: string, ...names: N[]): Record<N, string> {
  const parts = id.split("/");
  if (parts.length !== names.length || parts.some(idProblem)) {
    const form = names.map((name) => `<${name}>`).join("/");
    throw new Refusal("Malformed import id", `Got ${JSON.stringify(id)}. The id has the form ${form}.`);
  }
  return Object.fromEntries(names.map((name, index) => [name, parts[index]])) as Record<N, string>;
}
