import * as fs from "node:fs";
import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { TerraformHclModule } from "cdktf";
import { Cluster, ClusterAccess, ClusterReset, KubeconfigReset, OvhKubeProvider } from "../../lib";
import { KubeClient } from "../../lib/kube/client";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { ROTATION, useCloud, WIPE } from "../support/cloud";
import { failure, success, useKubecreds } from "./cli-runner";

const MODULE = `
terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}
resource "kubernetes_namespace_v1" "this" {
  metadata { name = "shop" }
}
output "name" { value = kubernetes_namespace_v1.this.metadata[0].name }`;

const cloud = useCloud("tofu");
const kubecreds = useKubecreds(cloud);

function synth(greeting = "hello") {
  const source = path.join(cloud.deployment.root, "module");
  fs.mkdirSync(source, { recursive: true });
  fs.writeFileSync(path.join(source, "main.tf"), MODULE);
  return cloud.deployment.synth((stack) => {
    new OvhKubeProvider(stack, "ovh");
    const cluster = new Cluster(stack, "prod", { region: "GRA11", allowFullReset: true });
    cluster.setIpRestrictions({ ips: ["127.0.0.0/8"] });
    new KubeconfigReset(stack, "rotate", { cluster });
    new ClusterReset(stack, "wipe", { cluster });
    const connection = cluster.connect();
    const shop = new TerraformHclModule(stack, "shop", { source, providers: [connection.kubernetes] });
    const chart = path.join(__dirname, "../../examples/rotate/chart");
    new Release(stack, "app", { name: "app", namespace: shop.getString("name"), chart, wait: false });
    new ConfigMapV1(stack, "settings", {
      metadata: { name: "settings" },
      data: { greeting },
      lifecycle: { createBeforeDestroy: true },
    });
    new ClusterAccess(stack, "ci", { connection, namespace: "default", role: "view" });
  });
}

const kubeId = () => cloud.deployment.attributes("ovhkube_cluster.prod").id;
async function admin() {
  const kubeconfig = parseAdminKubeconfig(await cloud.emulator.kubeconfig(kubeId()));
  return new KubeClient(kubeconfig, kubeconfig);
}
async function contents() {
  const client = await admin();
  const paths = ["shop/configmaps/app-release", "default/configmaps/settings"];
  return Promise.all(paths.map((object) => client.get<any>(`/api/v1/namespaces/${object}`)));
}
const wipes = () => cloud.writes().filter((route) => route.endsWith("reset"));

beforeAll(() => synth().apply());

test("a wipe says what it loses, and goes on until modules and createBeforeDestroy have caught up", async () => {
  const client = await admin();
  await client.post("/api/v1/namespaces/shop/configmaps", { metadata: { name: "notes" } });
  await client.post("/api/v1/namespaces/shop/persistentvolumeclaims", {
    metadata: { name: "orders" },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "100Gi" } } },
  });
  const before = await contents();

  const run = await kubecreds.answer("prod", "wipe");
  expect(run).toEqual(success(/refused +token of main\/ci.*The wipe of cluster "prod" \S+ is done\./s));
  const [summary] = run.output.split("to go on: ");
  expect(summary).toMatch(/Volumes lost +100Gi +shop\/orders\n +In no stack +ConfigMap shop\/notes\n +Outage/);
  expect(summary.split("\n").length).toBeLessThan(24);
  expect(wipes()).toEqual([WIPE]);
  for (const [index, { metadata }] of (await contents()).entries())
    expect(metadata.uid).not.toBe(before[index].metadata.uid);
  expect(await cloud.deployment.plannedChanges()).toEqual([]);
});

test("with the API server down, a wipe goes first and the contents follow", async () => {
  await cloud.emulator.stopApiServer(kubeId());

  expect(await kubecreds.run("wipe", "--yes")).toEqual(
    success(/could not be listed.*Not checked +The API server does not answer.*is done\./s),
  );
  expect(wipes()).toEqual([WIPE]);
  expect(await contents()).toHaveLength(2);
});

test("with the API server down, an unrelated change is left for a deploy", async () => {
  await cloud.emulator.stopApiServer(kubeId());
  synth("changed");

  expect(await kubecreds.run("rotate", "--yes")).toEqual(
    failure(/is done, but.*changes:\n +update +kubernetes_config_map_v1.settings\nA deploy must follow/s, 2),
  );
  expect(cloud.writes()).toEqual([ROTATION]);
  expect((await contents())[1].data).toEqual({ greeting: "hello" });
});
