import { BlockList, isIPv4 } from "node:net";
import { Check, each, matching, oneOf } from "./checks";

export const idProblem = matching(/^\w[\w-]*$/, "give the id as OVH shows it");
export const regionProblem = matching(/^[\w-]+$/, 'give an OVH region, such as "GRA11"');
export const versionProblem = matching(/^\d+\.\d+$/, 'give major and minor only, such as "1.34"');
export const planProblem = oneOf("free", "standard");
export const updatePolicyProblem = oneOf("ALWAYS_UPDATE", "MINIMAL_DOWNTIME", "NEVER_UPDATE");
export const kubeProxyModeProblem = oneOf("iptables", "ipvs");
export const workerNodesPolicyProblem = oneOf("reinstall", "delete");
export const issuerUrlProblem = matching(/^https:\/\/\S+$/, "give the issuer's https:// URL");
export const requiredClaimsProblem = each(matching(/^[^=]+=./, 'write it as "key=value"'));
export const uuidProblem = matching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i, "give the UUID as OVH shows it");
export const signingAlgorithmProblem = matching(
  /^[EPR]S(256|384|512)$/,
  'give an algorithm such as "RS256" or "ES384"',
);
export const logKindProblem = matching(/^[\w-]+$/, 'give a kind of log, such as "audit"');

export const ipRangeProblem: Check<string> = (range) => {
  const [, address = "", bits = "32"] = /^([^/]*)(?:\/(\d{1,2}))?$/.exec(range) ?? [];
  if (isIPv4(address) && Number(bits) <= 32) return undefined;
  return `is ${JSON.stringify(range)}: give an IPv4 range, such as "203.0.113.0/24"`;
};

function contains(outer: string, inner: string): boolean {
  const [[network, bits = "32"], [address, innerBits = "32"]] = [outer.split("/"), inner.split("/")];
  const list = new BlockList();
  list.addSubnet(network, Number(bits));
  return Number(innerBits) >= Number(bits) && list.check(address);
}

/** Takes well-formed ranges for pods and services. One that is left out stands for OVH's default. */
export function addressRangesProblem(forPods: string | null, forServices: string | null): string | undefined {
  const [pods, services] = [forPods || "10.240.0.0/13", forServices || "10.3.0.0/16"];
  for (const range of [pods, services]) {
    const isPrivate = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"].some((outer) => contains(outer, range));
    if (!isPrivate || Number(range.split("/")[1] ?? 32) > 16) return `has ${range}: give a private /16 or larger`;
  }
  const overlap = contains(pods, services) || contains(services, pods);
  return overlap ? `has ${pods} for pods and ${services} for services: keep them apart` : undefined;
}
