import * as fs from "node:fs";
import * as path from "node:path";
import * as fc from "fast-check";
import { account, claim, configMap, deployment, job, namespace, secret, service } from "../connection/objects";
import { widget } from "../connection/widgets";
import { startSilentServer } from "../support/admission-webhook";
import { eventually } from "../support/eventually";
import { isFullRun } from "../support/full";
import { DrivenStack } from "../support/manifests-driver";
import {
  call,
  crdOf,
  deploy,
  file,
  folder,
  get,
  here,
  kubeconfig,
  newNamespace,
  ownWidget,
  pathOf,
  plan,
  stack,
  useCluster,
} from "./manifests-cluster";
import { play, story } from "./manifests-model";

const KEEP = { annotations: { "helm.sh/resource-policy": "keep" } };
const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

useCluster({ workloads: true });

describe("each object is as the code says", () => {
  test("a port or a key that leaves the code leaves the cluster, and its neighbours stay", async () => {
    const [tcp, udp] = ["TCP", "UDP"].map((protocol) => ({ name: protocol.toLowerCase(), port: 443, protocol }));
    await deploy([service("web", [tcp, udp]), secret("login", { user: "a", retired: "x" })]);
    await deploy([service("web", [tcp]), secret("login", { user: "a" })]);
    expect((await get("services/web")).spec.ports).toMatchObject([tcp]);
    expect((await get("secrets/login")).data).toEqual({ user: btoa("a") });
  });

  test("an existing object needs takeOwnership, after which its fields are ours alone", async () => {
    await call("POST", pathOf("widgets"), ownWidget({ size: "old", same: 1, theirs: 1 }));
    const objects = [configMap("new"), ownWidget({ size: "new", same: 1 })];
    await expect(deploy(objects)).rejects.toThrow(/Widget.example.com test-\d+\/w already exists/);
    expect(await get("configmaps/new")).toBeUndefined();
    await deploy([]);
    expect((await get("widgets/w")).spec.size).toBe("old");

    await deploy(objects, { takeOwnership: true });
    await deploy([ownWidget({ size: "new" })]);
    expect((await get("widgets/w")).spec).toEqual({ size: "new", theirs: 1 });
  });

  test("what others set gives an empty plan", async () => {
    const aggregated = {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: "aggregated" },
      aggregationRule: {
        clusterRoleSelectors: [{ matchLabels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" } }],
      },
      rules: [],
    };
    const objects = [deployment("web", "web:1"), aggregated];
    await deploy(objects);
    await call("PATCH", pathOf("deployments/web/scale"), { spec: { replicas: 0 } });
    const role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/aggregated";
    await eventually(async () => expect((await call("GET", role)).rules).toBeTruthy());
    expect((await plan(objects)).changes).toEqual([]);
  });

  test("a changed Job is made again, unless the new one is invalid, and no other immutable change deletes", async () => {
    await deploy([job("run", "run:1"), deployment("web", "web:1")]);
    const [first, web] = [await get("jobs/run"), await get("deployments/web")];
    const relabelled = { ...deployment("other", "web:1"), metadata: { name: "web" } };
    const refusal = await deploy([job("run", ""), relabelled]).catch(({ message }) => message);
    expect(refusal).toMatch(/web: spec.selector cannot change once the object exists. Nothing was deleted/);
    expect(refusal).toMatch(/run: spec.template.spec.containers\[0\].image: Required value\n?/);
    expect((await get("jobs/run")).metadata.uid).toBe(first.metadata.uid);

    await deploy([job("run", "run:2"), deployment("web", "web:1")]);
    expect((await get("jobs/run")).spec.template.spec.containers[0].image).toBe("run:2");
    expect((await get("deployments/web")).metadata.uid).toBe(web.metadata.uid);
  });

  test("a Job that deletes itself runs again only when it changes", async () => {
    const objects = (image: string) => [job("run", image, { ttlSecondsAfterFinished: 0 })];
    await deploy(objects("run:1"));
    await call("DELETE", pathOf("jobs/run?propagationPolicy=Background"));
    expect((await plan(objects("run:1"))).changes).toEqual([]);
    await deploy([...objects("run:1"), configMap("other")]);
    expect(await get("jobs/run")).toBeUndefined();
    await deploy(objects("run:2"));
    expect(await get("jobs/run")).toBeDefined();
  });

  test("a misspelled field is an error that names the file", async () => {
    const typo = path.join(folder, "web.json");
    fs.writeFileSync(typo, JSON.stringify(deployment("web", "web:1", { replicass: 2 })));
    await expect(deploy([], { files: [typo] })).rejects.toThrow(/web.json, document 1: .* has no field spec.replicass/);
  });

  test("an unknown kind is an error that names it", async () => {
    const retired = { ...deployment("web", "web:1"), apiVersion: "apps/v1beta1" };
    await expect(deploy([retired])).rejects.toThrow("Deployment of apps/v1beta1, which it serves as apps/v1");
  });
});

describe("an object is deleted only if it is ours and nothing declares it", () => {
  test("one that someone has made again stays, but an account that a lockout made again is ours", async () => {
    await deploy([configMap("theirs"), account("robot")]);
    const { metadata, ...robot } = await get("serviceaccounts/robot");
    await Promise.all(["configmaps/theirs", "serviceaccounts/robot"].map((object) => call("DELETE", pathOf(object))));
    await call("POST", pathOf("serviceaccounts"), {
      ...robot,
      metadata: { ...metadata, uid: null, resourceVersion: null },
    });
    await call("POST", pathOf("configmaps"), configMap("theirs"));
    expect(Object.keys((await plan([configMap("theirs"), account("robot")])).drift)).toEqual([
      `ConfigMap ${here}/theirs`,
    ]);

    await deploy([]);
    expect([await get("configmaps/theirs"), await get("serviceaccounts/robot")].map(Boolean)).toEqual([true, false]);
    expect(stack.warnings.join()).toContain("theirs: it is no longer the object that this stack applied");
  });

  test("one that another stack has taken over stays", async () => {
    const other = new DrivenStack(file, { namespace: here }, "99999999");
    const objects = [configMap("shared")];
    await deploy(objects);
    await expect(other.deploy({ app: { objects } })).rejects.toThrow("belongs to another stack");
    await other.deploy({ app: { objects, takeOwnership: true } });
    await deploy([]);
    expect(await get("configmaps/shared")).toBeDefined();
  });

  test.each([
    ["the construct", { app: { objects: [] } }],
    ["the stack's last construct", {}],
  ])("one that leaves %s for another stack of the app stays, whichever is deployed first", async (_case, rest) => {
    const objects = [configMap("moving")];
    await deploy(objects);
    const { uid } = (await get("configmaps/moving")).metadata;
    stack.neighbour = { app: { objects, takeOwnership: true } };
    await stack.deploy(rest);
    expect(stack.warnings).toEqual([expect.stringContaining("moving: stack neighbour declares it")]);
    await new DrivenStack(file, { namespace: here }, "99999999").deploy(stack.neighbour);
    expect((await get("configmaps/moving")).metadata).toMatchObject({
      uid,
      annotations: { "kubecreds/owner": "99999999" },
    });
  });

  test("the plan warns of each deletion, a claim's first, since Terraform counts none", async () => {
    await deploy([configMap("a"), configMap("b"), configMap("kept", {}, KEEP), claim("data")]);
    await plan([configMap("b")]);
    expect(stack.warnings[0]).toContain(
      `deleted:   PersistentVolumeClaim ${here}/data\n  ConfigMap ${here}/a\nAn object`,
    );
  });

  test("one that a killed apply created goes when the code is reverted", async () => {
    await deploy([configMap("old")]);
    const objects = [configMap("old"), configMap("new"), deployment("web", "web:1")];
    const killed = stack.deploy({ app: { objects, wait: true, timeoutSeconds: 1 } }, { losesState: true });
    await expect(killed).rejects.toThrow("not ready");
    await deploy([configMap("old")]);
    expect([await get("configmaps/new"), await get("deployments/web")]).toEqual([undefined, undefined]);
    expect((await plan([configMap("old")])).changes).toEqual([]);
  });

  test("nothing is forgotten when the cluster does not answer", async () => {
    await deploy([configMap("a")]);
    const silent = await startSilentServer();
    const closed = path.join(folder, "closed");
    fs.writeFileSync(closed, kubeconfig.replace(/server: .*/, `server: ${silent.url}`));
    const cutOff = Object.assign(new DrivenStack(closed), { state: stack.state });
    await expect(cutOff.plan({}).finally(silent.stop)).rejects.toThrow(
      /Cannot read ovhkube_manifests: no reply from 127.0.0.1/,
    );
  });

  test("a cluster-scoped object stays when the default namespace changes", async () => {
    const crd = crdOf("World");
    crd.spec.scope = "Cluster";
    await new DrivenStack(file).deploy({ crds: { objects: [crd] } });
    const objects = [{ ...ownWidget({}), kind: "World" }];
    await deploy(objects);
    const before = await call("GET", "/apis/example.com/v1/worlds/w");
    await stack.deploy({ renamed: { objects, namespace: "default" } }, { deletesFirst: true });
    expect((await call("GET", "/apis/example.com/v1/worlds/w")).metadata.uid).toBe(before.metadata.uid);
  });

  const deleting = { deleteNamespaces: true };
  test.each<[string, object, object, any[], any[], string | undefined]>([
    ["by default", {}, {}, [], [], "deleteNamespaces is not set"],
    ["marked to keep", deleting, KEEP, [], [], "resource-policy: keep"],
    ["holding an object marked to keep", deleting, {}, [configMap("a", {}, KEEP)], [], "/a, which is marked to keep"],
    ["holding a declared object", deleting, {}, [configMap("a")], [configMap("a")], "/a, which the code declares"],
    ["on request", deleting, {}, [configMap("a")], [], undefined],
  ])("a namespace that leaves the code, %s", async (_case, props, metadata, before, after, reasonToStay) => {
    await deploy([namespace(here, metadata), ...before], props);
    await deploy(after, props);
    expect(Boolean(await call("GET", `/api/v1/namespaces/${here}`))).toBe(Boolean(reasonToStay));
    expect(stack.warnings.at(-1)).toContain(reasonToStay ?? "will be deleted");
  });

  test.each<[string, string, boolean, object, boolean, string | undefined]>([
    ["by default", "Ant", false, {}, false, "deleteCrds is not set"],
    ["with an object marked to keep", "Bee", true, KEEP, false, "/w, which is marked to keep"],
    ["with a declared object", "Cat", true, {}, true, "/w, which the code declares"],
    ["on request", "Dog", true, {}, false, undefined],
  ])("a CRD that leaves the code, %s", async (_case, kind, deleteCrds, metadata, isObjectDeclared, reasonToStay) => {
    const object = { ...widget("w"), kind, metadata: { name: "w", ...metadata } };
    await deploy([crdOf(kind), object], { deleteCrds });
    await deploy(isObjectDeclared ? [object] : [], { deleteCrds });
    expect(Boolean(await call("GET", `${CRDS}/${kind.toLowerCase()}s.example.com`))).toBe(Boolean(reasonToStay));
    const last = stack.warnings.findLast((warning) => warning.includes("CustomResourceDefinition"));
    expect(last).toContain(reasonToStay ?? "will be deleted");
  });

  test("constructs that share a namespace keep each other's labels", async () => {
    const sharing = (label: string) => ({ objects: [namespace(here, { labels: { [label]: "1" } })] });
    await stack.deploy({ a: sharing("a"), b: sharing("b") });
    expect((await call("GET", `/api/v1/namespaces/${here}`)).metadata.labels).toMatchObject({ a: "1", b: "1" });
    expect((await stack.plan({ a: sharing("a"), b: sharing("b") })).changes).toEqual([]);
  });
});

describe("waiting", () => {
  test("a claim that waits for its first pod is ready", async () => {
    const late = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name: "late" } };
    const objects = [
      claim("data", "late"),
      { ...late, provisioner: "example.com/disk", volumeBindingMode: "WaitForFirstConsumer" },
    ];
    await deploy(objects, { wait: true, timeoutSeconds: 5 });
    expect((await get("persistentvolumeclaims/data")).status.phase).toBe("Pending");
  });

  test("a time-out says what is not ready and why, and a destroy then leaves nothing", async () => {
    const app = {
      objects: [deployment("web", "web:1", {}, { nodeSelector: { no: "node" } }), configMap("fine")],
      wait: true,
      timeoutSeconds: 2,
    };
    await expect(stack.deploy({ app })).rejects.toThrow(/not ready after 2 s/);
    expect((await stack.plan({ app })).drift).toEqual({
      [`Deployment.apps ${here}/web`]: expect.stringMatching(/not ready/),
    });
    await eventually(() =>
      expect(stack.deploy({ app })).rejects.toThrow(/web: 0 of 1 pods are available; pod web-\S+ Unschedulable/),
    );
    await stack.deploy({ app }, { destroy: true });
    expect([await get("deployments/web"), await get("configmaps/fine")]).toEqual([undefined, undefined]);
  });
});

test("random edits, moves, hand edits and failures leave the cluster as the code says", async () => {
  const property = fc.asyncProperty(story, async (steps) => play(steps, await newNamespace(), file, call));
  const seed = Number(process.env.KUBECREDS_MODEL_SEED ?? 1);
  await fc.assert(property, { seed, numRuns: isFullRun ? 40 : 4, endOnFailure: true });
});
