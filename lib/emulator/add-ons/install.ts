import { createHash } from "node:crypto";
import type { Plan } from "../cloud/cluster-settings";
import { ApiError, tolerate, type Api, type KubeObject } from "../workloads/api";
import { addOnsByPlan } from "./catalogue";
import { objectsOf } from "./objects";

/** Creates the add-ons of a plan, or brings the existing ones to this release. */
export async function installAddOns(api: Api, plan: Plan, release: number): Promise<void> {
  for (const { collection, object } of addOnsByPlan[plan].flatMap((addOn) => objectsOf(addOn, release))) {
    try {
      await api.send("POST", collection, object);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      await api.send("PATCH", `${collection}/${object.metadata.name}`, object);
    }
  }
}

/** Makes the CiliumIdentity of a pod, as Cilium's agent does: one for each set of labels, with no owner. */
export async function addCiliumIdentity(api: Api, { metadata }: KubeObject): Promise<void> {
  const labels = { ...metadata.labels, "io.kubernetes.pod.namespace": metadata.namespace };
  const name = String(createHash("sha256").update(JSON.stringify(labels)).digest().readUInt16BE());
  const identity = {
    apiVersion: "cilium.io/v2",
    kind: "CiliumIdentity",
    metadata: { name },
    "security-labels": labels,
  };
  // A 404 means that the definition is not served yet, or that the user has deleted it.
  await api.send("POST", "/apis/cilium.io/v2/ciliumidentities", identity).catch(tolerate(404, 409));
}
