import * as fs from "node:fs";
import * as path from "node:path";
import { kubernetesRequest } from "../../lib/emulator";
import { REQUEST_VARIABLE, requestValue } from "../../lib/rules/reset-request";
import { KUBECREDS, start } from "../cli/kubecreds-process";
import { Cloud, ROTATION, useCloud } from "../support/cloud";
import { describeInFullRun, inFullRun, testedEngines } from "../support/full";
import { inOneTest } from "../support/steps";
import { EXAMPLE, plainRoot, RESET, SETTINGS } from "./plain-root";

const MANUAL = fs.readFileSync(path.join(__dirname, "../../docs/plain-hcl.md"), "utf8");
const sampleUnder = (heading: string) => /```hcl\n([^]*?)```/.exec(MANUAL.split(`\n## ${heading}\n`)[1])![1];

async function install({ deployment: { directory, env } }: Cloud) {
  const installed = await start(process.execPath, [...KUBECREDS, "install-provider"], directory, env).finished;
  expect(installed).toMatchObject({ code: 0 });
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
    await install(cloud);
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

  step("the apply that replaces the cluster refills it, and rotates nothing", async () => {
    const old = root.output("kube_id");
    await root.apply("-replace=ovhkube_cluster.demo");
    expect(root.output("kube_id")).not.toBe(old);
    expect(cloud.writes()).not.toContain(ROTATION);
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
      resource "ovhkube_cluster" "all" {
        for_each = toset(["eu west", "us"])
        name     = replace(each.key, " ", "-")
        region   = "GRA11"
      }
      output "ids" { value = { for key, cluster in ovhkube_cluster.all : key => cluster.id } }
      ${sampleUnder("Several clusters").replace(
        "for_each",
        'triggers = { round = each.key == "us" ? var.round : "1" }\nrotate_after = "90d"\nfor_each',
      )}`,
    );
    await install(cloud);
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

  step("so does the command's request", async () => {
    cloud.deployment.env[REQUEST_VARIABLE] = requestValue("request-1", resetOf("eu west"));
    await root.apply();
    cloud.deployment.env[REQUEST_VARIABLE] = "";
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
    await install(cloud);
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
