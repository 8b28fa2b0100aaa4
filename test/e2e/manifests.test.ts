import * as fs from "node:fs";
import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { DataResource, Fn, Token } from "cdktf";
import { stringify } from "yaml";
import { Cluster, ClusterConnection, ClusterReset, KubeconfigReset, Manifests, OvhKubeProvider } from "../../lib";
import { kubernetesRequest } from "../../lib/emulator";
import { configMap } from "../connection/objects";
import { widget, WIDGET_CRD, WIDGETS } from "../connection/widgets";
import { withBase64Decoded } from "../support/base64";
import { converge, useCloud } from "../support/cloud";
import { Deployment } from "../support/deployment";
import { inFullRun } from "../support/full";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const APP = "/api/v1/namespaces/app";
const NAMESPACE = { apiVersion: "v1", kind: "Namespace", metadata: { name: "app" } };
const GADGET_CRD = JSON.parse(JSON.stringify(WIDGET_CRD).replaceAll("widget", "gadget").replace("Widget", "Gadget"));
const TEXT = '${HOME} $${x} %{ if } {{ .Values }} ${TfToken[TOKEN.0]} <no value> e\u0301 😀 \u007f\u0085 "\\\n---\n';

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
    expect(await declare({ rotation: "2" }).apply()).not.toMatch(/ovhkube_manifests\S+ (Modifying|Creating)/);
    expect(await inspect()).toBe(installed);
    await declare({ rotation: "2", wipe: "2" }).apply();
    expect(await inspect()).not.toBe(installed);
    await converge(declare({ rotation: "2", wipe: "2", region: "SBG5" }));
    await inspect();
    expect(deployment.transcript).not.toMatch(/hunter[23]/);
    expect(withBase64Decoded(deployment.stateText())).not.toContain("PRIVATE KEY");
  });
});

describe.each(["tofu" as const, ...inFullRun("terraform" as const)])(
  "with a kubeconfig and no OVH credentials, %s",
  (engine) => {
    const cloud = useCloud(engine);

    test("plans name what changes, failures need no repair, and only what leaves the stack is deleted", async () => {
      const { kubeconfig } = await cloud.emulator.createCluster();
      const deployment = await Deployment.create(engine);
      const kubeconfigFile = path.join(deployment.root, "kubeconfig");
      fs.writeFileSync(kubeconfigFile, kubeconfig);
      const declare = (id: string, objects: any[]) =>
        deployment.synth((stack) => {
          const connection = ClusterConnection.fromKubeconfig(stack, "k8s", { path: kubeconfigFile });
          // A token, so that the provider learns these objects' ids only from Terraform.
          const namespace = Token.asString(
            new DataResource(stack, "team", { input: { id: "app" } }).output.lookup("id"),
          );
          const definitions = [{ ...NAMESPACE, metadata: { name: namespace } }, WIDGET_CRD];
          new Manifests(stack, id, { connection, objects: [...definitions, ...objects], namespace, deleteCrds: true });
        });
      const call = (method: string, at: string, body?: object) => kubernetesRequest<any>(kubeconfig, method, at, body);
      const live = async (at: string) => {
        const { status, body } = await call("GET", at);
        return status === 404 || body.metadata.deletionTimestamp ? undefined : body;
      };
      const [SETTINGS, OLD, FIRST] = [`${APP}/configmaps/settings`, `${APP}/configmaps/old`, `${WIDGETS}/first`];
      const objects = (b: string, password: string) => [
        configMap("settings", { a: "1", b }),
        { apiVersion: "v1", kind: "Secret", metadata: { name: "login" }, stringData: { user: "admin", password } },
        widget("first"),
      ];

      try {
        const misspelled = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "typo" }, dta: {} };
        const failure = await declare("app", [configMap("old", {}), misspelled]).refused("apply", "-auto-approve");
        expect(failure).toContain("objects[3]: ConfigMap app/typo: ConfigMap has no field dta.");
        expect(await live(OLD)).toBeDefined();
        expect(await declare("app", objects("1", "hunter2")).apply()).not.toMatch(/must be replaced/);
        expect(await live(OLD)).toBeUndefined();

        await call("PATCH", SETTINGS, { data: { a: "hand", c: "hand" } });
        await call("DELETE", FIRST);
        const repair = await declare("app", objects("2", "hunter3")).apply();
        expect(repair).toContain('"ConfigMap app/settings" = "differs in the cluster at data.a, and will be restored"');
        expect(repair).toContain('"Widget.example.com default/first" = "is missing, and will be created"');
        expect(repair).toMatch(/~ b = "1" -> "2"/);
        expect(repair).toMatch(/~ "stringData.password" = 1 -> 2/);
        const [settings, first] = [await live(SETTINGS), await live(FIRST)];
        expect(settings.data).toEqual({ a: "1", b: "2", c: "hand" });

        await converge(declare("renamed", objects("2", "hunter3")));
        expect([await live(SETTINGS), await live(FIRST)]).toEqual([settings, first]);

        await deployment.destroy();
        const left = await Promise.all([SETTINGS, `${CRDS}/widgets.example.com`, APP].map(live));
        expect(left.map(Boolean)).toEqual([false, false, true]);
        expect(deployment.transcript).not.toMatch(/hunter[23]/);
      } finally {
        deployment.remove();
      }
    });
  },
);
