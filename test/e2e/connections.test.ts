import * as fs from "node:fs";
import * as path from "node:path";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { Cluster, ClusterReset, KubeconfigReset, OvhKubeProvider } from "../../lib";
import { kubernetesRequest } from "../../lib/emulator";
import { deploy, FETCH, ROTATION, useCloud, WIPE } from "../support/cloud";
import { inOneTest } from "../support/steps";
import { addWorkload, CONTENTS, inspectWorkload } from "../support/workload";

const ROTATE = "ovhkube_kubeconfig_reset.rotate";

describe("a cluster that is managed elsewhere", () => {
  const cloud = useCloud("terraform");
  const step = inOneTest("it is adopted, repaired, wiped and swapped, and keeps what it should", cloud);
  let kubeId: string;
  let installed: Awaited<ReturnType<typeof inspectWorkload>>;
  const workload = async () => inspectWorkload(await cloud.emulator.kubeconfig(kubeId));
  const inState = () => CONTENTS.filter((address) => cloud.deployment.attributes(address));

  const connected = (id = kubeId, allowFullReset?: boolean) =>
    cloud.deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      const cluster = Cluster.fromAttributes(stack, "prod", { kubeId: id, allowFullReset });
      new KubeconfigReset(stack, "rotate", { cluster });
      new ClusterReset(stack, "wipe", { cluster });
      cluster.connect();
      addWorkload(stack, {});
    });

  step("what was installed with a kubeconfig file switches to connect() untouched", async () => {
    const { id, kubeconfig } = await cloud.emulator.createCluster();
    const configPath = path.join(cloud.deployment.root, "kubeconfig");
    kubeId = id;
    fs.writeFileSync(configPath, kubeconfig);
    const withFile = cloud.deployment.synth((stack) => {
      new KubernetesProvider(stack, "kubernetes", { configPath });
      new HelmProvider(stack, "helm", { kubernetes: { configPath } });
      addWorkload(stack, {});
    });
    await withFile.apply();
    installed = await workload();

    // A file that the environment names, here one for another server and user, must play no part.
    const elsewhere = kubeconfig.replace(/server: .*/, "server: https://127.0.0.1:1");
    fs.writeFileSync(
      configPath,
      elsewhere.replace(/client-key-data: .*/, "token: stale").replace(/.*client-cert.*/, ""),
    );
    cloud.deployment.env.KUBE_CONFIG_PATH = configPath;
    await connected().apply();
    cloud.forgetCalls();
    expect(await cloud.deployment.plannedChanges()).toEqual([]);

    expect(cloud.calls().filter(({ route }) => route === FETCH)).toHaveLength(1);
    expect(await workload()).toEqual(installed);
    expect(inState()).toEqual(CONTENTS);
  });

  step("a mistyped id and a wipe that was not allowed are refused", async () => {
    const typo = "11111111-2222-4333-8444-555555555555";
    expect(await connected(typo).refused("apply", "-auto-approve")).toContain(`has no cluster ${typo}`);
    expect(await connected().refused("plan", "-replace=ovhkube_reset.wipe")).toContain("A wipe is not allowed");
    expect(inState()).toEqual(CONTENTS);
  });

  step(
    "with the API server down, the run stops before Helm forgets, and the command that it names repairs it",
    async () => {
      await cloud.emulator.stopApiServer(kubeId);
      const output = await cloud.deployment.refused("apply", "-auto-approve");
      expect(output).toMatch(
        /The API server does not answer.*terraform apply -target=ovhkube_kubeconfig_reset\.'rotate'/,
      );
      expect(inState()).toEqual(CONTENTS);

      // Faults on top: the reply is lost, and so are some of the reads.
      cloud.emulator.injectFault({ kind: "lostReply", route: ROTATION });
      cloud.emulator.injectFault({ kind: "serverError", route: "GET /kube/{kubeId}", times: 2 });
      cloud.emulator.injectFault({ kind: "dropConnection", route: FETCH, skip: 1 });
      await cloud.deployment.run("taint", ROTATE);
      await cloud.deployment.apply(`-target=${ROTATE}`);
      await deploy(cloud.deployment);

      expect(cloud.writes()).toEqual([ROTATION]);
      expect(await workload()).toEqual(installed);
    },
  );

  step("a wipe with no visible status and the same CA is still seen through, once", async () => {
    cloud.emulator.setBehaviour({ caAfterFullReset: "kept" });
    cloud.emulator.injectFault({ kind: "neverStatus", route: WIPE });
    await deploy(connected(kubeId, true), "-replace=ovhkube_reset.wipe");

    expect(cloud.writes()).toEqual([WIPE]);
    expect((await workload()).uids).not.toContain(installed.uids[0]);
  });

  step("pointing at another cluster deletes nothing in either", async () => {
    const [before, other] = [await workload(), await cloud.emulator.createCluster({ name: "other" })];
    const created = await kubernetesRequest<any>(other.kubeconfig, "POST", "/api/v1/namespaces", {
      metadata: { name: "app" },
    });
    await deploy(connected(other.id, true));

    expect((await inspectWorkload(other.kubeconfig)).uids[0]).toBe(created.body.metadata.uid);
    expect(await workload()).toEqual(before);
    expect(cloud.writes()).toEqual([]);
  });
});

describe("two stacks and two clusters", () => {
  const cloud = useCloud("tofu");
  const idOf = (name: string) => cloud.deployment.attributes(`ovhkube_cluster.${name}`).id;
  const hasNamespace = async (name: string, namespace: string) =>
    (await kubernetesRequest(await cloud.emulator.kubeconfig(idOf(name)), "GET", `/api/v1/namespaces/${namespace}`))
      .status === 200;

  test("each cluster has its own providers, and only ids cross, so a rotation never breaks the second stack", async () => {
    const platform = cloud.deployment.synth((stack, addStack) => {
      new OvhKubeProvider(stack, "ovh");
      const [east] = ["east", "west"].map((name) => {
        const cluster = new Cluster(stack, name, { region: "GRA11" });
        new NamespaceV1(stack, `${name}_namespace`, { provider: cluster.connect().kubernetes, metadata: { name } });
        return cluster;
      });
      new KubeconfigReset(stack, "rotate", { cluster: east });

      const apps = addStack("apps");
      new OvhKubeProvider(apps, "ovh");
      addWorkload(apps, east.connect(apps));
    });
    const apps = platform.at("apps");
    await platform.apply();
    await apps.apply();
    expect([await hasNamespace("east", "east"), await hasNamespace("west", "west")]).toEqual([true, true]);
    expect([await hasNamespace("east", "west"), await hasNamespace("west", "app")]).toEqual([false, false]);
    const crossing = Object.values<any>(JSON.parse(platform.stateText()).outputs).map(({ value }) => value);
    expect(crossing.sort()).toEqual([idOf("east"), cloud.emulator.serviceName].sort());

    await platform.apply(`-replace=${ROTATE}`);
    expect(await apps.plannedChanges()).toEqual([]);
  });
});
