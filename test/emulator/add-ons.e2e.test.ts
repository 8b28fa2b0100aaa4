import { kubernetesRequest } from "../../lib/emulator";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { KubeClient } from "../../lib/kube/client";
import { findLosses } from "../../lib/operations/reset/losses";
import { eventually } from "../support/eventually";
import { idOf, standardPlan, useEmulator } from "./harness";

const api = useEmulator({ workloads: true, addOns: true });
const system = "/apis/apps/v1/namespaces/kube-system";
const core = "/api/v1/namespaces/default";

async function start(body: object, pool: object = {}) {
  const path = await api.cluster({
    ...body,
    nodepool: { name: "workers", flavorName: "b3-8", desiredNodes: 1, ...pool },
  });
  const id = idOf(path);
  const kube = async (method: string, path: string, body?: object) => {
    const reply = await kubernetesRequest<any>(await api.emulator.kubeconfig(id), method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path} gave ${reply.status}: ${reply.body.message}`);
    return reply.body;
  };
  const list = async (path: string): Promise<any[]> => (await kube("GET", path)).items;
  const running = async () =>
    (await list("/api/v1/namespaces/kube-system/pods"))
      .filter(({ status }) => status.phase === "Running")
      .map(({ metadata, spec }) => `${metadata.labels["k8s-app"]}:${spec.containers[0].image.split(":")[1]}`)
      .sort();
  return { path, id, kube, list, running };
}

afterEach(async () => {
  for (const id of await api.get("/kube")) await api.ok("DELETE", `/kube/${id}`);
});

test("a Free cluster runs Canal with its own account, and an upgrade changes images and rights", async () => {
  const { id, kube, running } = await start({});
  const names = [
    ...["calico-kube-controllers", "canal", "coredns", "kube-dns-autoscaler", "kube-proxy", "metrics-server"],
    ...["ovhcloud-apiserver-proxy", "ovhcloud-konnectivity-agent"],
  ];
  const canalMay = async (verb: string, group: string, resource: string) => {
    const spec = { user: "system:serviceaccount:kube-system:canal", resourceAttributes: { verb, group, resource } };
    return (await kube("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec })).status.allowed;
  };
  await eventually(async () => expect(await running()).toEqual(names.map((name) => `${name}:v1`)));
  expect((await kube("GET", `${system}/daemonsets/canal`)).spec.template.spec).toMatchObject({
    serviceAccountName: "canal",
    hostNetwork: true,
    containers: [{ securityContext: { privileged: true } }, { name: "kube-flannel" }],
  });
  expect([await canalMay("list", "", "pods"), await canalMay("get", "coordination.k8s.io", "leases")]).toEqual([
    true,
    false,
  ]);

  await api.emulator.upgradeAddOns(id);
  await eventually(async () => expect(await running()).toEqual(names.map((name) => `${name}:v2`)));
  expect(await canalMay("get", "coordination.k8s.io", "leases")).toBe(true);
});

test("a Standard cluster runs Cilium, binds a claim only for a pod, and has its add-ons again after a wipe", async () => {
  const { path, id, kube, list, running } = await start(standardPlan, { availabilityZones: ["eu-west-par-a"] });
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  await kube("POST", `${core}/persistentvolumeclaims`, { metadata: { name: "data" }, spec });
  await eventually(async () =>
    expect((await list(`${core}/events`)).map(({ reason }) => reason)).toContain("WaitForFirstConsumer"),
  );
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  await kube("POST", `${core}/pods`, {
    metadata: { name: "db" },
    spec: { containers: [{ name: "db", image: "db" }], volumes },
  });
  await eventually(async () => expect((await kube("GET", `${core}/pods/db`)).status.phase).toBe("Running"));
  expect((await kube("GET", `${core}/persistentvolumeclaims/data`)).status.phase).toBe("Bound");
  expect(await list("/apis/cilium.io/v2/ciliumidentities")).toContainEqual(
    expect.objectContaining({ "security-labels": { "io.kubernetes.pod.namespace": "default" } }),
  );

  await kube("POST", `${core}/secrets`, { metadata: { name: "by-hand" } });
  const admin = parseAdminKubeconfig(await api.emulator.kubeconfig(id));
  const client = new KubeClient(admin, admin);
  expect((await findLosses(client, [])).undeclared).toEqual(["Secret default/by-hand", "Pod default/db"]);

  // With kube-system backdated, every add-on looks as if an upgrade had made it after the cluster's set-up.
  const listLive = client.list.bind(client);
  jest.spyOn(client, "list").mockImplementation(async (collection, options) => {
    const objects = await listLive<any>(collection, options);
    for (const { metadata } of objects)
      if (metadata.name === "kube-system") metadata.creationTimestamp = "2020-01-01T00:00:00Z";
    return objects;
  });
  const { undeclared } = await findLosses(client, []);
  expect(undeclared.slice(0, 2)).toEqual(["Secret default/by-hand", "Pod default/db"]);
  expect(undeclared).toContain("DaemonSet kube-system/cilium");
  expect(undeclared.join()).not.toContain("CiliumIdentity");

  const { privateNetworkId, nodesSubnetId } = standardPlan;
  await api.ok("POST", `${path}/reset`, { privateNetworkId, nodesSubnetId, workerNodesPolicy: "reinstall" });
  await eventually(async () => expect(await running()).toEqual(expect.arrayContaining(["cilium:v1", "coredns:v1"])));
  expect(await running()).not.toContain("canal:v1");
});
