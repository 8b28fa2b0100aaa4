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
  jest.spyOn(console, "error").mockImplementation();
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
