import { once } from "node:events";
import { createServer } from "node:http";
import { AddressInfo } from "node:net";
import { KubeApiError, KubeClient } from "../../lib/kube/client";
import { parseDeclared } from "../../lib/provider/resources/manifests/declared";
import { refusalOf } from "../../lib/provider/resources/manifests/messages";
import { ObjectApi } from "../../lib/provider/resources/manifests/object-api";
import { whyUnready } from "../../lib/provider/resources/manifests/readiness";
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
  [{ a: configMap("a"), b: configMap("a") }, 'objects["b"]: ConfigMap a is also in objects["a"]'],
  [{ a: configMap("..") }, "is not a valid name"],
])("an invalid object in HCL is refused, case %#", (given, message) => {
  const texts = Object.entries(given).map(([key, one]) => [key, typeof one === "string" ? one : JSON.stringify(one)]);
  const error = refusal(() => parseDeclared({ objects: Object.fromEntries(texts) }));
  expect(error).toContain(message);
  expect(error).not.toContain("hunter2");
});

test("a refusal never quotes a Secret's data", () => {
  const [object] = parseDeclared({ secrets: { a: JSON.stringify(secret("a", { key: "hunter2" })) } }).values();
  const error = new KubeApiError("", 400, { message: `denied: hunter2, ${btoa("hunter2")}` });
  expect(refusalOf(object, error)).toBe("denied: (hidden), (hidden)");
});

test("a request that gets 429 is sent again, after the time that the server asks for", async () => {
  const times: number[] = [];
  const server = createServer((_request, response) => {
    response.writeHead(times.push(Date.now()) === 1 ? 429 : 200, { "retry-after": "2" }).end('{"ok":true}');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = new KubeClient({ host: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }, {});
  const reply = await new ObjectApi(client, new AbortController().signal).read("/api").finally(() => server.close());
  expect(reply).toEqual({ ok: true });
  expect(times[1] - times[0]).toBeGreaterThan(1900);
});
