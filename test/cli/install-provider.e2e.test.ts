import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as bundles from "../../lib/bindings/install/bundle";
import { installProviderCommand } from "../../lib/cli/install-provider";
import { findProgram } from "../../lib/emulator";
import { writeBundle } from "../../scripts/bundle-provider";

let root: string;

beforeEach(() => {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "plain hcl "));
});

afterEach(() => {
  jest.restoreAllMocks();
  fs.rmSync(root, { recursive: true });
});

/** Ships a build that `init` can install. Nothing here launches it. */
function ship(name: string) {
  const directory = path.join(root, "bundle");
  const contents = Buffer.from(name);
  writeBundle({ "terraform-provider-ovhkube.cjs": contents, "THIRD-PARTY-NOTICES.txt": contents }, directory);
  const bundle = bundles.readBundle(directory);
  jest.spyOn(bundles, "shippedBundle").mockReturnValue(bundle);
  return bundle.version;
}

/** Runs the command, and returns its standard output. */
function installProvider(...args: string[]) {
  const log = jest.spyOn(console, "log").mockImplementation().mockClear();
  jest.spyOn(console, "error").mockImplementation().mockClear();
  installProviderCommand().parse(args, { from: "user" });
  return log.mock.calls.join("\n");
}

test.each(["terraform", "tofu"] as const)("the printed block serves %s before and after an upgrade", async (engine) => {
  const program = await findProgram(engine);
  const env = { HOME: root, CHECKPOINT_DISABLE: "1" };
  const init = () =>
    execFileSync(program, ["init", "-no-color", "-lockfile=readonly"], { cwd: root, env, encoding: "utf8" });

  const first = ship("first");
  fs.writeFileSync(path.join(root, "providers.tf"), installProvider(root));
  expect(init()).toContain(`Installed npm.invalid/kubecreds/ovhkube v${first}`);

  const second = ship("second");
  installProvider(root);
  expect(init()).toContain(`Installed npm.invalid/kubecreds/ovhkube v${second}`);
});

test.each(["terraform", "tofu"] as const)(
  "a mirror gives each root module on %s the build that it locks",
  async (engine) => {
    const [mirror, older, newer] = ["shared/mirror", "older", "newer"].map((name) => path.join(root, name));
    const program = await findProgram(engine);
    const env = { HOME: root, CHECKPOINT_DISABLE: "1", TF_CLI_CONFIG_FILE: path.join(root, "cli.tfrc") };
    const init = (cwd: string) =>
      execFileSync(program, ["init", "-no-color", "-lockfile=readonly"], { cwd, env, encoding: "utf8", stdio: "pipe" });
    const call =
      'module "prod" {\nsource = "./terraform.d/modules/kubecreds"\naddress = "module.prod"\nkube_id = "id"\n}';
    for (const folder of [older, newer]) fs.mkdirSync(folder);
    fs.writeFileSync(path.join(older, "main.tf"), call.replace("./terraform.d", "../shared/mirror"));
    fs.writeFileSync(path.join(newer, "main.tf"), call);

    const first = ship("first");
    const entry = installProvider("--mirror", mirror);
    fs.writeFileSync(path.join(older, ".terraform.lock.hcl"), entry);
    const second = ship("second");
    installProvider("--mirror", mirror, newer);
    const advice = jest.mocked(console.error).mock.calls.join("\n");
    fs.writeFileSync(env.TF_CLI_CONFIG_FILE, /^provider_installation [^]*^\}/m.exec(advice)![0]);

    fs.writeFileSync(path.join(older, ".terraform.lock.hcl"), entry.replace(/h1:.*"/, `h1:${"A".repeat(43)}="`));
    expect(() => init(older)).toThrow(/match\s+any\s+of\s+the\s+checksums/);
    fs.writeFileSync(path.join(older, ".terraform.lock.hcl"), entry);
    expect(init(older)).toContain(`Installed npm.invalid/kubecreds/ovhkube v${first}`);
    expect(init(newer)).toContain(`Installed npm.invalid/kubecreds/ovhkube v${second}`);
    expect(fs.readdirSync(path.join(newer, "terraform.d"))).toEqual(["modules"]);
  },
);

test.each([
  ["", "--mirror is empty"],
  ["main.tf", "main.tf is not a folder. Give --mirror a folder"],
])("refuses the mirror %j, and creates nothing", (mirror, message) => {
  fs.writeFileSync(path.join(root, "main.tf"), "");
  jest.spyOn(process, "cwd").mockReturnValue(root);
  expect(() => installProvider("--mirror", mirror)).toThrow(message);
  expect(fs.readdirSync(root)).toEqual(["main.tf"]);
});

test("an upgrade removes the files that the module no longer has", () => {
  ship("first");
  const module = path.join(root, "terraform.d/modules/kubecreds");
  fs.mkdirSync(module, { recursive: true });
  fs.writeFileSync(path.join(module, "dropped.tf"), "");
  installProvider(root);
  expect(fs.readdirSync(module)).toEqual(fs.readdirSync(path.join(__dirname, "../../terraform-module")));
});

test("installs in the current folder by default", () => {
  const version = ship("first");
  jest.spyOn(process, "cwd").mockReturnValue(root);
  installProvider();
  expect(fs.readFileSync(path.join(root, ".terraform.lock.hcl"), "utf8")).toContain(version);
});

test.each(["missing", "main.tf"])("refuses %s, which is not a folder, and creates nothing", (name) => {
  fs.writeFileSync(path.join(root, "main.tf"), "");
  expect(() => installProvider(path.join(root, name))).toThrow(`${path.join(root, name)} is not a folder`);
  expect(fs.readdirSync(root)).toEqual(["main.tf"]);
});
