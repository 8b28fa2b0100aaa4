import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { causesOf } from "../../lib/operations/errors";
import type { Project } from "../../lib/operations/project";
import { ovhConfigurationOf } from "../../lib/operations/project/ovh";
import { applyCommand } from "../../lib/operations/project/stacks";
import { State } from "../../lib/operations/project/state";
import { Terraform } from "../../lib/operations/project/terraform";
import { withRootModule } from "../../lib/operations/sources/root-module";

const OVH = 'provider["registry.terraform.io/ovh/ovh"]';
const CLUSTER = "ovh_cloud_project_kube.prod";
const environment = { ...process.env };
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "root-module-state-"));

const cluster = (mode: string, name: string, provider = OVH) => ({
  ...{ mode, type: "ovh_cloud_project_kube", name, provider },
  instances: [{ attributes: { id: `id-${name}`, name } }],
});

function open<T>(hcl: string, resources: object[], options: object, work: (project: Project) => Promise<T>) {
  fs.writeFileSync(path.join(directory, "main.tf"), hcl);
  jest.spyOn(Terraform.prototype, "state").mockResolvedValue(new State(JSON.stringify({ resources })));
  return withRootModule(".", { directory, ...options }, work);
}

const readCredentials = (project: Project) => ovhConfigurationOf(project.terraform(project.stacks[0]), CLUSTER);

/** Fails as Terraform does, by quoting the line of the variable and of the expression. */
beforeAll(() => {
  const engine = (process.env.TERRAFORM_BINARY_NAME = path.join(directory, "terraform"));
  fs.writeFileSync(engine, `#!/bin/sh\ngrep -E '"key": ?[{]|var[.]key' main.tf.json >&2\nexit 1\n`, { mode: 0o755 });
});
afterAll(() => {
  process.env = environment;
  fs.rmSync(directory, { recursive: true });
});

test.each([
  [{ provider: OVH }, {}, undefined],
  [{ provider: `${OVH}.eu` }, {}, "eu"],
  [{ provider: `module.a.${OVH}.eu` }, {}, "eu"],
  [{ provider: `${OVH}.each["eu"]` }, {}, "each"],
  [{}, { provider: `${OVH}.each["eu"]` }, "each"],
])("a resource with %j, whose instance has %j, has the provider alias %s", (resource, instance, alias) => {
  const resources = [{ mode: "managed", type: "t", name: "n", ...resource, instances: [instance] }];
  expect(new State(JSON.stringify({ resources })).find("t.n")).toHaveProperty("providerAlias", alias);
});

test("an OVH provider with for_each is refused by name", () => {
  const hcl = 'provider "ovh" {\n alias = "each"\n for_each = var.regions\n}';
  const resources = [cluster("managed", "prod", `${OVH}.each["eu"]`)];
  return expect(open(hcl, resources, {}, readCredentials)).rejects.toThrow(`block of ${CLUSTER} has for_each`);
});

test("an error in the provider block quotes no credential that is written out", async () => {
  const hcl = `variable "key" {}
    locals { key = "written-out-key" }
    provider "ovh" {
      application_key    = local.key
      application_secret = "written-out-secret"
      consumer_key       = var.key
    }`;
  const error = await open(hcl, [cluster("managed", "prod")], {}, readCredentials).catch((cause) => cause);
  const text = causesOf(error).map((cause: any) => `${cause.message} ${cause.output}`);
  expect(text.join()).toContain("var.key");
  expect(text.join()).not.toContain("written-out");
});

test("--all is refused if a cluster is only looked up, unless the root module has a reset for it", async () => {
  const resources = [cluster("managed", "prod"), cluster("data", "prod"), cluster("data", "shared")];
  const count = async ({ stacks }: Project) => stacks[0].inventory.clusters.length;
  await expect(open("", resources, { all: true }, count)).rejects.toThrow(
    /--all would include.*:\n {2}data\.ovh_cloud_project_kube\.shared {2}shared$/,
  );
  expect(await open("", resources, {}, count)).toBe(2);

  const instances = [{ attributes: { kube_id: "id-shared" } }];
  const reset = { mode: "managed", type: "ovhkube_kubeconfig_reset", name: "this", instances };
  expect(await open("", [...resources, reset], { all: true }, count)).toBe(2);
});

test("the apply that must follow has the run's variables, without their values", async () => {
  const file = path.join(directory, "prod.tfvars");
  fs.writeFileSync(file, "");
  const options = { varFile: ["prod.tfvars"], var: ["key=secret"] };
  const command = open('variable "key" {}', [cluster("managed", "prod")], options, async ({ stacks }) =>
    applyCommand(stacks[0]),
  );
  expect(await command).toBe(`terraform apply -var-file=${file} -var key=<value>`);
});
