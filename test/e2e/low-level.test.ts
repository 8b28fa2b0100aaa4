import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TerraformStack } from "cdktf";
import * as kubecreds from "../../lib";
import { converge, FETCH, ROTATION, useCloud, WIPE } from "../support/cloud";
import { inFullRun } from "../support/full";
import { STREAM } from "../support/full-cluster";
import { isAccepted } from "../support/workload";

const { OvhKubeCluster, OvhKubeKubeconfigReset, OvhKubeNodePool, OvhKubeOidc, OvhKubeProvider, OvhKubeReset } =
  kubecreds;

function useLowLevelCluster(initial: Partial<kubecreds.OvhKubeClusterConfig> = {}) {
  const cloud = useCloud("terraform", { controlPlanes: false, behaviour: { createdKubeProxyMode: "other" } });
  const config = { name: "low", region: "GRA11", version: "1.33", ...initial };
  const state = () => cloud.deployment.attributes("ovhkube_cluster.prod");

  function synth(
    changes: Partial<kubecreds.OvhKubeClusterConfig> = {},
    more: (stack: TerraformStack, kubeId: string) => void = () => {},
    provider: kubecreds.OvhKubeProviderProps = {},
  ) {
    return cloud.deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh", provider);
      more(stack, new OvhKubeCluster(stack, "prod", { ...config, ...changes }).id);
    });
  }
  return { cloud, state, synth };
}

describe("a new low-level cluster", () => {
  const { cloud, state, synth } = useLowLevelCluster({ kubeProxyMode: "iptables" });

  test("bad input is refused at plan, by attribute, before any write", async () => {
    expect(await synth({ region: "" }).refused("validate")).toMatch(/region is "": give an OVH region/);

    const children = synth({}, (stack, kubeId) => {
      new OvhKubeNodePool(stack, "pool", { kubeId, flavorName: "b3-8", name: "Bad_Name", minNodes: 3, maxNodes: 2 });
      new OvhKubeOidc(stack, "oidc", {
        kubeId,
        clientId: "c",
        issuerUrl: "https://issuer.invalid",
        oidcGroupsClaim: [""],
      });
    });
    const output = await children.refused("apply", "-auto-approve");
    expect(output).toContain('name is "Bad_Name"');
    expect(output).toContain("min_nodes (3) is above max_nodes (2)");
    expect(output).toContain('oidc_groups_claim has an item that is ""');
    expect(await synth({ region: "GRA99" }).refused("plan")).toMatch(/Unknown region.*"GRA99". It has: .*GRA11/);
    expect(cloud.writes()).toEqual([]);
  });

  test.each<[object, RegExp]>([
    [{ OVH_CLIENT_ID: "id", OVH_CLIENT_SECRET: "hunter2" }, /more than one kind/],
    [{ OVH_CLOUD_PROJECT_SERVICE: "" }, /Set service_name/],
    ...inFullRun<[object, RegExp]>(
      [{ OVH_ACCESS_TOKEN: "" }, /No OVH credentials/i],
      [{ OVH_ENDPOINT: "ovh-moon" }, /Unknown endpoint "ovh-moon"/],
    ),
  ])("an environment with %j is refused at plan", async (changes, message) => {
    const { env } = cloud.deployment;
    Object.assign(env, changes);
    const output = await synth().refused("plan");
    for (const name of Object.keys(changes)) Reflect.deleteProperty(env, name);
    Object.assign(env, cloud.emulator.env);

    expect(output).toMatch(message);
    expect(output).not.toContain("hunter2");
    expect(cloud.calls()).toEqual([]);
  });

  test("the account is the profile that the prop or the variable names, and one that is passed over is mentioned", async () => {
    const { env, root } = cloud.deployment;
    const { OVH_ENDPOINT, OVH_ACCESS_TOKEN } = cloud.emulator.env;
    const plain = `[default]\nendpoint=${OVH_ENDPOINT}\nprofile=work\n[${OVH_ENDPOINT}]\naccess_token=another`;
    writeFileSync(join(root, ".ovh.conf"), `${plain}\n[profile:work]\naccess_token=${OVH_ACCESS_TOKEN};note\n`);
    try {
      env.OVH_ACCESS_TOKEN = "";
      expect(await synth().refused("plan")).toMatch(/profile "work", from the default section.* is not used.*HTTP 401/);
      env.OVH_PROFILE = "work";
      await synth().run("plan");
      env.OVH_PROFILE = "default";
      await synth({}, undefined, { profile: "work" }).run("plan");
    } finally {
      Object.assign(env, cloud.emulator.env, { OVH_PROFILE: "" });
      rmSync(join(root, ".ovh.conf"));
    }
  });

  test("a value that OVH overrides is reported with both values, and never rebuilds the cluster", async () => {
    expect(await synth().apply()).toContain('Asked for "iptables", got "ipvs"');
    const stored = state().kubeconfig;
    expect(await converge(cloud.deployment)).toMatch(/asks for "iptables".* has "ipvs"/);

    expect(cloud.writes()).toEqual(["POST /kube"]);
    expect(state().kubeconfig).toBe(stored);
  });
});

describe("a deployed low-level cluster", () => {
  const { cloud, state, synth } = useLowLevelCluster();
  beforeAll(() => synth().apply());

  test("refresh replaces the stored kubeconfig after a reset from outside", async () => {
    await cloud.emulator.request("POST", `/kube/${state().id}/kubeconfig/reset`);
    await cloud.emulator.settled();
    expect(await isAccepted(state().kubeconfig, "/version")).toBe(false);
    await cloud.deployment.apply("-refresh-only");

    expect(await isAccepted(state().kubeconfig, "/version")).toBe(true);
    expect(cloud.calls().map(({ route }) => route)).toEqual(["GET /kube/{kubeId}", FETCH]);
  });

  test("a downgrade, a change of plan and a taint of the protected cluster fail at plan", async () => {
    expect(await synth({ version: "1.32" }).refused("plan")).toMatch(
      /cannot be downgraded.*runs 1.33, and version is 1.32/,
    );
    expect(await synth({ plan: "standard" }).refused("plan")).toContain("OVH cannot change plan");
    expect(await synth().refused("plan", "-replace=ovhkube_cluster.prod")).toContain("The cluster is protected");
  });

  test("creating a reset calls its endpoint unless it is skipped, and destroying it calls nothing", async () => {
    await converge(
      synth({}, (stack, kubeId) => {
        const wipe = new OvhKubeReset(stack, "wipe", { kubeId });
        new OvhKubeKubeconfigReset(stack, "rotate", { kubeId, dependsOn: [wipe] });
        new OvhKubeKubeconfigReset(stack, "skipped", { kubeId, skip: true });
      }),
    );
    expect(cloud.bodyOf(WIPE)).toMatchObject({ workerNodesPolicy: "reinstall", name: "low" });
    await synth().apply();
    expect(cloud.writes()).toEqual([WIPE, ROTATION]);
  });

  test("data sources show its children, which can be deleted after it was deleted by hand, even without refresh", async () => {
    const withChildren = synth({}, (stack, kubeId) => {
      const pool = new OvhKubeNodePool(stack, "it", { kubeId, flavorName: "b3-8", name: "web" });
      const logs = new kubecreds.OvhKubeLogSubscription(stack, "logs", { kubeId, kind: "audit", streamId: STREAM });
      const dependsOn = [
        new OvhKubeOidc(stack, "oidc", { kubeId, clientId: "kube", issuerUrl: "https://issuer.invalid" }),
        new kubecreds.OvhKubeIpRestrictions(stack, "ips", { kubeId, ips: ["127.0.0.0/8"] }),
      ];
      new kubecreds.DataOvhKubeCluster(stack, "a", { kubeId });
      new kubecreds.DataOvhKubeNodePool(stack, "b", { kubeId, name: pool.name });
      new kubecreds.DataOvhKubeOidc(stack, "c", { kubeId, dependsOn });
      new kubecreds.DataOvhKubeIpRestrictions(stack, "d", { kubeId, dependsOn });
      new kubecreds.DataOvhKubeLogSubscription(stack, "e", { kubeId, subscriptionId: logs.id });
      new kubecreds.DataOvhKubeKubeconfig(stack, "f", { kubeId });
    });
    await converge(withChildren);

    const data = (address: string) => withChildren.attributes(`data.ovhkube_${address}`);
    expect(data("cluster.a")).toMatchObject({ name: "low", version: "1.33", service_name: cloud.emulator.serviceName });
    expect(data("node_pool.b")).toMatchObject({ flavor_name: "b3-8", desired_nodes: 1 });
    expect(data("oidc.c")).toMatchObject({ client_id: "kube" });
    expect(data("ip_restrictions.d").ips).toEqual(["127.0.0.0/8"]);
    expect(data("log_subscription.e")).toMatchObject({ kind: "audit", stream_id: STREAM });
    expect(data("kubeconfig.f").client_key).toMatch(/^-----BEGIN/);
    expect(Date.parse(data("kubeconfig.f").expires_at)).toBeGreaterThan(Date.now());

    cloud.forgetCalls();
    await cloud.emulator.request("DELETE", `/kube/${state().id}`);
    await cloud.emulator.settled();
    expect(await synth().apply("-refresh=false")).toContain("4 destroyed");

    await converge(cloud.deployment);
    expect(cloud.writes().filter((route) => !route.startsWith("DELETE"))).toEqual(["POST /kube"]);
  });
});
