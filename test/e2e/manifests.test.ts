import * as fs from "node:fs";
import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { DataResource, Fn, Token } from "cdktf";
import { stringify } from "yaml";
import {
  Cluster,
  ClusterConnection,
  ClusterReset,
  KubeconfigReset,
  Manifests,
  ManifestsProps,
  OvhKubeProvider,
} from "../../lib";
import { kubernetesRequest } from "../../lib/emulator";
import { widget, WIDGET_CRD, WIDGETS } from "../connection/widgets";
import { converge, useCloud } from "../support/cloud";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const APP = "/api/v1/namespaces/app";
const NAMESPACE = { apiVersion: "v1", kind: "Namespace", metadata: { name: "app" } };
const GADGET_CRD = JSON.parse(JSON.stringify(WIDGET_CRD).replaceAll("widget", "gadget").replace("Widget", "Gadget"));
const TEXT = '${HOME} $${x} %{ if } {{ .Values }} ${TfToken[TOKEN.0]} <no value> e\u0301 😀 \u007f\u0085 "\\\n---\n';

const configMap = (name: string, data: object, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, ...metadata },
  data,
});

function write(file: string, ...objects: object[]) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, objects.map((object) => stringify(object)).join("---\n"));
  return file;
}

describe("in the stack that creates the cluster", () => {
  const cloud = useCloud("terraform");

  test("objects arrive in the first deploy, stay through a rotation, and are back after a wipe and a replacement", async () => {
    const { deployment, emulator } = cloud;
    const file = write(
      path.join(deployment.root, "k8s", "all.yaml"),
      widget("own", { empty: {}, none: [], large: 10_000_000 }),
      configMap("text", { text: TEXT }, { annotations: { "helm.sh/hook": "test" } }),
      { apiVersion: "v1", kind: "Secret", metadata: { name: "typed" }, stringData: { password: "hunter2" } },
      WIDGET_CRD,
      NAMESPACE,
    );
    const chart = path.join(deployment.root, "chart");
    write(path.join(chart, "Chart.yaml"), { apiVersion: "v2", name: "gadgets", version: "1.0.0" });
    write(path.join(chart, "templates", "crd.yaml"), GADGET_CRD);

    const declare = ({ rotation = "1", wipe = "1", region = "GRA11" }) =>
      deployment.synth((stack) => {
        new OvhKubeProvider(stack, "ovh");
        const cluster = new Cluster(stack, "prod", { region, deletionProtection: false });
        new KubeconfigReset(stack, "rotate", { cluster, triggers: { rotation } });
        new ClusterReset(stack, "wipe", { cluster, triggers: { wipe } });
        const connection = cluster.connect();
        const gadgets = new Release(stack, "gadgets", { name: "gadgets", chart });
        const late = Token.asString(
          new DataResource(stack, "late", { input: { text: 'a "b"\n' } }).output.lookup("text"),
        );
        const spec = { id: cluster.kubeId, late, length: Fn.lengthOf(late), text: "${x} {{ y }}", empty: {} };
        const gadget = { ...widget("charted", spec), kind: "Gadget" };
        const secret = {
          apiVersion: "v1",
          kind: "Secret",
          metadata: { name: "made" },
          stringData: { key: `hunter3${late}` },
        };
        new Manifests(stack, "follower", {
          connection,
          objects: [gadget, secret],
          namespace: "app",
          dependsOn: [gadgets],
        });
        new Manifests(stack, "base", { connection, files: [path.dirname(file)], namespace: "app" });
      });
    const kubeId = () => deployment.attributes("ovhkube_cluster.prod").id;
    const inspect = async () => {
      const kubeconfig = await emulator.kubeconfig(kubeId());
      const paths = [`${WIDGETS}/own`, `${WIDGETS.replace("wi", "ga")}/charted`, `${APP}/configmaps/text`];
      const [own, charted, text, typed, made] = await Promise.all(
        [...paths, `${APP}/secrets/typed`, `${APP}/secrets/made`].map(
          async (at) => (await kubernetesRequest<any>(kubeconfig, "GET", at)).body,
        ),
      );
      expect(own.spec).toEqual({ empty: {}, none: [], large: 10_000_000 });
      expect(charted.spec).toEqual({ id: kubeId(), late: 'a "b"\n', length: 6, text: "${x} {{ y }}", empty: {} });
      expect(text.data.text).toBe(TEXT);
      expect([atob(typed.data.password), atob(made.data.key)]).toEqual(["hunter2", 'hunter3a "b"\n']);
      return own.metadata.uid;
    };

    await declare({}).apply();
    const installed = await inspect();
    expect(await declare({ rotation: "2" }).apply()).not.toMatch(/helm_release\S+ (Modifying|Creating)/);
    expect(await inspect()).toBe(installed);
    await declare({ rotation: "2", wipe: "2" }).apply();
    expect(await inspect()).not.toBe(installed);
    await converge(declare({ rotation: "2", wipe: "2", region: "SBG5" }));
    await inspect();
    expect(deployment.transcript).not.toMatch(/hunter[23]/);
  });
});

describe("as the input changes", () => {
  const cloud = useCloud("tofu");

  test("edits land in place, what leaves is deleted, and CRDs and namespaces go only when asked", async () => {
    const { deployment, emulator } = cloud;
    const { kubeconfig } = await emulator.createCluster();
    const kubeconfigFile = path.join(deployment.root, "kubeconfig");
    fs.writeFileSync(kubeconfigFile, kubeconfig);
    const declare = (objects: any[], props: Partial<ManifestsProps> = {}) =>
      deployment.synth((stack) => {
        const connection = ClusterConnection.fromKubeconfig(stack, "k8s", { path: kubeconfigFile });
        new Manifests(stack, "app", { connection, objects, namespace: "app", ...props });
      });
    const call = (method: string, at: string, body?: object) => kubernetesRequest<any>(kubeconfig, method, at, body);
    const live = async (at: string) => {
      const { status, body } = await call("GET", at);
      return status === 404 || body.metadata.deletionTimestamp ? undefined : body;
    };
    const [SETTINGS, OLD, FIRST] = [`${APP}/configmaps/settings`, `${APP}/configmaps/old`, `${WIDGETS}/first`];
    const base = [NAMESPACE, WIDGET_CRD];

    // A first deploy that fails half-way leaves nothing that the next one does not take in hand.
    const invalid = { apiVersion: "v1", kind: "Service", metadata: { name: "portless" } };
    const failure = await declare([...base, configMap("old", {}), invalid]).refused("apply", "-auto-approve");
    expect(failure).toContain('Service "portless" is invalid');
    expect(await live(OLD)).toBeDefined();
    await declare([...base, configMap("settings", { a: "1", b: "1" }), widget("first", { a: 1, b: 1 })]).apply();
    expect(await live(OLD)).toBeUndefined();

    const [settings, first] = [await live(SETTINGS), await live(FIRST)];
    await call("PUT", SETTINGS, { ...settings, data: { a: "hand", b: "1", c: "hand" } });
    await call("PUT", FIRST, { ...first, spec: { a: "hand", b: 1 } });
    expect(await deployment.plannedChanges()).toEqual([]);
    await declare([...base, configMap("settings", { a: "1", b: "2" }), widget("first", { a: 1, b: 2 })]).apply();
    expect(await live(SETTINGS)).toMatchObject({
      metadata: { uid: settings.metadata.uid },
      data: { a: "1", b: "2", c: "hand" },
    });
    expect(await live(FIRST)).toMatchObject({ metadata: { uid: first.metadata.uid }, spec: { a: "hand", b: 2 } });

    // An edit that fails half-way, and is then taken back.
    await declare([...base, configMap("settings", { a: "1", b: "3" }), configMap("old", {}), invalid]).refused(
      "apply",
      "-auto-approve",
    );
    expect((await live(SETTINGS)).data.b).toBe("3");
    await converge(declare([...base, configMap("settings", { a: "1", b: "2" }), widget("first")]));
    expect([(await live(SETTINGS)).data.b, await live(OLD)]).toEqual(["2", undefined]);

    // The CRD leaves a release that stays, and then the namespace leaves with its release.
    await declare([NAMESPACE]).apply();
    expect([await live(SETTINGS), await live(FIRST)]).toEqual([undefined, undefined]);
    await declare([]).apply();
    const kept = async () => [await live(APP), await live(`${CRDS}/widgets.example.com`)].map(Boolean);
    expect(await kept()).toEqual([true, true]);

    const deleting = { deleteCrds: true, deleteNamespaces: true };
    await call("POST", `${APP}/configmaps`, configMap("settings", { a: "kubectl" }));
    const again = [...base, configMap("settings", { a: "1" }), widget("first")];
    expect(await declare(again, deleting).refused("apply", "-auto-approve")).toContain("exists and cannot be imported");
    await declare(again, { ...deleting, takeOwnership: true }).apply();
    expect((await live(SETTINGS)).data).toEqual({ a: "1" });
    await converge(declare([NAMESPACE], deleting));
    expect(await kept()).toEqual([true, false]);
    await deployment.destroy();
    expect(await kept()).toEqual([false, false]);
  });
});
