import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, pathOf, tolerate, type Api, type KubeObject } from "./api";

/** How long disruption budgets may hold up one node. OVH gives them ten minutes. */
const patienceMs = 10_000;
const retryMs = 200;

/** Whether the pod is gone, rather than protected by a disruption budget. */
async function evict(api: Api, pod: KubeObject): Promise<boolean> {
  const { name, namespace, uid } = pod.metadata;
  const eviction = {
    apiVersion: "policy/v1",
    kind: "Eviction",
    metadata: { name, namespace },
    deleteOptions: { gracePeriodSeconds: 0, preconditions: { uid } },
  };
  try {
    await api.send("POST", `${pathOf("pods", pod)}/eviction`, eviction).catch(tolerate(404, 409));
    return true;
  } catch (error) {
    // A budget answers 429, two budgets 500, and a namespace that is being deleted 403.
    if (error instanceof ApiError) return false;
    throw error;
  }
}

/** Takes all pods but those of DaemonSets off a node that is already cordoned. */
export async function drain(api: Api, node: string): Promise<void> {
  const deadline = Date.now() + patienceMs;
  for (const pod of await api.list<KubeObject>(`/api/v1/pods?fieldSelector=spec.nodeName%3D${node}`)) {
    if (pod.metadata.ownerReferences?.some(({ kind }) => kind === "DaemonSet")) continue;
    while (!(await evict(api, pod))) {
      if (Date.now() > deadline) {
        await api.remove("pods", pod);
        break;
      }
      await sleep(retryMs, undefined, { signal: api.signal });
    }
  }
}
