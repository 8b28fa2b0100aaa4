import { isDeepStrictEqual } from "node:util";
import { PlanCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { isBlank, knownParts } from "../../../plugin/values";
import { ADMISSION_PLUGINS, planIn } from "../../../rules/catalogue";
import { addressRangesProblem } from "../../../rules/cluster";
import { Session } from "../../session";
import { notOnOffer } from "../shared/catalogue";
import { ClusterAttributes, ClusterState } from "./schema";

type Call = PlanCall<Session, ClusterAttributes>;

/** Refuses a cluster that OVH would refuse, since by then Terraform has deleted the one that it replaces. */
export async function checkCreation(call: Call): Promise<void> {
  const { session, config, planned, diagnostics } = call;
  const { service_name, region } = knownParts(planned);
  if (service_name && region) {
    const regions = await session.project(service_name).regions.get();
    if (!regions.includes(region)) {
      const detail = `Project ${service_name} has no Kubernetes region "${region}". It has: ${regions.join(", ")}.`;
      throw new Refusal("Unknown region", detail, ["region"]);
    }
  }
  checkPlan(call);
  checkPlugins(call);
  if (config.load_balancers_subnet_id && isUnset(config.nodes_subnet_id)) {
    const detail = "load_balancers_subnet_id needs nodes_subnet_id. Set both, or neither.";
    diagnostics.error("No subnet for the nodes", detail, ["load_balancers_subnet_id"]);
  }
  await checkVersion(call);
}

/** Refuses a change that OVH would refuse, perhaps after upgrades that cannot be undone. */
export async function checkUpdate(prior: ClusterState, call: Call): Promise<void> {
  const { config, planned, diagnostics } = call;
  const changes = (name: keyof ClusterState): boolean => !isDeepStrictEqual(planned[name], prior[name]);
  if (changes("customization_apiserver")) checkPlugins(call);
  if (changes("load_balancers_subnet_id") && planned.load_balancers_subnet_id && !prior.nodes_subnet_id) {
    const detail = `load_balancers_subnet_id needs nodes_subnet_id, and cluster ${prior.id} has none.`;
    diagnostics.error("No subnet for the nodes", detail, ["load_balancers_subnet_id"]);
  }
  const setsRouting = changes("private_network_configuration") && !isBlank(config.private_network_configuration);
  if (setsRouting && !prior.private_network_id) {
    const detail = `private_network_configuration needs a private network, and cluster ${prior.id} has none.`;
    diagnostics.error("No private network", detail, ["private_network_configuration"]);
  }
  if (changes("version")) await checkVersion(call);
}

function isUnset(value: unknown): boolean {
  return value === null || value === "";
}

function checkPlan({ config, diagnostics }: Call): void {
  const { region, ip_allocation_policy: ranges } = knownParts(config);
  const plan = config.plan ?? "free";
  const offered = region && planIn(region);
  if (offered && typeof plan === "string" && plan !== offered) {
    const network = offered === "standard" ? ", with private_network_id and nodes_subnet_id" : "";
    notOnOffer(diagnostics, "plan", `${region} has no ${plan} plan. Set plan to "${offered}"${network}.`);
  }
  if (plan === "standard" && (isUnset(config.private_network_id) || isUnset(config.nodes_subnet_id))) {
    notOnOffer(diagnostics, "plan", "The standard plan needs private_network_id and nodes_subnet_id. Set both.");
  }
  if (!ranges?.pods_ipv4_cidr && !ranges?.services_ipv4_cidr) return;
  const problem =
    plan === "free"
      ? "is for the standard plan only: leave it out"
      : addressRangesProblem(ranges.pods_ipv4_cidr, ranges.services_ipv4_cidr);
  if (problem) notOnOffer(diagnostics, "ip_allocation_policy", `ip_allocation_policy ${problem}.`);
}

function checkPlugins({ config, diagnostics }: Call): void {
  const { enabled, disabled } = knownParts(config).customization_apiserver?.admissionplugins ?? {};
  const refuse = (detail: string): void => notOnOffer(diagnostics, "customization_apiserver", detail);
  const unknown = [...(enabled ?? []), ...(disabled ?? [])].find((plugin) => !ADMISSION_PLUGINS.includes(plugin));
  if (unknown) refuse(`There is no admission plugin "${unknown}". There are: ${ADMISSION_PLUGINS.join(", ")}.`);
  if (disabled?.includes("NodeRestriction")) refuse("NodeRestriction cannot be turned off. Take it out of disabled.");
}

async function checkVersion({ session, config, planned, diagnostics }: Call): Promise<void> {
  const [{ version }, { service_name }] = [knownParts(config), knownParts(planned)];
  if (!version || !service_name) return;
  const versions = await session.project(service_name).versions.get();
  if (!versions || versions.includes(version)) return;
  notOnOffer(diagnostics, "version", `Version ${version} is not on offer. These are: ${versions.join(", ")}.`);
}
