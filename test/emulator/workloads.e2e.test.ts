import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findProgram, kubernetesRequest } from "../../lib/emulator";
import { eventually } from "../support/eventually";
import { idOf, useEmulator } from "./harness";

const api = useEmulator({ workloads: true, failingImages: ["broken"] });
const home = mkdtempSync(join(tmpdir(), "kubecreds-workloads-"));
const core = "/api/v1/namespaces/default";
const apps = "/apis/apps/v1/namespaces/default";
const jobs = "/apis/batch/v1/namespaces/default/jobs";
const gpuTaint = { key: "gpu", value: "", effect: "NoSchedule" };
let cluster: string;
let workers: string;

const template = (labels: object, taints: object[] = []) => ({
  metadata: { labels, annotations: {}, finalizers: [] },
  spec: { taints, unschedulable: false },
});

beforeAll(async () => {
  cluster = await api.cluster({ nodepool: { name: "workers", flavorName: "b3-8", desiredNodes: 2 } });
  workers = `${cluster}/nodepool/${(await api.get(`${cluster}/nodepool`))[0].id}`;
});
afterAll(() => rmSync(home, { recursive: true }));

let warnings: jest.SpyInstance;
beforeEach(() => void (warnings = jest.spyOn(process, "emitWarning")));
afterEach(() => {
  const { calls } = warnings.mock;
  warnings.mockRestore();
  expect(calls).toEqual([]);
});

async function kube(method: string, path: string, body?: object) {
  const reply = await kubernetesRequest<any>(await api.emulator.kubeconfig(idOf(cluster)), method, path, body);
  if (reply.status >= 300) throw new Error(`${method} ${path} gave ${reply.status}: ${reply.body.message}`);
  return reply.body;
}

async function kubectl(command: string) {
  writeFileSync(join(home, "config"), await api.emulator.kubeconfig(idOf(cluster)));
  const env = { HOME: home, KUBECONFIG: join(home, "config") };
  return (await promisify(execFile)(await findProgram("kubectl"), command.split(" "), { env })).stdout;
}

const list = async (path: string): Promise<any[]> => (await kube("GET", path)).items;
const nodesOf = (pool: string) => list(`/api/v1/nodes?labelSelector=nodepool%3D${pool}`);
const podsOf = (app: string) => list(`${core}/pods?labelSelector=app%3D${app}`);
const becomes = (path: string, status: object) =>
  eventually(async () => expect((await kube("GET", path)).status).toMatchObject(status));

function workload(name: string, podSpec: object = {}, spec: object = {}) {
  const labels = { app: name };
  const pod = { metadata: { labels }, spec: { containers: [{ name, image: `${name}:1` }], ...podSpec } };
  return { metadata: { name }, spec: { selector: { matchLabels: labels }, template: pod, ...spec } };
}

test("Node objects follow their pool, and a pod is pending until a pool fits it", async () => {
  const limits = { "nvidia.com/gpu": 1 };
  const containers = [{ name: "train", image: "train:1", resources: { limits } }];
  await kube("POST", `${apps}/deployments`, workload("train", { containers, tolerations: [gpuTaint] }));
  await kube("POST", `${apps}/deployments`, workload("intolerant", { nodeSelector: { nodepool: "gpu" } }));
  const isUnschedulable = (app: string, why: string) =>
    eventually(async () =>
      expect(await podsOf(app)).toMatchObject([
        { status: { phase: "Pending", conditions: [{ message: expect.stringContaining(why) }] } },
      ]),
    );
  await isUnschedulable("train", "Insufficient nvidia.com/gpu");

  const settings = { name: "gpu", flavorName: "t1-45", template: template({ team: "ml", old: "x" }, [gpuTaint]) };
  const pool = await api.pool(cluster, settings);
  const [{ name }] = await api.get(`${pool}/nodes`);
  const labels = { team: "ml", "node.kubernetes.io/instance-type": "t1-45", "topology.kubernetes.io/region": "GRA11" };
  expect(await nodesOf("gpu")).toMatchObject([{ metadata: { name, labels }, spec: { taints: [{ key: "gpu" }] } }]);
  await becomes(`${apps}/deployments/train`, { availableReplicas: 1 });
  expect(await podsOf("intolerant")).toMatchObject([{ status: { phase: "Pending" } }]);

  const byHand = { key: "mine", effect: "PreferNoSchedule" };
  await kube("PATCH", `/api/v1/nodes/${name}`, {
    metadata: { labels: { mine: "y" } },
    spec: { taints: [gpuTaint, byHand] },
  });
  await api.ok("PUT", pool, { desiredNodes: 2, template: template({ team: "ai" }) });
  const nodes = await nodesOf("gpu");
  const edited = nodes.find((node) => node.metadata.name === name);
  expect(nodes).toHaveLength(2);
  expect(edited).toMatchObject({ metadata: { labels: { team: "ai", mine: "y" } }, spec: { taints: [byHand] } });
  expect(edited.metadata.labels).not.toHaveProperty("old");
  await becomes(`${apps}/deployments/intolerant`, { availableReplicas: 1 });

  await api.ok("PUT", pool, { nodesToRemove: [name] });
  expect(await nodesOf("gpu")).toHaveLength(1);
  await api.ok("DELETE", pool);
  expect(await nodesOf("gpu")).toEqual([]);
  await isUnschedulable("train", "Insufficient nvidia.com/gpu");
});

test("a rollout completes, stalls on a failing image, and recovers with it", async () => {
  await kube("POST", `${apps}/deployments`, workload("web", {}, { replicas: 2, progressDeadlineSeconds: 3600 }));
  expect(await kubectl("rollout status deployment/web")).toContain("successfully rolled out");

  await kubectl("set image deployment/web web=broken:2");
  await eventually(async () => expect(JSON.stringify(await podsOf("web"))).toContain("CrashLoopBackOff"));
  await becomes(`${apps}/deployments/web`, { updatedReplicas: 1, availableReplicas: 2, unavailableReplicas: 1 });

  const headers = { Authorization: `Bearer ${api.emulator.env.OVH_ACCESS_TOKEN}` };
  await fetch(`${api.emulator.origin}/emulator/failing-images`, { method: "PUT", headers, body: '["other"]' });
  expect(api.emulator.failingImages).toEqual(["other"]);
  expect(await kubectl("rollout status deployment/web")).toContain("successfully rolled out");
  await eventually(async () => expect(await podsOf("web")).toHaveLength(2));
  await expect(kubectl("logs deployment/web")).rejects.toThrow("the-emulator-runs-no-containers");
});

test.each([
  ["migrate", "Never", "Complete"],
  ["broken", "Never", "Failed"],
  ["broken", "OnFailure", "Failed"],
])("a Job with the image %s and restartPolicy %s ends as %s", async (image, restartPolicy, type) => {
  api.emulator.failingImages = ["broken"];
  const name = `${image}-${restartPolicy}`.toLowerCase();
  const backoffLimit = restartPolicy === "Never" ? 0 : 2;
  const podSpec = { restartPolicy, containers: [{ name, image }] };
  await kube("POST", jobs, workload(name, podSpec, { selector: undefined, backoffLimit }));
  await becomes(`${jobs}/${name}`, { conditions: expect.arrayContaining([expect.objectContaining({ type })]) });
});

test("a load balancer gets an address, and a claim gets a volume that grows and goes with it", async () => {
  const spec = { type: "LoadBalancer", selector: { app: "db" }, ports: [{ port: 5432 }] };
  await kube("POST", `${core}/services`, { metadata: { name: "db" }, spec });
  const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "10Gi" } } };
  const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: claim }];
  await kube("POST", `${apps}/statefulsets`, workload("db", {}, { volumeClaimTemplates }));
  await becomes(`${core}/services/db`, { loadBalancer: { ingress: [{ ip: expect.stringMatching(/^198\.18\./) }] } });
  await becomes(`${apps}/statefulsets/db`, { readyReplicas: 1 });
  const [{ status }] = await podsOf("db");
  await eventually(async () =>
    expect((await kube("GET", `${core}/endpoints/db`)).subsets).toMatchObject([{ addresses: [{ ip: status.podIP }] }]),
  );

  const path = `${core}/persistentvolumeclaims/data-db-0`;
  await kube("PATCH", path, { spec: { resources: { requests: { storage: "20Gi" } } } });
  await becomes(path, { phase: "Bound", capacity: { storage: "20Gi" } });
  expect(await list("/api/v1/persistentvolumes")).toMatchObject([
    { spec: { storageClassName: "csi-cinder-high-speed", capacity: { storage: "20Gi" } } },
  ]);
  await kube("DELETE", `${apps}/statefulsets/db`);
  await kube("DELETE", path);
  await eventually(async () => expect(await list("/api/v1/persistentvolumes")).toEqual([]));
});

test("a chart's webhook, which no container serves, blocks nothing", async () => {
  const webhook = {
    name: "guard.example.com",
    clientConfig: { service: { namespace: "default", name: "kubernetes" } },
    rules: [{ operations: ["CREATE"], apiGroups: [""], apiVersions: ["v1"], resources: ["secrets"] }],
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  const path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
  await kube("POST", path, { metadata: { name: "guard" }, webhooks: [webhook] });
  await kubectl("create secret generic guarded");
  expect(await kube("GET", `${core}/secrets/guarded`)).toMatchObject({ kind: "Secret" });
});

test("a rotation drains each node in turn, and a wipe keeps or removes the nodes as asked", async () => {
  await kube("POST", `${apps}/deployments`, workload("shop", {}, { replicas: 2 }));
  await kube("POST", `${apps}/daemonsets`, workload("agent"));
  // No eviction can honour this budget, so each drain must give up on it.
  const budget = { minAvailable: 1, selector: { matchLabels: { app: "single" } } };
  await kube("POST", "/apis/policy/v1/namespaces/default/poddisruptionbudgets", {
    metadata: { name: "single" },
    spec: budget,
  });
  const [first, second] = (await api.get(`${workers}/nodes`)).map(({ name }) => name);
  await kube("POST", `${apps}/deployments`, workload("single", { nodeSelector: { "kubernetes.io/hostname": first } }));
  await becomes(`${apps}/deployments/shop`, { availableReplicas: 2 });
  await becomes(`${apps}/deployments/single`, { availableReplicas: 1 });
  await becomes(`${apps}/daemonsets/agent`, { numberReady: 2 });
  const uids = async (app: string) => (await podsOf(app)).map(({ metadata }) => metadata.uid).sort();
  const before = { shop: await uids("shop"), single: await uids("single"), agent: await uids("agent") };

  await api.send("POST", `${cluster}/kubeconfig/reset`);
  await eventually(async () => {
    expect(await api.get(`${workers}/nodes`)).toMatchObject([{ status: "REDEPLOYING" }, { status: "READY" }]);
    const isCordoned = async (name: string) => (await kube("GET", `/api/v1/nodes/${name}`)).spec.unschedulable;
    expect([await isCordoned(first), await isCordoned(second)]).toEqual([true, undefined]);
  });
  await api.emulator.settled();
  await eventually(async () => {
    const pods = [...(await podsOf("shop")), ...(await podsOf("single"))];
    expect(pods.map(({ status }) => status.phase)).toEqual(["Running", "Running", "Running"]);
    expect(pods.filter(({ metadata }) => [...before.shop, ...before.single].includes(metadata.uid))).toEqual([]);
  });
  expect(await uids("agent")).toEqual(before.agent);

  await api.ok("POST", `${cluster}/reset`, { workerNodesPolicy: "reinstall" });
  expect(await list(`${core}/pods`)).toEqual([]);
  expect(await list("/apis/storage.k8s.io/v1/storageclasses")).toHaveLength(3);
  expect((await nodesOf("workers")).map(({ spec }) => Object.keys(spec))).toEqual([["providerID"], ["providerID"]]);
  await api.ok("POST", `${cluster}/reset`, {});
  expect(await list("/api/v1/nodes")).toEqual([]);
  await api.pool(cluster, { desiredNodes: 2 });
});
