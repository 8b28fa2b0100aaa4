import { pluralOf } from "../../kube/kinds";
import { RBAC_GROUP } from "../../kube/names";
import { ONDEMAND, SYSTEM_NAMESPACES, SYSTEM_NAMESPACE_PREFIXES, WORKSPACE_LABEL } from "./names";
import { KubernetesObject, RBAC_VERSION, apiGroupOf, isClusterScoped } from "./objects";
import { clusterRole, rule } from "./roles";
import { Rule } from "../../kube/rbac";
import { WorkspaceOptions, workspaceSettings } from "./settings";
import { workspaceObjects } from "./workspace-objects";

export const ADMISSION_POLICY = "ondemand-bootstrap";

const WRITE = ["create", "update", "patch"];
const SUBJECTS = [{ kind: "ServiceAccount", name: ONDEMAND, namespace: ONDEMAND }];

export interface BootstrapObjects {
  /** RBAC cannot limit a right to namespaces that do not exist yet, so an admission policy does. */
  readonly confinement: KubernetesObject[];
  readonly rights: KubernetesObject[];
}

/** Derives the bootstrap account's rights from the very objects that it will have to make. */
export function bootstrapObjects(options: WorkspaceOptions, allowHelmReleases: boolean): BootstrapObjects {
  // Only kinds and names count here. Two users show which of the names are the same for everyone.
  const samples = ["a", "b"].map((username) => workspaceSettings(username, { ...options, allowCidr: "127.0.0.1/32" }));
  const [objects, others] = samples.map((settings) => workspaceObjects(settings, () => "0"));
  const rules = objects.flatMap((object) => rulesFor(object, others));
  const distinct = [...new Map(rules.map((item) => [JSON.stringify(item), item])).values()];
  return {
    confinement: confinement(samples[0].namespacePrefix, allowHelmReleases),
    rights: [
      clusterRole(ONDEMAND, distinct),
      binding("ClusterRole", { name: ONDEMAND }),
      ...(allowHelmReleases ? releaseStorage() : []),
    ],
  };
}

function rulesFor(object: KubernetesObject, others: KubernetesObject[]): Rule[] {
  const { kind, metadata } = object;
  if (isClusterScoped(kind) && kind !== "Namespace") {
    throw new Error(
      `a template holds the ${kind} "${metadata.name}", but the bootstrap account writes only inside workspaces. ` +
        "Leave that template out, and have an admin create it.",
    );
  }
  if (kind === "Secret") {
    // Admission cannot limit reads, and any other Secret could be an admin's token.
    const fixedName = others.some((other) => other.kind === kind && other.metadata.name === metadata.name);
    return [rule("", ["secrets"], WRITE), ...(fixedName ? [rule("", ["secrets"], ["get"], [metadata.name])] : [])];
  }
  const rules = [rule(apiGroupOf(object), [pluralOf(kind)], ["get", ...WRITE])];
  if (kind === "Role") rules.push(rule(RBAC_GROUP, ["roles"], ["escalate", "bind"]));
  const roleRef = object.roleRef as { kind: string; name: string } | undefined;
  if (roleRef?.kind === "ClusterRole") rules.push(rule(RBAC_GROUP, ["clusterroles"], ["bind"], [roleRef.name]));
  return rules;
}

function binding(roleKind: "Role" | "ClusterRole", metadata: KubernetesObject["metadata"]): KubernetesObject {
  const roleRef = { apiGroup: RBAC_GROUP, kind: roleKind, name: metadata.name };
  return { apiVersion: RBAC_VERSION, kind: `${roleKind}Binding`, metadata, roleRef, subjects: SUBJECTS };
}

function releaseStorage(): KubernetesObject[] {
  const metadata = { name: "helm-releases", namespace: ONDEMAND };
  const rules = [rule("", ["secrets"], ["get", "list", ...WRITE, "delete"])];
  return [{ apiVersion: RBAC_VERSION, kind: "Role", metadata, rules }, binding("Role", metadata)];
}

function confinement(prefix: string, allowHelmReleases: boolean): KubernetesObject[] {
  const isWorkspace = (namespace: string): string =>
    [
      `${namespace} != null`,
      `has(${namespace}.metadata.labels)`,
      `"${WORKSPACE_LABEL.key}" in ${namespace}.metadata.labels`,
      `${namespace}.metadata.labels["${WORKSPACE_LABEL.key}"] == "${WORKSPACE_LABEL.value}"`,
      `${namespace}.metadata.name.startsWith("${prefix}")`,
      `!(${namespace}.metadata.name in ${JSON.stringify(SYSTEM_NAMESPACES)})`,
      ...SYSTEM_NAMESPACE_PREFIXES.map((start) => `!${namespace}.metadata.name.startsWith("${start}")`),
    ].join(" && ");
  const writes = (resource: string): string =>
    `request.resource.group == "" && request.resource.resource == "${resource}"`;
  const allowed = [
    `${writes("namespaces")} ? ${isWorkspace("object")} && (oldObject == null || ${isWorkspace("oldObject")}) : ${isWorkspace("namespaceObject")}`,
    ...(allowHelmReleases ? [`${writes("secrets")} && request.namespace == "${ONDEMAND}"`] : []),
  ];
  const common = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: ADMISSION_POLICY } };
  const everything = { apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"] };
  const account = `system:serviceaccount:${ONDEMAND}:${ONDEMAND}`;
  return [
    {
      ...common,
      kind: "ValidatingAdmissionPolicy",
      spec: {
        failurePolicy: "Fail",
        matchConstraints: { resourceRules: [everything] },
        matchConditions: [{ name: "bootstrap-account", expression: `request.userInfo.username == "${account}"` }],
        validations: [
          {
            expression: allowed.map((condition) => `(${condition})`).join(" || "),
            reason: "Forbidden",
            message: `the bootstrap account writes only to workspaces: namespaces named ${prefix}* and labelled ${WORKSPACE_LABEL.key}=${WORKSPACE_LABEL.value}`,
          },
        ],
      },
    },
    {
      ...common,
      kind: "ValidatingAdmissionPolicyBinding",
      spec: { policyName: ADMISSION_POLICY, validationActions: ["Deny"] },
    },
  ];
}
