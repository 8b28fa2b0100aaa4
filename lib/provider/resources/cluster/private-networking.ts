import { PlanCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { knownParts } from "../../../plugin/values";
import { Session } from "../../session";
import { ClusterAttributes, ClusterState } from "./schema";

type Call = PlanCall<Session, ClusterAttributes>;

const USER_GATEWAY = ["private_network_configuration", "use_user_gateway"];

/** Refuses the combinations that OVH refuses at creation. Unknown values are checked again at apply. */
export function checkPrivateCreation({ config, diagnostics }: Call): void {
  const { disable_public_networking: isPrivate, private_network_configuration: routing } = knownParts(config);
  if (isPrivate && (config.plan ?? "free") === "free") {
    const detail = 'disable_public_networking is for the standard plan only. Set plan to "standard", or leave it out.';
    diagnostics.error("Not on the free plan", detail, ["disable_public_networking"]);
  }
  const staysPublic = isPrivate === false || isPrivate === null;
  if (routing?.use_user_gateway && staysPublic) {
    const detail = "use_user_gateway needs disable_public_networking. Set both to true, or neither.";
    diagnostics.error("Public networking is on", detail, USER_GATEWAY);
  }
}

/** Refuses the change instead of planning a replacement, which would delete the cluster's volumes. */
export function refusePrivateChange(prior: ClusterState, { config }: Call): void {
  const wanted = knownParts(config);
  const flags = [
    {
      path: ["disable_public_networking"],
      has: prior.disable_public_networking,
      asks: wanted.disable_public_networking,
    },
    {
      path: USER_GATEWAY,
      has: prior.private_network_configuration?.use_user_gateway,
      asks: wanted.private_network_configuration?.use_user_gateway,
    },
  ];
  for (const { path, has, asks } of flags) {
    if (typeof asks !== "boolean" || asks === Boolean(has)) continue;
    throw new Refusal(
      `OVH cannot change ${path.join(".")}`,
      `Cluster ${prior.id} has ${Boolean(has)}, and the configuration asks for ${asks}. It can only be set at ` +
        "creation. Undo the change, or create another cluster.",
      path,
    );
  }
}

/** A cluster that was taken over may have settings that the code never named, and its successor would lack them. */
export function warnOfPublicSuccessor(prior: ClusterState, { config, diagnostics }: Call): void {
  const routing = config.private_network_configuration;
  const omitsUserGateway =
    routing === null || knownParts(config).private_network_configuration?.use_user_gateway === null;
  const lost = Object.entries({
    private_network_id: prior.private_network_id && config.private_network_id === null,
    disable_public_networking: prior.disable_public_networking && config.disable_public_networking === null,
    [USER_GATEWAY.join(".")]: prior.private_network_configuration?.use_user_gateway && omitsUserGateway,
  }).flatMap(([name, isLost]) => (isLost ? name : []));
  if (lost.length === 0) return;
  diagnostics.warn(
    "The new cluster will be less private than the old",
    `Cluster ${prior.id} has ${lost.join(" and ")}, which the code leaves out. Set each to keep it.`,
  );
}

export function warnOfIgnoredRouting({ config, planned, diagnostics }: Call): void {
  const routing = knownParts(config).private_network_configuration;
  const setsRouting = routing?.default_vrack_gateway || routing?.private_network_routing_as_default;
  if (planned.plan !== "standard" || !setsRouting) return;
  diagnostics.warn(
    "The standard plan ignores this routing",
    "default_vrack_gateway and private_network_routing_as_default work on the free plan only. Standard nodes use " +
      "the gateway of their subnet, which is your own router if the cluster was created with use_user_gateway.",
    ["private_network_configuration"],
  );
}
