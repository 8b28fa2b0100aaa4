import * as fs from "node:fs";
import * as path from "node:path";
import { kubernetesRequest } from "../../lib/emulator";
import { Leaver } from "../lockout/leaver";
import { ROTATION, useCloud, WIPE } from "../support/cloud";
import { describeInFullRun, inFullRun, testedEngines } from "../support/full";
import { writeOfficialState } from "../support/official-state";
import { inOneTest } from "../support/steps";
import { failure, success } from "./cli-runner";
import { EXAMPLE, plainRoot, RESET, SETTINGS } from "./plain-root";

const MANUAL = fs.readFileSync(path.join(__dirname, "../../docs/plain-hcl.md"), "utf8");
const HOUR_MS = 3_600_000;
const sampleUnder = (heading: string) => /```hcl\n([^]*?)```/.exec(MANUAL.split(`\n## ${heading}\n`)[1])![1];

const HAND_WRITTEN_TOKEN = `
resource "kubernetes_service_account_v1" "ci" {
  metadata { name = "ci" }
}
resource "kubernetes_secret_v1" "ci" {
  type = "kubernetes.io/service-account-token"
  metadata {
    name        = "ci"
    annotations = { "kubernetes.io/service-account.name" = kubernetes_service_account_v1.ci.metadata[0].name }
  }
}
output "token" {
  value     = kubernetes_secret_v1.ci.data.token
  sensitive = true
}`;

async function install(root: ReturnType<typeof plainRoot>) {
  expect(await root.kubecreds("install-provider").finished).toMatchObject({ code: 0 });
}

// OpenTofu is the stricter of the two about ephemeral resources.
describe.each(["tofu" as const, ...inFullRun("terraform" as const)])("examples/plain-hcl on %s", (engine) => {
  const cloud = useCloud(engine);
  const root = plainRoot(cloud);
  const step = inOneTest("moves from 0.2.0's wiring to the module, and rotates with no key in state", cloud);

  async function rotateAndGreet(reset: string, greeting: string) {
    const [old, { metadata }] = [await root.kubeconfig(), await root.settings()];
    await root.apply(`-replace=${reset}`, `-var=greeting=${greeting}`);

    expect(cloud.writes()).toEqual([ROTATION]);
    await expect(kubernetesRequest(old, "GET", SETTINGS)).rejects.toThrow(/certificate/);
    expect(await root.settings()).toMatchObject({ metadata: { uid: metadata.uid }, data: { greeting } });
  }

  step("0.2.0's example deploys, and declaring the rotation calls nothing", async () => {
    root.copy(path.join(__dirname, "plain-hcl-0.2.0"));
    await install(root);
    await root.run("init");
    await root.apply();
    expect(cloud.writes()).toEqual(["POST /kube", "POST /kube/{kubeId}/nodepool"]);
  });

  step("it still rotates", () => rotateAndGreet("ovhkube_kubeconfig_reset.rotate", "hola"));

  step("the manual's move to the module fires and replaces nothing", async () => {
    root.copy(EXAMPLE);
    fs.writeFileSync(root.file("moved.tf"), sampleUnder("Move to the module"));
    await root.run("init");
    expect(await root.apply("-var=greeting=hola")).toContain("2 added, 2 changed, 0 destroyed");
    expect(cloud.writes()).toEqual([]);
  });

  step("one apply rotates and changes an object in place, and leaves nothing to do", async () => {
    await rotateAndGreet(RESET, "hello");
    await root.expectEmptyPlan();
  });

  step("no key is in state, as PEM or as base64 of it", () => {
    const text = root.stateText();
    const decoded = (text.match(/[\w+/]{40,}/g) ?? []).map((run) => Buffer.from(run, "base64").toString());
    expect(text).toContain("BEGIN CERTIFICATE");
    expect([text, ...decoded].join()).not.toContain("PRIVATE KEY");
  });

  step("replacing what carries the signal of lost contents replaces no object", async () => {
    const carriers = ["-replace=terraform_data.contents", "-replace=module.demo.ovhkube_connection.this"];
    expect(await root.run("plan", ...carriers)).toContain("2 to add, 0 to change, 2 to destroy");
  });

  step("the audit knows the root module's objects, and a hand-written token outlives a rotation", async () => {
    fs.writeFileSync(root.file("token.tf"), HAND_WRITTEN_TOKEN);
    await root.apply();
    expect(await root.kubecreds("audit", "--terraform", ".").finished).toMatchObject({ code: 0 });
    expect(await root.kubecreds("rotate", "--terraform", ".", "--yes").finished).toEqual(
      success(/refused +admin certificate[^]*STILL WORKS +token of main\/kubernetes_secret_v1\.ci/),
    );
    expect(cloud.writes()).toEqual([ROTATION]);
  });

  step("a lockout ends that token, and applies the root module for a new one", async () => {
    const leaver = new Leaver(cloud.emulator, root.output("kube_id"));
    leaver.tokens.set("old", root.output("token"));
    expect(await root.kubecreds("lockout", "module.demo", "--terraform", ".", "--yes").finished).toEqual(
      success(/refused +token of main\/kubernetes_secret_v1\.ci[^]*The lockout is done/),
    );
    leaver.tokens.set("new", root.output("token"));
    expect(await leaver.workingTokens()).toEqual(["new"]);
    expect(cloud.writes().filter((route) => route === ROTATION)).toHaveLength(1);
  });

  step("the manual's wipe is declared without firing, and one apply wipes and refills", async () => {
    const signal = "ovhkube_reset.wipe.reset_id";
    fs.rmSync(root.file("token.tf"));
    fs.writeFileSync(root.file("wipe.tf"), sampleUnder("A wipe"));
    fs.writeFileSync(
      root.file("override.tf"),
      `module "demo" { after_wipe = ${signal} }\nresource "ovhkube_node_pool" "workers" { restore_after = ${signal} }`,
    );
    await root.apply();
    expect(cloud.writes()).toEqual([]);

    const { metadata } = await root.settings();
    fs.writeFileSync(root.file("wipe.tf"), sampleUnder("A wipe").replace('"1"', '"2"'));
    await root.apply();
    expect(cloud.writes()).toContain(WIPE);
    const refilled = await root.settings();
    expect(refilled.data).toEqual({ greeting: "hello" });
    expect(refilled.metadata.uid).not.toBe(metadata.uid);
  });

  step("the apply that replaces the cluster refills it, and rotates nothing", async () => {
    const old = root.output("kube_id");
    await root.apply("-replace=ovhkube_cluster.demo");
    expect(root.output("kube_id")).not.toBe(old);
    expect(cloud.writes().filter((route) => [ROTATION, WIPE].includes(route))).toEqual([]);
    expect((await root.settings()).data).toEqual({ greeting: "hello" });
  });
});

describe.each(testedEngines)("the module under for_each on %s", (engine) => {
  const cloud = useCloud(engine, { controlPlanes: false });
  const root = plainRoot(cloud);
  const step = inOneTest("rotates one cluster at a time, and names the right addresses", cloud);
  const resetOf = (key: string) => `module.access["${key}"].ovhkube_kubeconfig_reset.this`;
  const rotated = () =>
    cloud
      .calls()
      .filter(({ route }) => route === ROTATION)
      .map((call) => Object.entries<string>(root.output("ids")).find(([, id]) => call.path.includes(id))![0]);

  step("declaring it calls nothing, and the message says what to taint", async () => {
    root.copy(EXAMPLE);
    for (const name of ["connection.tf", "main.tf"]) fs.rmSync(root.file(name));
    fs.writeFileSync(
      root.file("main.tf"),
      `variable "round" { default = "1" }
      variable "opens" { default = "00:00" }
      variable "limit" { default = "10m" }
      resource "ovhkube_cluster" "all" {
        for_each = toset(["eu west", "us"])
        name     = replace(each.key, " ", "-")
        region   = "GRA11"
      }
      output "ids" { value = { for key, cluster in ovhkube_cluster.all : key => cluster.id } }
      ${sampleUnder("Several clusters").replace(
        "for_each",
        `triggers = { round = each.key == "us" ? var.round : "1" }
        rotate_after = "90d"
        window = { start = var.opens, duration = "2h" }
        timeouts = { default = var.limit }
        for_each`,
      )}`,
    );
    await install(root);
    await root.run("init");
    const messages = await root.apply("-json");
    for (const key of ["eu west", "us"])
      expect(messages).toContain(JSON.stringify(`taint '${resetOf(key)}'`).slice(1, -1));
    expect(rotated()).toEqual([]);
  });

  step("that taint rotates its cluster alone", async () => {
    await root.run("taint", resetOf("eu west"));
    await root.apply();
    expect(rotated()).toEqual(["eu west"]);
  });

  step("so does the command", async () => {
    expect(await root.kubecreds("rotate", "--terraform", ".", "--yes", "eu-west").finished).toMatchObject({ code: 0 });
    expect(rotated()).toEqual(["eu west"]);
  });

  step("so does a trigger", async () => {
    await root.apply("-var=round=2");
    expect(rotated()).toEqual(["us"]);
  });

  step("a rotation that an interrupted apply lost from state is fired by the next", async () => {
    await root.run("state", "rm", resetOf("us"));
    await root.apply("-var=round=2");
    expect(rotated()).toEqual(["us"]);
    await root.expectEmptyPlan("-var=round=2");
  });

  step("an old CA waits for the window, and a rotation that outlasts the timeout is resumed", async () => {
    const opensIn = (hours: number) =>
      `-var=opens=${new Date(Date.now() + hours * HOUR_MS).toISOString().slice(11, 16)}`;
    cloud.emulator.ageCluster(root.output("ids").us, 100 * 24 * HOUR_MS);
    expect(await root.run("plan", "-var=round=2", opensIn(3))).toContain("It opens on");

    const hold = cloud.emulator.holdOperation(ROTATION);
    await expect(root.apply("-var=round=2", opensIn(-1), "-var=limit=3s")).rejects.toThrow("rotation is not finished");
    hold.release();
    await root.apply("-var=round=2");
    expect(rotated()).toEqual(["us"]);
  });

  step("the commands refuse two modules with one address", async () => {
    const main = fs.readFileSync(root.file("main.tf"), "utf8");
    fs.writeFileSync(root.file("main.tf"), main.replace(/address .*/, 'address = "module.access"'));
    await root.apply("-var=round=2");
    for (const command of ["rotate", "lockout"]) {
      expect(await root.kubecreds(command, "us", "--terraform", ".", "--yes").finished).toEqual(
        failure(/have the same guard_key/),
      );
    }
    expect(rotated()).toEqual([]);
  });

  step("an address that is not a module's is refused", async () => {
    const main = fs.readFileSync(root.file("main.tf"), "utf8");
    fs.writeFileSync(root.file("main.tf"), main.replace(/address .*/, "address = each.key"));
    await expect(root.run("plan")).rejects.toThrow("Give the module's whole address");
  });
});

describeInFullRun.each(testedEngines)("a provider that reads the module under for_each on %s", (engine) => {
  const cloud = useCloud(engine);
  const root = plainRoot(cloud);

  test("refills a cluster that is replaced, and destroys it", async () => {
    root.copy(EXAMPLE);
    const connection = fs
      .readFileSync(root.file("connection.tf"), "utf8")
      .replace(/address .*/, 'for_each = toset(["a"])\naddress = "module.demo[\\"${each.key}\\"]"')
      .replace(/input = .*/, 'for_each = toset(["a"])\ninput = module.demo[each.key].contents')
      .replaceAll("module.demo.", 'module.demo["a"].');
    fs.writeFileSync(root.file("connection.tf"), connection);
    const main = fs.readFileSync(root.file("main.tf"), "utf8");
    fs.writeFileSync(root.file("main.tf"), main.replaceAll("contents.input", 'contents["a"].input'));
    await install(root);
    await root.run("init");
    await root.apply();

    const old = root.output("kube_id");
    await root.apply("-replace=ovhkube_cluster.demo");
    expect(root.output("kube_id")).not.toBe(old);
    expect((await root.settings()).data).toEqual({ greeting: "hello" });
    await root.run("destroy", "-auto-approve");
    expect(await cloud.emulator.request("GET", "/kube")).toEqual([]);
  });
});

describe("a cluster that this library does not manage", () => {
  const cloud = useCloud("terraform");
  const root = plainRoot(cloud);
  const step = inOneTest("is rotated, audited and locked out with --cluster and --terraform", cloud);
  const [ips, oidc] = [["127.0.0.1/32"], { issuerUrl: "https://issuer.invalid", clientId: "kubectl" }];
  const rotations = () => cloud.writes().filter((route) => route === ROTATION).length;
  const run = (...args: string[]) => root.kubecreds(...args).finished;
  let id: string;
  let leaver: Leaver;

  /** Kills the command while OVH is at work, and lets OVH lose the IP restrictions. */
  async function killInRotation(...args: string[]) {
    const { emulator } = cloud;
    const hold = emulator.holdOperation(ROTATION);
    const { child, finished } = root.kubecreds(...args);
    expect(await Promise.race([hold.started.then(() => "sent"), finished])).toBe("sent");
    child.kill("SIGKILL");
    await finished;
    hold.release();
    await emulator.settled();
    await emulator.request("PUT", `/kube/${id}/ipRestrictions`, { ips: [] });
    await emulator.settled();
  }

  async function expectOneRotationWithSettingsKept() {
    expect(rotations()).toBe(1);
    expect(await cloud.emulator.request("GET", `/kube/${id}/ipRestrictions`)).toEqual(ips);
    expect(await cloud.emulator.request("GET", `/kube/${id}/openIdConnect`)).toMatchObject(oidc);
  }

  step("a rotation that is killed is finished by the next run", async () => {
    const { emulator } = cloud;
    fs.mkdirSync(root.file("."), { recursive: true });
    ({ id } = await emulator.createCluster({ name: "prod" }));
    await emulator.request("PUT", `/kube/${id}/ipRestrictions`, { ips });
    await emulator.request("POST", `/kube/${id}/openIdConnect`, oidc);
    await emulator.settled();
    const old = await emulator.kubeconfig(id);

    await killInRotation("rotate", "--cluster", "prod", "--yes");
    expect(await run("rotate", "--cluster", "prod", "--yes")).toEqual(success(/sends no other/));
    await expectOneRotationWithSettingsKept();
    await expect(kubernetesRequest(old, "GET", "/api")).rejects.toThrow(/certificate/);
  });

  step("a lockout stops at what is not a default, and its advice makes a baseline", async () => {
    leaver = new Leaver(cloud.emulator, id);
    await (await leaver.admin()).post("/api/v1/namespaces/default/serviceaccounts", { metadata: { name: "ci" } });
    const stopped = await run("lockout", "--cluster", "prod", "--yes");
    expect(stopped).toEqual(failure(/ServiceAccount default\/ci[^]*makes a baseline/, 3));
    expect(rotations()).toBe(0);
    const advice = /"npx kubecreds (audit [^"]*--accept)"/.exec(stopped.output)![1];
    expect(await run(...advice.split(" "))).toMatchObject({ code: 0 });
  });

  step("a lockout that is killed is finished by the next run, and leaves no ticket", async () => {
    await leaver.requestEveryToken();
    await killInRotation("lockout", "--cluster", "prod", "--yes");
    expect(await run("lockout", "--cluster", "prod", "--yes")).toEqual(success(/The lockout is done/));
    await expectOneRotationWithSettingsKept();
    expect(await leaver.workingTokens()).toEqual([]);
    expect(fs.readdirSync(path.join(cloud.deployment.root, ".kube/kubecreds/rotations"))).toEqual([]);
  });

  step("an object of this library's makes the rotation ask for a deploy", async () => {
    const metadata = { name: "team", annotations: { "kubecreds/managed-by": "a" } };
    await (await leaver.admin()).post("/api/v1/namespaces", { metadata });
    expect(await run("rotate", "--cluster", id, "--yes")).toEqual(
      failure(/refused +admin certificate[^]*Namespace\/team[^]*A deploy must follow/, 2),
    );
  });

  step("the official provider's state gives the cluster, its credentials and a token", async () => {
    const { deployment, emulator } = cloud;
    await leaver.requestEveryToken();
    const service_name = emulator.env.OVH_CLOUD_PROJECT_SERVICE;
    const instances = {
      "ovh_cloud_project_kube.prod": { id, service_name, name: "prod", kubeconfig: await emulator.kubeconfig(id) },
      "kubernetes_token_request_v1.ci": { token: leaver.tokens.get("default/ci") },
    };
    writeOfficialState(deployment, instances, "registry.terraform.io");
    fs.renameSync(path.join(deployment.root, "main.tfstate"), root.file("terraform.tfstate"));
    fs.writeFileSync(
      root.file("main.tf"),
      `terraform {
        required_providers { ovh = { source = "ovh/ovh" } }
      }
      variable "endpoint" {}
      provider "ovh" { endpoint = var.endpoint }
      resource "ovh_cloud_project_kube" "prod" {}
      resource "kubernetes_token_request_v1" "ci" { provider = ovh }`,
    );
    // Only the provider block now says where the emulator is.
    fs.writeFileSync(root.file("terraform.tfvars"), `endpoint = "${deployment.env.OVH_ENDPOINT}"`);
    deployment.env.OVH_ENDPOINT = `${deployment.env.OVH_ENDPOINT}/nothing`;

    expect(await run("rotate", "--terraform", ".", "--yes")).toEqual(
      failure(/STILL WORKS +token of main\/kubernetes_token_request_v1\.ci[^]*state rm[^]*run "terraform apply"/, 2),
    );
    expect(rotations()).toBe(1);
  });

  step("its lockout ends that token, and names the apply that issues another", async () => {
    // It passes its audit by the baseline that --cluster wrote, since both name that after the cluster's id.
    expect(await run("lockout", "--terraform", ".", "--yes")).toEqual(
      failure(/The lockout is done[^]*state rm[^]*"terraform apply -replace=kubernetes_token_request_v1\.ci"/, 2),
    );
    await expectOneRotationWithSettingsKept();
    expect(await leaver.workingTokens()).toEqual([]);
  });
});
