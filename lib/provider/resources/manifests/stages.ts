import { CRD, NAMESPACE, ObjectRef, typeOf } from "../../../kube/object-id";
import { isBuiltIn } from "../../../kube/kinds";

/** Objects are applied in this order, and deleted in the reverse. Those of one stage go in parallel. */
export const STAGES = [
  "namespaces",
  "crds",
  "classes",
  "settings",
  "bindings",
  "workloads",
  "webhooks",
  "custom",
] as const;
export type Stage = (typeof STAGES)[number];

const BY_KIND: [RegExp, Stage][] = [
  // Admission reads these when it fills in other objects.
  [/Class$|^(LimitRange|ResourceQuota|ServiceAccount)$/, "classes"],
  // The server lets only an admin bind a role that does not exist yet.
  [/RoleBinding$/, "bindings"],
  [/^(Pod|Deployment|ReplicaSet|StatefulSet|DaemonSet|ReplicationController|Job|CronJob|Ingress)$/, "workloads"],
  // They would refuse the objects that their own server needs.
  [/WebhookConfiguration$|AdmissionPolicyBinding$|^APIService$/, "webhooks"],
];

export function stageOf(ref: ObjectRef): Stage {
  if (typeOf(ref) === NAMESPACE) return "namespaces";
  if (typeOf(ref) === CRD) return "crds";
  if (!isBuiltIn(typeOf(ref))) return "custom";
  return BY_KIND.find(([kinds]) => kinds.test(ref.kind))?.[1] ?? "settings";
}
