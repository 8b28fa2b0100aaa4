import * as fs from "node:fs";
import * as path from "node:path";
import { Fn, TerraformOutput, TerraformVariable } from "cdktf";
import { parse } from "yaml";
import {
  Cluster,
  ClusterAccess,
  ClusterConnection,
  ClusterReset,
  KubeconfigReset,
  OvhKubeCluster,
  OvhKubeProvider,
} from "../../lib";
import { kubernetesRequest } from "../../lib/emulator";
import { engineEnvironment } from "../support/engine-environment";
import { kubectlManifest, KubectlProvider } from "../connection/kubectl-provider";
import { widget, WIDGET_CRD, WIDGETS } from "../connection/widgets";
import { converge, deploy, useCloud } from "../support/cloud";
import { addWorkload, inspectWorkload, isAccepted } from "../support/workload";

/** It stands for another provider's cluster: it has the official resource's attributes, and stores the kubeconfig. */
function foreignCluster(stack, region = "GRA11") {
  new OvhKubeProvider(stack, "ovh");
  return new OvhKubeCluster(stack, "kube", { name: "prod", region, deletionProtection: false });
}

const userOf = (kubeconfig: string) => parse(kubeconfig).users[0].user;

describe("fromCredentials", () => {
  const cloud = useCloud("terraform");

  test("a certificate works in the apply that creates the cluster, a token and a plugin work, and a new CA reissues", async () => {
    const { deployment, emulator } = cloud;
    deployment.synth((stack) => {
      const part = (name: string) => Fn.lookup(Fn.element(foreign.kubeconfigAttributes, 0), name);
      const foreign = foreignCluster(stack);
      const connection = ClusterConnection.fromCredentials(stack, "foreign", {
        host: part("host"),
        clusterCaCertificate: Fn.base64decode(part("cluster_ca_certificate")),
        clientCertificate: Fn.base64decode(part("client_certificate")),
        clientKey: Fn.base64decode(part("client_key")),
      });
      const access = new ClusterAccess(stack, "ci", {
        connection,
        clusterWide: true,
        clusterRole: "cluster-admin",
      });
      new TerraformOutput(stack, "kubeconfig", { value: access.kubeconfig });
      new TerraformOutput(stack, "host", { value: connection.host });
    });
    await deployment.apply();
    const first = deployment.output("kubeconfig");
    expect(await isAccepted(first)).toBe(true);

    await emulator.request("POST", `/kube/${deployment.attributes("ovhkube_cluster.kube").id}/kubeconfig/reset`);
    await emulator.settled();
    await deploy(deployment);
    const second = deployment.output("kubeconfig");
    const { token } = userOf(second);
    expect(await isAccepted(second)).toBe(true);
    expect(await isAccepted(second.replace(token, userOf(first).token))).toBe(false);

    const apps = deployment.at("apps");
    const trap = path.join(apps.root, "kubeconfig");
    fs.writeFileSync(trap, second.replace(token, "stale"));
    Object.assign(apps.env, { KUBE_CONFIG_PATH: trap, KUBECONFIG: trap, TF_VAR_token: token });
    apps.synth((stack) => {
      const variable = (id: string, value?: string) => new TerraformVariable(stack, id, { default: value }).stringValue;
      const server = {
        host: variable("endpoint", deployment.output("host").replace("https://", "")),
        clusterCaCertificate: atob(parse(second).clusters[0].cluster["certificate-authority-data"]),
        tlsServerName: "localhost",
      };
      const reply =
        '{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"%s"}}';
      const exec = { command: "sh", args: ["-c", `printf '${reply}' "\${My_Token}"`], env: { My_Token: token } };
      const byToken = ClusterConnection.fromCredentials(stack, "a", { ...server, token: variable("token") });
      const byPlugin = ClusterConnection.fromCredentials(stack, "b", { ...server, exec });
      addWorkload(stack, { kubernetes: byToken.kubernetes, helm: byPlugin.helm });
    });
    await apps.apply();
    expect(await inspectWorkload(second)).toMatchObject({ greeting: "hello", revision: "1" });
  });
});

describe("a cluster of another provider, with the kubectl provider", () => {
  const cloud = useCloud("terraform");

  test("contents stay through a rotation, and one apply puts them back after a wipe and after a replacement", async () => {
    const { deployment, emulator } = cloud;
    Object.assign(deployment.env, await engineEnvironment(["kubernetes", "helm", "kubectl"]));
    // A file in place of this folder keeps the provider from remembering kinds that a wipe has removed.
    fs.writeFileSync(path.join(deployment.root, ".kube"), "");
    const declare = ({ size = 1, rotation = "1", wipe = "1", region = "GRA11", replaceable = true }) =>
      deployment.synth((stack) => {
        const kubeId = foreignCluster(stack, region).id;
        const cluster = Cluster.fromAttributes(stack, "prod", { kubeId, replaceable, allowFullReset: true });
        new KubeconfigReset(stack, "rotate", { cluster, triggers: { rotation } });
        new ClusterReset(stack, "wipe", { cluster, triggers: { wipe } });
        const connection = cluster.connect();
        const settings = { ...connection.providerSettings, loadConfigFile: false };
        connection.addProvider(new KubectlProvider(stack, "kubectl", settings));
        const definition = kubectlManifest(stack, "definition", WIDGET_CRD);
        kubectlManifest(stack, "widget", widget("first", { size }), { dependsOn: [definition] });
      });
    const kubeconfig = () => emulator.kubeconfig(deployment.attributes("ovhkube_cluster.kube").id);
    const live = async () => {
      const { body } = await kubernetesRequest<any>(await kubeconfig(), "GET", `${WIDGETS}/first`);
      return { uid: body.metadata.uid, size: body.spec.size };
    };

    await declare({}).apply();
    const [installed, admin] = [await live(), await kubeconfig()];
    await declare({ size: 2, rotation: "2" }).apply();
    expect(await isAccepted(admin)).toBe(false);
    expect(await live()).toEqual({ uid: installed.uid, size: 2 });

    await converge(declare({ size: 2, rotation: "2", wipe: "2" }));
    const wiped = await live();
    expect(wiped.uid).not.toBe(installed.uid);

    const moved = { size: 2, rotation: "2", wipe: "2", region: "SBG5" };
    expect(await declare({ ...moved, replaceable: false }).refused("plan")).toContain("set `replaceable`");
    await deploy(declare(moved));
    expect((await live()).uid).not.toBe(wiped.uid);
  });
});
