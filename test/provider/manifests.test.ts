import { once } from "node:events";
import { createServer } from "node:http";
import { AddressInfo } from "node:net";
import { KubeApiError, KubeClient } from "../../lib/kube/client";
import { parseDeclared } from "../../lib/provider/resources/manifests/declared";
import { refusalOf } from "../../lib/provider/resources/manifests/messages";
import { ObjectApi } from "../../lib/provider/resources/manifests/object-api";
import { whyUnready } from "../../lib/provider/resources/manifests/readiness";
import { StackObjects } from "../../lib/provider/resources/manifests/stack-objects";
import { configMap, secret } from "../connection/objects";
import { refusal } from "../support/synthesis";

const condition = (type: string, status: string, reason?: string) => ({ conditions: [{ type, status, reason }] });
const rolledOut = { replicas: 2, updatedReplicas: 2, availableReplicas: 2, readyReplicas: 2 };

test.each<[string, object, object, string | undefined]>([
  ["Deployment.apps", { replicas: 2 }, rolledOut, undefined],
  [
    "Deployment.apps",
    { replicas: 2 },
    { ...rolledOut, observedGeneration: 1 },
    "its controller has not seen the change yet",
  ],
  ["Deployment.apps", { replicas: 2 }, { ...rolledOut, replicas: 3 }, "1 old pods are still there"],
  ["Deployment.apps", {}, condition("ReplicaFailure", "True", "FailedCreate"), "ReplicaFailure is True: FailedCreate"],
  ["Deployment.apps", { paused: true }, {}, undefined],
  ["StatefulSet.apps", { replicas: 2 }, { ...rolledOut, updatedReplicas: 1 }, "1 of 2 pods are updated"],
  [
    "StatefulSet.apps",
    { replicas: 2, updateStrategy: { rollingUpdate: { partition: 1 } } },
    { ...rolledOut, updatedReplicas: 1 },
    undefined,
  ],
  ["DaemonSet.apps", {}, { desiredNumberScheduled: 0 }, "its controller has not seen it yet"],
  [
    "DaemonSet.apps",
    {},
    { observedGeneration: 2, desiredNumberScheduled: 1, updatedNumberScheduled: 1 },
    "0 of 1 pods are available",
  ],
  ["Job.batch", {}, { startTime: "now" }, undefined],
  ["Job.batch", {}, { startTime: "now", ...condition("Failed", "True") }, "Failed is True"],
  ["Pod", {}, { phase: "Succeeded" }, undefined],
  ["Service", { type: "LoadBalancer" }, {}, "its load balancer has no address yet"],
  ["Certificate.cert-manager.io", {}, condition("Ready", "False", "Pending"), "Ready is False: Pending"],
  ["Widget.example.com", {}, {}, undefined],
])("readiness of a %s, case %#", (type, spec, status, reason) => {
  expect(whyUnready(type, { metadata: { generation: 2 }, spec, status } as any)?.reason).toBe(reason);
});

test.each<[object, string]>([
  [{ a: "kind: hunter2" }, 'objects["a"]: this is not one object as JSON'],
  [{ a: secret("a", { key: "hunter2" }) }, "Secret a has data. Put it in `secrets`"],
  [{ a: { ...secret("a", {}), stringData: "hunter2" } }, "stringData of Secret a must be a map"],
  [{ a: configMap("a"), b: configMap("a") }, 'objects["b"]: ConfigMap a is also in objects["a"]'],
  [{ a: configMap("..") }, "is not a valid name"],
])("an invalid object in HCL is refused, case %#", (given, message) => {
  const texts = Object.entries(given).map(([key, one]) => [key, typeof one === "string" ? one : JSON.stringify(one)]);
  const error = refusal(() => parseDeclared({ objects: Object.fromEntries(texts) }));
  expect(error).toContain(message);
  expect(error).not.toContain("hunter2");
});

test("a refusal never quotes a Secret's data", () => {
  const data = { key: "hunter2", file: "hunter2\nsecond line" };
  const [object] = parseDeclared({ secrets: { a: JSON.stringify(secret("a", data)) } }).values();
  const error = new KubeApiError("", 400, {
    message: `denied: hunter2, ${btoa("hunter2")}, ${JSON.stringify(data.file)}`,
  });
  expect(refusalOf(object, error)).toBe('denied: (hidden), (hidden), "(hidden)"');
});

test("a namespace may hold a declared object whose own namespace is known only in part", () => {
  const stack = new StackObjects([{ name: "app", objects: ["ConfigMap team-*/a", "ClusterRole.rbac *"] }]);
  expect(["team-1", "other"].map((name) => stack.firstWith("namespace", name))).toEqual([
    "ConfigMap team-*/a",
    undefined,
  ]);
});

/** Gives `action` a server on loopback that answers each path with the status and body of `answer`. */
async function withServer<T>(answer: (path: string) => [number, object], action: (api: ObjectApi) => Promise<T>) {
  const server = createServer((request, response) => {
    const [status, body] = answer(request.url!);
    response.writeHead(status, { "retry-after": "2" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = new KubeClient({ host: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }, {});
  return action(new ObjectApi(client, new AbortController().signal)).finally(() => server.close());
}

test("a request that gets 429 is sent again, after the time that the server asks for", async () => {
  const times: number[] = [];
  const answer = (): [number, object] => [times.push(Date.now()) === 1 ? 429 : 200, { ok: true }];
  expect(await withServer(answer, (api) => api.read("/api"))).toEqual({ ok: true });
  expect(times[1] - times[0]).toBeGreaterThan(1900);
});

test("the kinds that a namespace may hold are never a partial list, except for an aggregated API that is down", async () => {
  const kindsWhen = (status: number) =>
    withServer(
      (path) => {
        if (path === "/apis") return [200, { groups: [{ versions: [{ groupVersion: "example.com/v1" }] }] }];
        return path === "/api/v1" ? [200, { resources: [{ name: "pods", kind: "Pod" }] }] : [status, {}];
      },
      (api) => api.allKinds(),
    );
  expect(await kindsWhen(503)).toMatchObject([{ kind: "Pod" }]);
  await expect(kindsWhen(500)).rejects.toThrow("GET /apis/example.com/v1 with HTTP 500");
});
