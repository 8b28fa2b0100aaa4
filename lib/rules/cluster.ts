import { isIPv4 } from "node:net";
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
export const logKindProblem = matching(/^[\w-]+$/, 'give a kind of log, such as "audit"');

export const ipRangeProblem: Check<string> = (range) => {
  const [, address = "", bits = "32"] = /^([^/]*)(?:\/(\d{1,2}))?$/.exec(range) ?? [];
  if (isIPv4(address) && Number(bits) <= 32) return undefined;
  return `is ${JSON.stringify(range)}: give an IPv4 range, such as "203.0.113.0/24"`;
};
