import type { KubeClient } from "../../lib/kube/client";
import type { Pod } from "../../lib/operations/lockout/pods";
import { restartPods } from "../../lib/operations/lockout/restart-pods";

const OWNER = { apiVersion: "apps/v1", kind: "ReplicaSet", name: "web", uid: "web", controller: true };

function pod(name: string, isReady: boolean) {
  const conditions = [{ type: "Ready", status: isReady ? "True" : "False" }];
  const metadata = { namespace: "app", name, uid: name, ownerReferences: [OWNER] };
  return { metadata, spec: { containers: [] }, status: { conditions } } as unknown as Pod;
}

/** Restarts the pods named `old-*` of a ReplicaSet that had two ready pods before the lockout. */
async function restart(before: Record<string, boolean>, areSuccessorsReady: boolean, replicas = 2) {
  let pods = Object.entries(before).map(([name, isReady]) => pod(name, isReady));
  const old = pods.filter(({ metadata }) => metadata.name.startsWith("old-"));
  const at = (path: string) => pods.find(({ metadata }) => path.includes(`/pods/${metadata.name}`));
  const evict = async (path: string) => {
    const evicted = at(path);
    pods = pods.map((each) => (each === evicted ? pod(`after-${each.metadata.name}`, areSuccessorsReady) : each));
  };
  const get = async (path: string) => at(path) ?? { spec: { replicas } };
  const { restarted, problems } = await restartPods(
    { get, list: async () => pods, post: evict, delete: evict } as unknown as KubeClient,
    old,
    {
      criticalNamespaces: new Set(),
      readyBefore: { web: 2 },
      timeoutMs: areSuccessorsReady ? 60_000 : 0,
      signal: new AbortController().signal,
    },
  );
  return [restarted.map(({ name }) => name), problems.map(({ name, reason }) => `${name}: ${reason}`)];
}

const NO_SUCCESSOR = "it was evicted, and ReplicaSet web has no ready pod in its place";

test("a pod that is not ready goes first", async () => {
  expect(await restart({ "old-1": false, "old-2": true }, true)).toEqual([["old-1", "old-2"], []]);
});

test("a workload whose new pod does not start keeps its other pod", async () => {
  expect(await restart({ "old-1": true, "old-2": true }, false)).toEqual([
    ["old-2"],
    [`old-2: ${NO_SUCCESSOR}`, "old-1: it was left running, since another pod of ReplicaSet web did not restart"],
  ]);
});

test("a second run does not take that other pod either", async () => {
  expect(await restart({ "old-1": true, new: false }, false)).toEqual([
    [],
    ["old-1: it was left running, since ReplicaSet web has fewer ready pods than before the lockout"],
  ]);
});

test("pods that a dead token has made unready are waited for too", async () => {
  expect(await restart({ "old-1": false, "old-2": false }, false)).toEqual([
    ["old-2", "old-1"],
    [`old-1: ${NO_SUCCESSOR}`],
  ]);
});

test("a workload that has been scaled down is not expected to reach its old size", async () => {
  expect(await restart({ "old-1": true }, true, 1)).toEqual([["old-1"], []]);
});
