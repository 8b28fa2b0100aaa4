import { startEmulator } from "../../lib/emulator";
import { Pool } from "../../lib/emulator/cloud/pool";
import { FailingImages } from "../../lib/emulator/workloads/failing-images";
import { isSameStatus, podStatus, type Pod } from "../../lib/emulator/workloads/pod-status";
import { useEmulator } from "./harness";

const start = new Date("2030-01-01T00:00:00Z");
const isBad = (image: string) => image === "bad";

function pod(restartPolicy: string, init: string[], main: string[]): Pod {
  const container = (image: string) => ({
    name: image,
    image,
    ...(image === "sidecar" && { restartPolicy: "Always" }),
  });
  return {
    metadata: { name: "pod", uid: "1", resourceVersion: "1" },
    spec: { restartPolicy, initContainers: init.map(container), containers: main.map(container) },
    status: { phase: "Pending", conditions: [{ type: "PodScheduled", status: "True" }] },
  };
}

describe("the stand-in for the kubelet", () => {
  test.each([
    ["Always", ["ok", "sidecar"], ["ok"], "Running", "True", ["Completed", "running", "running"]],
    ["Always", [], ["ok", "bad"], "Running", "False", ["running", "CrashLoopBackOff"]],
    ["Always", ["bad", "ok"], ["ok"], "Pending", "False", ["CrashLoopBackOff", "PodInitializing", "PodInitializing"]],
    ["Never", ["sidecar"], ["ok"], "Succeeded", "False", ["Completed", "Completed"]],
    ["Never", [], ["ok", "bad"], "Failed", "False", ["Completed", "Error"]],
    ["Never", ["bad"], ["ok"], "Failed", "False", ["Error", "PodInitializing"]],
    ["OnFailure", [], ["ok"], "Succeeded", "False", ["Completed"]],
    ["OnFailure", [], ["bad"], "Running", "False", ["CrashLoopBackOff"]],
  ])("restartPolicy %s with %j and then %j is %s", (policy, init, main, phase, ready, reasons) => {
    const status: any = podStatus(pod(policy, init, main), isBad, start);
    expect(status.phase).toBe(phase);
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: "Ready", status: ready }));
    expect(status.conditions).toContainEqual({ type: "PodScheduled", status: "True" });
    const states = [...status.initContainerStatuses, ...status.containerStatuses].map(({ state }) => state);
    expect(states.map((state) => (state.waiting ?? state.terminated)?.reason ?? "running")).toEqual(reasons);
  });

  test("a crashing container restarts as time passes, and settles once its image works", () => {
    const later = (seconds: number) => new Date(start.getTime() + seconds * 1000);
    const first = pod("Always", [], ["bad"]);
    const crashing = podStatus({ ...first, status: podStatus(first, isBad, start) }, isBad, later(7));
    const mended = podStatus({ ...first, status: crashing }, () => false, later(8));
    expect(crashing.containerStatuses).toMatchObject([{ restartCount: 7, ready: false }]);
    expect(mended.containerStatuses).toMatchObject([{ restartCount: 7, ready: true }]);
    expect(isSameStatus(mended, crashing)).toBe(false);
    expect(podStatus({ ...first, status: mended }, () => false, later(99))).toEqual(mended);
  });
});

describe("failing images", () => {
  test.each([
    ["web", "web:2", true],
    ["web:2", "web:2@sha256:ab", true],
    ["registry.test:5000/web", "registry.test:5000/web@sha256:ab", true],
    ["web:2", "web:20", false],
    ["web", "web-proxy:2", false],
    ["registry.test", "registry.test:5000/web", false],
  ])("%s covers %s: %s", (name, image, covers) => {
    expect(Object.assign(new FailingImages(true), { names: [name] }).includes(image)).toBe(covers);
  });

  test("they are refused where no pod runs, and when they are not a list of names", async () => {
    await expect(startEmulator({ controlPlanes: false, failingImages: ["web"] })).rejects.toThrow("runs no workloads");
    await expect(startEmulator({ failingImages: "web" as any })).rejects.toThrow('a list such as ["shop/web:2"]');
  });
});

describe("a rotation", () => {
  const api = useEmulator();
  afterEach(() => jest.restoreAllMocks());

  test.each([false, true])("reinstalls the nodes of all pools in turn (readyBeforeNodes: %s)", async (early) => {
    api.emulator.setBehaviour({ readyBeforeNodes: early });
    const cluster = await api.cluster();
    const pools = [await api.pool(cluster, { desiredNodes: 2 }), await api.pool(cluster, { name: "batch" })];
    const names = (await api.get(`${cluster}/node`)).map(({ name }) => name);
    // Looks at the list at the end of each node's turn, however short that is.
    const seen = new Set<Pool>();
    const turns: string[][] = [];
    const { bringBack } = Pool.prototype;
    jest.spyOn(Pool.prototype, "bringBack").mockImplementation(function (this: Pool, node) {
      const nodes = [...seen.add(this)].flatMap((pool) => pool.nodes);
      turns.push(nodes.filter(({ status }) => status === "REDEPLOYING").map(({ name }) => name));
      bringBack.call(this, node);
    });

    const waiting = await api.during("POST", `${cluster}/kubeconfig/reset`, undefined, () =>
      api.get(`${cluster}/node`),
    );
    expect(waiting.map(({ status }) => status)).toEqual(["READY", "READY", "READY"]);
    expect(turns).toEqual(names.map((name) => [name]));
    expect(await Promise.all(pools.map((pool) => api.get(pool)))).toMatchObject([
      { status: "READY", availableNodes: 2 },
      { status: "READY", availableNodes: 1 },
    ]);
  });
});
