import * as fs from "node:fs";
import * as path from "node:path";
import { TerraformOutput, TerraformStack } from "cdktf";
import {
  Cluster,
  ClusterReset,
  ICluster,
  KubeconfigReset,
  OvhKubeCluster,
  OvhKubeProvider,
  ResourceOptions,
} from "../../lib";
import { converge, useCloud } from "../support/cloud";
import { testedEngines } from "../support/full";
import { STREAM } from "../support/full-cluster";
import { writeOfficialState } from "../support/official-state";
import { addSentinels, SENTINEL, TOKEN } from "../support/sentinel";
import { isAccepted } from "../support/workload";

type Kind = "cluster" | "pool" | "oidc" | "ips" | "logs";
const template = {
  metadata: { annotations: {}, finalizers: [], labels: { role: "web" } },
  spec: { unschedulable: false, taints: [{ key: "gpu", value: "", effect: "NoSchedule" }] },
};

describe.each(testedEngines)("taking over a live cluster, on %s", (engine) => {
  const cloud = useCloud(engine, { controlPlanes: false });
  let live: { project: string; id: string; pool: string; subscription: string; kubeconfig: string };

  beforeAll(async () => {
    const { emulator } = cloud;
    const { id, kubeconfig } = await emulator.createCluster({ name: "demo", version: "1.34" });
    const send = async (method: string, suffix: string, body?: object) => {
      const reply = await emulator.request<any>(method, `/kube/${id}${suffix}`, body);
      await emulator.settled();
      return reply;
    };
    const pool = await send("POST", "/nodepool", { name: "web", flavorName: "b3-8", desiredNodes: 2, template });
    await send("POST", "/openIdConnect", { clientId: "kube", issuerUrl: "https://issuer.invalid" });
    await send("PUT", "/ipRestrictions", { ips: ["127.0.0.1"] });
    await send("POST", "/log/subscription", { kind: "audit", streamId: STREAM });
    const [subscription] = await send("GET", "/log/subscription");
    live = { project: emulator.serviceName, id, pool: pool.id, subscription, kubeconfig };
  });
  beforeEach(() => fs.rmSync(path.join(cloud.deployment.root, "main.tfstate"), { force: true }));

  function synth(options: (kind: Kind) => ResourceOptions = () => ({}), withReset = false) {
    return cloud.deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      const settings = { name: "demo", region: "GRA11", version: "1.34" };
      const cluster = new Cluster(stack, "prod", { ...settings, ...options("cluster") });
      const short = { metadata: { labels: { role: "web" } }, spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] } };
      cluster.addNodePool("web", { flavorName: "b3-8", desiredNodes: 2, template: short, ...options("pool") });
      const oidc = { clientId: "kube", issuerUrl: "https://issuer.invalid", signingAlgorithms: ["RS256"] };
      cluster.setOidc({ ...oidc, ...options("oidc") });
      cluster.setIpRestrictions({ ips: ["127.0.0.1"], ...options("ips") });
      cluster.addLogSubscription("audit", { streamId: STREAM, ...options("logs") });
      if (withReset) new KubeconfigReset(stack, "rotate", { cluster });
    });
  }

  test("importing each resource changes nothing, stores no key and ends in an empty plan", async () => {
    const suffixes: Partial<Record<Kind, string>> = { pool: `/${live.pool}`, logs: `/${live.subscription}` };
    const importing = (kind: Kind) => ({ importId: `${live.project}/${live.id}${suffixes[kind] ?? ""}` });
    const changes = await synth(importing).plannedChanges();
    expect(changes.map((change) => change.split(" ")[0])).toEqual(Array(5).fill("import"));

    await converge(synth(importing, true));
    expect(cloud.writes()).toEqual([]);
    expect(cloud.deployment.stateText()).not.toContain("client-key-data");
  });

  test("an import leaves alone the settings that the code lacks, and each plan says so", async () => {
    const declare = (importId?: string) =>
      cloud.deployment.synth((stack) => {
        new OvhKubeProvider(stack, "ovh");
        const cluster = Cluster.fromAttributes(stack, "prod", { kubeId: live.id });
        cluster.addNodePool("web", { flavorName: "b3-8", importId });
      });
    await declare(`${live.project}/${live.id}/${live.pool}`).apply();
    expect(await declare().apply()).toMatch(/No changes.*template stays .*"role":"web".*desired_nodes stays 2/);
    expect(cloud.writes()).toEqual([]);
  });

  test("a cluster that had only resets and a connection is adopted, and its contents notice nothing", async () => {
    const declare = (clusterIn: (stack: TerraformStack) => ICluster) =>
      cloud.deployment.synth((stack) => {
        new OvhKubeProvider(stack, "ovh");
        const cluster = clusterIn(stack);
        new KubeconfigReset(stack, "rotate", { cluster });
        new ClusterReset(stack, "wipe", { cluster });
        addSentinels(stack, cluster);
      });
    const ids = () => [SENTINEL, TOKEN].map((address) => cloud.deployment.attributes(address).id);
    await declare((stack) => Cluster.fromAttributes(stack, "prod", { kubeId: live.id })).apply();
    const before = ids();

    const importId = `${live.project}/${live.id}`;
    await converge(declare((stack) => new Cluster(stack, "prod", { name: "demo", region: "GRA11", importId })));
    expect(cloud.writes()).toEqual([]);
    expect(ids()).toEqual(before);
  });

  test("the low-level cluster is imported with a working kubeconfig, and a malformed id shows the form", async () => {
    const deployment = cloud.deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      const cluster = new OvhKubeCluster(stack, "prod", { name: "demo", region: "GRA11" });
      new TerraformOutput(stack, "kubeconfig", { value: cluster.kubeconfig, sensitive: true });
    });
    expect(await deployment.refused("import", "ovhkube_cluster.prod", live.id)).toContain("<service_name>/<kube_id>");
    await deployment.run("import", "ovhkube_cluster.prod", `${live.project}/${live.id}`);

    expect(await deployment.plannedChanges()).toEqual([]);
    expect(await isAccepted(deployment.attributes("ovhkube_cluster.prod").kubeconfig, "/version")).toBe(true);
  });

  test("moving from each official type writes nothing and replaces nothing", async () => {
    const inCluster = { service_name: live.project, kube_id: live.id, timeouts: null };
    const types = {
      cluster: "ovh_cloud_project_kube.old",
      pool: "ovh_cloud_project_kube_nodepool.old",
      oidc: "ovh_cloud_project_kube_oidc.old",
      ips: "ovh_cloud_project_kube_iprestrictions.old",
      logs: "ovh_cloud_project_kube_log_subscription.old",
    };
    const deployment = synth((kind) => ({ movedFrom: types[kind] }));
    const instances = {
      [types.cluster]: {
        ...{ id: live.id, service_name: live.project, name: "demo", region: "GRA11", version: "1.34", timeouts: null },
        ...{ private_network_id: "", nodes_subnet_id: "", load_balancers_subnet_id: "", kube_proxy_mode: "iptables" },
        ...{ private_network_configuration: [], customization: [], customization_kube_proxy: [] },
        customization_apiserver: [{ admissionplugins: [{ enabled: ["NodeRestriction"], disabled: [] }] }],
        ip_allocation_policy: [{ pods_ipv4_cidr: "", services_ipv4_cidr: "" }],
        kubeconfig: live.kubeconfig,
        kubeconfig_attributes: [{ host: "h", cluster_ca_certificate: "a", client_certificate: "b", client_key: "c" }],
      },
      [types.pool]: {
        ...{ ...inCluster, id: live.pool, name: "web", flavor_name: "b3-8", availability_zones: [] },
        ...{
          attach_floating_ips: [{ enabled: false }],
          template: [{ metadata: [template.metadata], spec: [template.spec] }],
        },
      },
      [types.oidc]: {
        ...inCluster,
        id: `${live.project}/${live.id}`,
        client_id: "kube",
        oidc_groups_prefix: "",
        oidc_groups_claim: [],
      },
      [types.ips]: { ...inCluster, id: live.id, ips: ["127.0.0.1/32"] },
      [types.logs]: {
        ...inCluster,
        id: live.subscription,
        subscription_id: live.subscription,
        kind: "audit",
        stream_id: STREAM,
      },
    };
    writeOfficialState(deployment, instances, engine === "tofu" ? "registry.opentofu.org" : "registry.terraform.io");
    await deployment.run("init");

    // Terraform moves state before it configures the provider, so the stored key leaves in an update.
    const changes = (await deployment.plannedChanges()).filter((change) => change !== "update ovhkube_cluster.prod");
    expect(changes.filter((change) => !change.startsWith("move "))).toEqual([]);
    expect(changes.length).toBeGreaterThanOrEqual(4);
    await converge(deployment);
    expect(cloud.writes()).toEqual([]);
    expect(deployment.attributes("ovhkube_cluster.prod")).toMatchObject({ id: live.id, deletion_protection: true });
    expect(deployment.stateText()).not.toMatch(/client-key-data|ovh_cloud_project/);
  });
});
