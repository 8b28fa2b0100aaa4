import { isMapping } from "../../rules/mapping";
import { camelCase } from "../../rules/text";
import { KINDS } from "../kinds";
import type { Fields } from "../model";
import { at, listOf } from "../fields";

/** The blocks that stand for a list, each with the list's name. Any other block is a list only if it repeats. */
const LISTS: Record<string, string | undefined> = {
  rule: "rules",
  subject: "subjects",
  webhook: "webhooks",
  container: "containers",
  init_container: "initContainers",
  volume: "volumes",
  volume_mount: "volumeMounts",
  volume_device: "volumeDevices",
  toleration: "tolerations",
  sysctl: "sysctls",
  option: "options",
  node_selector_term: "nodeSelectorTerms",
  cluster_role_selectors: "clusterRoleSelectors",
  match_expressions: "matchExpressions",
  match_conditions: "matchConditions",
  resource_rules: "resourceRules",
  exclude_resource_rules: "excludeResourceRules",
  audit_annotations: "auditAnnotations",
  validations: "validations",
  variables: "variables",
};
const RENAMED: Record<string, string | undefined> = {
  ...LISTS,
  non_resource_urls: "nonResourceURLs",
  host_pid: "hostPID",
  host_ipc: "hostIPC",
  downward_api: "downwardAPI",
  readiness_gate: "readinessGates",
  topology_spread_constraint: "topologySpreadConstraints",
  insecure_skip_tls_verify: "insecureSkipTLSVerify",
};
/** Maps whose keys the user chooses, so that they are not renamed. */
const MAPS = new Set([
  "labels",
  "annotations",
  "match_labels",
  "data",
  "binary_data",
  "node_selector",
  "volume_attributes",
]);

/** Lists of text, in which a null is not an empty block. */
const WORDS = new Set(["api_groups", "command", "args"]);

const kindsByType = new Map(KINDS.map(({ kind }) => [kind.toLowerCase(), kind]));

/** The object behind a resource of the Kubernetes provider, such as `kubernetes_role_v1`, if an audit looks at it. */
export function typedObject(type: string, attributes: Fields): Fields | undefined {
  const name = /^kubernetes_(?:default_)?(.+?)(?:_v1(?:_data)?)?$/.exec(type)?.[1];
  const kind = kindsByType.get(name?.replaceAll("_", "") ?? "");
  if (!kind) return undefined;
  const fields = mapping(attributes);
  if (kind === "Secret") return { ...fields, kind, stringData: fields.data, data: fields.binaryData };
  return { ...fields, kind };
}

function mapping(block: Fields): Fields {
  return Object.fromEntries(Object.entries(block).map(([key, value]) => [nameOf(key, value), field(key, value)]));
}

function nameOf(key: string, value: unknown): string {
  // A container's `port` is a list of blocks, and any other is a number.
  return key === "port" && Array.isArray(value) ? "ports" : (RENAMED[key] ?? camelCase(key));
}

function field(key: string, value: unknown): unknown {
  if (MAPS.has(key)) return value;
  if (isMapping(value)) return mapping(value);
  // State holds an empty block, such as a selector that picks everything, as null.
  if (LISTS[key]) return listOf(value).map((item) => mapping(at(item)));
  if (!Array.isArray(value)) return value;
  const isSingleBlock = value.length === 1 && (value[0] === null || isMapping(value[0]));
  if (isSingleBlock && !WORDS.has(key)) return mapping(at(value[0]));
  // It holds an empty string in a list, such as the core API group, as null too.
  return value.map((item) => (isMapping(item) ? mapping(item) : (item ?? "")));
}
