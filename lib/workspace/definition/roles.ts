import type { Rule } from "../../kube/rbac";
import { INITIALIZER_ROLE, ONDEMAND, USER_ROLE } from "./names";
import { KubernetesObject, RBAC_VERSION } from "./objects";

export function rule(apiGroup: string, resources: string[], verbs: string[], resourceNames?: string[]): Rule {
  return { apiGroups: [apiGroup], resources, verbs, ...(resourceNames && { resourceNames }) };
}

export function clusterRole(name: string, rules: Rule[]): KubernetesObject {
  return { apiVersion: RBAC_VERSION, kind: "ClusterRole", metadata: { name }, rules };
}

/** What a cluster needs once. The two roles are only ever bound inside a workspace. */
export function clusterObjects(): KubernetesObject[] {
  const jobResources = ["services", "pods", "configmaps", "secrets", "pods/log"];
  return [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: ONDEMAND, labels: { name: ONDEMAND } } },
    clusterRole(USER_ROLE, [rule("", jobResources, ["get", "watch", "list", "create", "update", "patch", "delete"])]),
    clusterRole(INITIALIZER_ROLE, [
      rule("", ["secrets"], ["get", "create", "update", "patch"]),
      rule("", ["services", "pods"], ["get"]),
      rule("", ["configmaps"], ["update", "get", "patch"]),
    ]),
  ];
}
