import { RBAC_GROUP } from "../../kube/names";
import { Action, EVERYTHING, ruleAllows } from "../../kube/rbac";
import { isBuiltInAndNamespaced, PolicyRule } from "./policy-rules";

/** What someone was granted. */
export interface Rights {
  /** None means the whole cluster. */
  readonly namespaces?: string[];
  readonly clusterRoles: string[];
  readonly rules: PolicyRule[];
}

/** Each includes those before it. */
const RANKED_ROLES = ["view", "edit", "admin", "cluster-admin"];
const READ_ONLY_FOR_EDITORS = ["namespaces", "resourcequotas", "limitranges"];

/** Whether the rights are known to allow this. What a ClusterRole of the user's own allows is not known. */
export function allows(rights: Rights, action: Action, namespace?: string): boolean {
  if (!holdsIn(rights, namespace)) return false;
  if (rankOf(rights) >= rankNeeded(action)) return true;
  return rights.rules.some((rule) => ruleAllows({ ...rule, nonResourceURLs: rule.nonResourceUrls }, action));
}

/** Whether `rights` are known to allow all that `others` do. */
export function includes(rights: Rights, others: Rights): boolean {
  const hasRole = (role: string, namespace?: string): boolean =>
    rights.clusterRoles.includes(role) ||
    (RANKED_ROLES.includes(role) && rankOf(rights) >= RANKED_ROLES.indexOf(role)) ||
    allows(rights, EVERYTHING, namespace);
  return (others.namespaces ?? [undefined]).every(
    (namespace) =>
      holdsIn(rights, namespace) &&
      others.clusterRoles.every((role) => hasRole(role, namespace)) &&
      others.rules.flatMap(actionsOf).every((action) => allows(rights, action, namespace)),
  );
}

function holdsIn({ namespaces }: Rights, namespace?: string): boolean {
  return !namespaces || (namespace !== undefined && namespaces.includes(namespace));
}

function rankOf({ clusterRoles }: Rights): number {
  return Math.max(-1, ...clusterRoles.map((role) => RANKED_ROLES.indexOf(role)));
}

/** The rank of the weakest built-in role that allows it. This approximates their rules. */
function rankNeeded({ verb, group, resource }: Action): number {
  const [plural, subresource = "log"] = resource.split("/");
  const reads = ["get", "list", "watch"].includes(verb);
  const isOrdinary = isBuiltInAndNamespaced(group, plural) && !["*", "bind", "escalate"].includes(verb);
  const changesLimits = !reads && READ_ONLY_FOR_EDITORS.includes(plural);
  if (!isOrdinary || plural === "clusterroles" || changesLimits) return RANKED_ROLES.indexOf("cluster-admin");
  if (group === RBAC_GROUP) return RANKED_ROLES.indexOf("admin");
  const onlyViews = reads && plural !== "secrets" && ["log", "status", "scale"].includes(subresource);
  return RANKED_ROLES.indexOf(onlyViews ? "view" : "edit");
}

function actionsOf({ verbs, apiGroups, resources, resourceNames, nonResourceUrls }: PolicyRule): Action[] {
  return verbs.flatMap((verb) =>
    (apiGroups ?? [undefined]).flatMap((group) =>
      (resources ?? nonResourceUrls ?? []).flatMap((resource) =>
        (resourceNames ?? [undefined]).map((name) => ({ verb, group, resource, name })),
      ),
    ),
  );
}
