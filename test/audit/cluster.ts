import { audit, AuditInput } from "../../lib/audit/audit";
import { declaredBy } from "../../lib/audit/declared";
import { defaultObjects } from "../../lib/audit/defaults";

export const RBAC = "rbac.authorization.k8s.io";
export const EVERYTHING = { apiGroups: ["*"], resources: ["*"], verbs: ["*"] };

export const rule = (verbs: string, resources: string, apiGroup = "") => ({
  verbs: verbs.split(" "),
  apiGroups: [apiGroup],
  resources: resources.split(" "),
});

/** `where` is `name` or `namespace/name`. */
export function object(kind: string, where: string, { metadata, ...fields }: any = {}): any {
  const [name, namespace] = where.split("/").reverse();
  return { kind, metadata: { name, namespace, ...metadata }, ...fields };
}

export const group = (name: string) => ({ kind: "Group", apiGroup: RBAC, name });
export const account = (where: string) => ({ kind: "ServiceAccount", ...object("", where).metadata });

export const role = (where: string, rules: object[], more = {}) =>
  object(where.includes("/") ? "Role" : "ClusterRole", where, { rules, ...more });

export const binding = (where: string, clusterRole: string, ...subjects: object[]) =>
  object(where.includes("/") ? "RoleBinding" : "ClusterRoleBinding", where, {
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: clusterRole },
    subjects,
  });

/** A default object of 1.34, to edit. */
export const builtIn = (kind: string, name: string): any =>
  structuredClone(defaultObjects(34).find((each) => each.kind === kind && each.metadata.name === name));

const keyOf = ({ kind, metadata }) => `${kind} ${metadata.namespace} ${metadata.name}`;

const NEW_CLUSTER = defaultObjects(34).filter(({ metadata }) => !metadata.name.startsWith("system:controller:"));

/** Audits a new cluster of 1.34, without its controllers, in which `changes` are added, or replace objects of the same name. */
export function auditOf(changes: any[], declared: any[] = [], more: Partial<AuditInput> = {}) {
  const objects = [...new Map([...NEW_CLUSTER, ...changes].map((each) => [keyOf(each), each])).values()];
  return audit({ version: "v1.34.3", objects, declared: declaredBy("main", "x.y", declared), ...more });
}

export const named = ({ findings }: ReturnType<typeof audit>) =>
  findings.map(({ problem, kind, name }) => `${problem} ${kind} ${name}`);
