import * as current from "../../lib";
import { kubernetesRequest } from "../../lib/emulator";
import { configMap, deployment as workload, job, secret } from "../connection/objects";
import { widget, WIDGET_CRD } from "../connection/widgets";
import { converge, useCloud } from "../support/cloud";
import { buildRelease, hasCommit } from "../support/earlier-release";
import { isFullRun, testedEngines } from "../support/full";

const RELEASE_0_2_0 = "5da6addaae14c0ecace99f034a5136d8ada33499";
const NAMESPACE = { apiVersion: "v1", kind: "Namespace", metadata: { name: "app" } };
const crdOf = (kind: string) =>
  JSON.parse(JSON.stringify(WIDGET_CRD).replaceAll("widget", kind.toLowerCase()).replace("Widget", kind));
const custom = (kind: string, spec = {}) => ({ ...widget("one", spec), kind, metadata: { name: "one" } });
const KEPT = configMap("kept", {}, { annotations: { "helm.sh/resource-policy": "keep" } });
const COLLECTIONS = [
  ...["configmaps", "secrets", "pods"].map((plural) => `/api/v1/namespaces/app/${plural}`),
  ...["widgets", "gadgets", "gizmos"].map((plural) => `/apis/example.com/v1/${plural}`),
  "/apis/apps/v1/deployments",
  "/apis/batch/v1/jobs",
  "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
  "/api/v1/namespaces",
];

let released: ReturnType<typeof buildRelease>;
beforeAll(() => void (released = buildRelease(RELEASE_0_2_0)));
afterAll(() => released?.remove());

// A full run comes before a release, so there a missing history is a failure.
const describeWithHistory = isFullRun || hasCommit(RELEASE_0_2_0) ? describe : describe.skip;

describeWithHistory.each(testedEngines)("a stack that release 0.2.0 deployed with %s", (engine) => {
  const cloud = useCloud(engine, { workloads: true });

  test("upgrades in one deploy, in which only what has left the code leaves the cluster", async () => {
    const { deployment, emulator } = cloud;
    const declare = (library: typeof current, constructs: Record<string, any[]>) =>
      deployment.synth((stack) => {
        new library.OvhKubeProvider(stack, "ovh");
        const cluster = new library.Cluster(stack, "prod", { region: "GRA11", deletionProtection: false });
        cluster.addNodePool("pool", { flavorName: "b3-8", desiredNodes: 1 });
        for (const [id, objects] of Object.entries(constructs)) {
          new library.Manifests(stack, id, { connection: cluster.connect(), namespace: "app", objects });
        }
      });
    const list = async (path: string) => {
      const kubeconfig = await emulator.kubeconfig(deployment.attributes("ovhkube_cluster.prod").id);
      return (await kubernetesRequest<any>(kubeconfig, "GET", path)).body.items;
    };
    const snapshot = async (): Promise<Record<string, any>> => {
      const entries = COLLECTIONS.map(async (path) =>
        (await list(path)).map((object) => [`${path.split("/").at(-1)}/${object.metadata.name}`, object]),
      );
      return Object.fromEntries((await Promise.all(entries)).flat());
    };
    const uids = (objects: Record<string, any>) =>
      Object.fromEntries(Object.entries(objects).map(([id, { metadata }]) => [id, metadata.uid]));
    const helmRecords = () => list("/api/v1/secrets?labelSelector=owner%3Dhelm");

    const base = [NAMESPACE, WIDGET_CRD, crdOf("Gadget"), crdOf("Gizmo"), job("migrate", "migrate:1")];
    const moving = [configMap("moving", {}), custom("Gadget")];
    const old = {
      app: [
        ...[...base, ...moving, workload("web", "web:1"), KEPT, configMap("leaving", {}), custom("Gizmo")],
        ...[configMap("settings", { a: "1", now: "1", later: "1" }), custom("Widget", { a: 1, now: 1 })],
        secret("login", { user: "a", retired: "x" }),
      ],
      other: [configMap("other", {})],
    };
    await declare(released.library, old).apply();
    const before = await snapshot();
    expect(await helmRecords()).not.toEqual([]);

    const next = (data: object) => ({
      app: [
        ...base,
        workload("web", "web:1"),
        configMap("settings", data),
        custom("Widget", { a: 1 }),
        secret("login", { user: "a" }),
      ],
      other: [configMap("other", {}), ...moving],
    });
    const { app, other } = next({ a: "1", later: "1" });
    const renamed = await declare(current, { renamed: app, other }).refused("plan");
    expect(renamed).toContain("put it back, deploy once with this version");

    const output = await converge(declare(current, { app, other }));
    expect(output).toMatch(/deletes objects that Helm installed.*ConfigMap app\/leaving/);
    const after = await snapshot();
    const { "configmaps/leaving": leaving, "gizmos/one": gizmo, ...staying } = before;
    expect([leaving, gizmo]).not.toContain(undefined);
    expect(uids(after)).toEqual(uids(staying));
    expect(after["deployments/web"].spec).toEqual(before["deployments/web"].spec);
    expect(after["configmaps/settings"].data).toEqual({ a: "1", later: "1" });
    expect(after["secrets/login"].data).toEqual({ user: btoa("a") });
    expect(after["widgets/one"].spec).toEqual({ a: 1 });
    expect(Object.keys(after).filter((id) => /helm/i.test(JSON.stringify(after[id].metadata)))).toEqual([
      "configmaps/kept",
    ]);
    expect(await helmRecords()).toEqual([]);
    expect(deployment.stateText()).not.toContain("helm_release");

    await declare(current, { app: next({ a: "1" }).app, other: [] }).apply();
    const last = await snapshot();
    expect(last["configmaps/settings"].data).toEqual({ a: "1" });
    expect(Object.keys(after).filter((id) => !last[id])).toEqual([
      "configmaps/moving",
      "configmaps/other",
      "gadgets/one",
    ]);
  });
});
