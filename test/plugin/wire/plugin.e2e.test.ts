import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { status } from "@grpc/grpc-js";
import { type Bundle, readBundle } from "../../../lib/bindings/install/bundle";
import { writeMirror } from "../../../lib/bindings/install/mirror";
import { findProgram } from "../../../lib/emulator";
import { compilePlugin, writeBundle } from "../../../scripts/bundle-provider";
import { createClientIdentity, type Identity, launchEnvironment, PluginProcess, unpack } from "./plugin-process";

const GET_METADATA = "/tfplugin6.Provider/GetMetadata";

let root: string;
let bundle: Bundle;
let executable: string;
let identity: Identity;

async function bundleToy(directory: string) {
  writeBundle(await compilePlugin(path.join(__dirname, "toy-provider.ts")), directory);
  return readBundle(directory);
}

beforeAll(async () => {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "wire "));
  fs.writeFileSync(path.join(root, "package.json"), '{ "type": "module" }');
  bundle = await bundleToy(path.join(root, "bundle"));
  executable = unpack(bundle.contents, path.join(root, "unpacked"));
  identity = await createClientIdentity();
});

afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

describe("the bundle", () => {
  test("has the same bytes when built again", async () => {
    const again = await bundleToy(path.join(root, "again"));
    expect(again.version).toBe(bundle.version);
    expect(again.contents.equals(bundle.contents)).toBe(true);
  });

  test("gets another version for other contents, and replaces the earlier build", () => {
    const directory = path.join(root, "replaced");
    const files = { "THIRD-PARTY-NOTICES.txt": Buffer.from("None.") };
    const first = writeBundle({ ...files, "provider.cjs": Buffer.from("1") }, directory);
    const second = writeBundle({ ...files, "provider.cjs": Buffer.from("2") }, directory);
    expect(second.version).not.toBe(first.version);
    expect(fs.readdirSync(directory).sort()).toEqual([
      "THIRD-PARTY-NOTICES.txt",
      "manifest.json",
      "module.json",
      second.archive,
    ]);
  });

  test("carries the licences of the libraries in it", () => {
    const notices = fs.readFileSync(path.join(root, "unpacked", "THIRD-PARTY-NOTICES.txt"), "utf8");
    expect(notices).toMatch(/@grpc\/grpc-js [\d.]+ \(Apache-2.0\)\s+Apache License/);
    expect(notices).toMatch(/protobufjs [\d.]+ \(BSD-3-Clause\)/);
  });
});

describe("the plugin process", () => {
  const launched: PluginProcess[] = [];
  const environment = (extra = {}) => ({ ...launchEnvironment(identity), HOME: root, ...extra });
  async function launch(extra = {}) {
    const plugin = await PluginProcess.launch(executable, environment(extra));
    launched.push(plugin);
    return plugin;
  }

  afterEach(() => Promise.all(launched.splice(0).map((plugin) => plugin.stop())));

  test.each([
    [{ TF_PLUGIN_MAGIC_COOKIE: undefined }, "not meant to be run directly"],
    [{ PLUGIN_PROTOCOL_VERSIONS: "4,5" }, "speaks plugin protocol 6"],
    [{ PLUGIN_CLIENT_CERT: undefined }, "only serves over mutual TLS"],
  ])("refuses to start with %o", (extra, message) => {
    const run = spawnSync(executable, { env: environment(extra), encoding: "utf8" });
    expect(run).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(message) });
  });

  test("answers only the caller whose certificate it was started with", async () => {
    const plugin = await launch();
    const refusal = { code: status.UNAVAILABLE };
    await expect(plugin.call(GET_METADATA)).rejects.toMatchObject(refusal);
    await expect(plugin.call(GET_METADATA, await createClientIdentity())).rejects.toMatchObject(refusal);
    expect(String(await plugin.call(GET_METADATA, identity))).toContain("ovhkube_note");
    expect(fs.statSync(path.dirname(plugin.socketPath)).mode & 0o777).toBe(0o700);
  });

  test("outlives Ctrl-C, and exits on Shutdown leaving no socket", async () => {
    const plugin = await launch();
    plugin.child.kill("SIGINT");
    expect(String(await plugin.call(GET_METADATA, identity))).toContain("ovhkube_note");
    await plugin.call("/plugin.GRPCController/Shutdown", identity).catch(() => {});
    expect(await plugin.closed).toEqual([0, null]);
    expect(fs.existsSync(path.dirname(plugin.socketPath))).toBe(false);
  });

  test("keeps bytecode in Terraform's data directory on Node 22 and later, and never creates that directory", async () => {
    const dataDirectory = path.join(root, "data");
    const serveOnce = async () => {
      const plugin = await launch({ TF_DATA_DIR: dataDirectory });
      expect(String(await plugin.call(GET_METADATA, identity))).toContain("ovhkube_note");
      await plugin.call("/plugin.GRPCController/Shutdown", identity).catch(() => {});
      await plugin.closed;
    };
    await serveOnce();
    fs.mkdirSync(dataDirectory);
    await serveOnce();
    const files = fs
      .readdirSync(dataDirectory, { recursive: true, withFileTypes: true })
      .filter((each) => each.isFile());
    expect(files).toHaveLength(parseInt(process.versions.node) >= 22 ? 1 : 0);
  });

  test("exits, leaving no socket, when its parent is killed", async () => {
    const plugin = await PluginProcess.launch("sh", environment(), ["-c", '"$0" & wait', executable]);
    plugin.child.kill("SIGKILL");
    await plugin.closed;
    expect(fs.existsSync(path.dirname(plugin.socketPath))).toBe(false);
  });

  test.each([
    ["is too long for a socket", "long".repeat(30)],
    ["holds the handshake's separator", "a|b"],
  ])("serves when the temporary folder's path %s", async (_, name) => {
    fs.mkdirSync(path.join(root, name));
    const plugin = await launch({ TMPDIR: path.join(root, name) });
    expect(String(await plugin.call(GET_METADATA, identity))).toContain("ovhkube_note");
  });
});

describe.each(["terraform", "tofu"] as const)("under %s", (engine) => {
  let directory: string;
  let program: string;

  function run(configuration: string, ...args: string[]) {
    const header =
      'terraform {\n required_providers {\n ovhkube = { source = "npm.invalid/kubecreds/ovhkube" }\n}\n}\n';
    fs.writeFileSync(path.join(directory, "main.tf"), header + configuration);
    const env = { PATH: process.env.PATH, HOME: root, CHECKPOINT_DISABLE: "1", TF_CLI_ARGS: "-no-color" };
    const { status: code, stdout, stderr } = spawnSync(program, args, { cwd: directory, env, encoding: "utf8" });
    return { code, output: (stdout + stderr).replace(/\s+/g, " ") };
  }

  function apply(configuration: string, ...args: string[]) {
    const result = run(configuration, "apply", "-auto-approve", ...args);
    expect(result).toEqual({ code: 0, output: expect.any(String) });
    return result.output;
  }

  beforeAll(async () => {
    program = await findProgram(engine, engine === "terraform" ? { minimumVersion: "1.14.0" } : {});
    directory = path.join(root, engine);
    writeMirror(directory, bundle);
    expect(run("", "init")).toMatchObject({ code: 0 });
  });

  test("says that Node is missing, where it is", () => {
    fs.appendFileSync(path.join(directory, "main.tf"), 'data "ovhkube_note" "unread" { text = "any" }');
    const env = { PATH: root, HOME: root, CHECKPOINT_DISABLE: "1" };
    const { status: code, stderr } = spawnSync(program, ["plan", "-no-color"], {
      cwd: directory,
      env,
      encoding: "utf8",
    });
    expect(code).toBe(1);
    expect(stderr.replace(/\s+/g, " ")).toContain("needs Node 20.19 or later, and there is no node on PATH");
  });

  test("carries resources, imports, moves, private data, data sources and ephemeral resources", () => {
    const first = apply(`
      resource "ovhkube_note" "made" { text = "first" }
      resource "terraform_data" "old" { input = "value" }
      ephemeral "ovhkube_note" "lease" { text = "secret" }
      provider "ovhkube" {
        alias = "leased"
        lines = [{ text = ephemeral.ovhkube_note.lease.text }]
      }
      data "ovhkube_note" "read" {
        provider = ovhkube.leased
        text     = "four"
      }
      output "read" { value = data.ovhkube_note.read.text }`);
    expect(first).toContain('read = "4 characters"');
    expect(first).toContain("Closed a lease");

    const second = apply(`
      resource "ovhkube_note" "made" { text = "second" }
      resource "ovhkube_note" "found" {}
      resource "ovhkube_note" "new" {}
      import {
        to = ovhkube_note.found
        id = "an id"
      }
      moved {
        from = terraform_data.old
        to   = ovhkube_note.new
      }
      output "texts" { value = "\${ovhkube_note.found.text}, \${ovhkube_note.new.text}" }`);
    expect(second).toContain('"first" -> "second" # forces replacement');
    expect(second).toContain("Refreshed with a planned memo");
    expect(second).toContain('texts = "an id, terraform_data value"');
  });

  test("points a diagnostic at its attribute", () => {
    const configuration = `
      provider "ovhkube" {
        lines = [{ text = "bad" }]
      }
      data "ovhkube_note" "read" { text = "" }`;
    const { output } = run(configuration, "validate");
    expect(output).toMatch(/Error: Bad line .* Très bad\./);
    // OpenTofu does not follow a path into an attribute's value, and shows the block.
    if (engine === "terraform") expect(output).toContain('lines = [{ text = "bad" }] Très bad.');
  });

  test("reports what a call throws", () => {
    const { output } = run('data "ovhkube_note" "read" { text = "throw" }', "plan");
    expect(output).toContain("The toy broke: 100% naïvely");
  });

  test("takes a message beyond gRPC's default limit of 4 MiB", () => {
    fs.writeFileSync(path.join(directory, "big.txt"), "x".repeat(5_000_000));
    const configuration = `
      data "ovhkube_note" "read" { text = file("big.txt") }
      output "read" { value = data.ovhkube_note.read.text }`;
    expect(run(configuration, "plan").output).toContain('"5000000 characters"');
  });

  if (engine === "terraform") {
    test("streams an action's progress, and its failure", () => {
      const action = (text: string) => `action "ovhkube_say" "it" {\n config { text = "${text}" }\n}`;
      const invoke = "-invoke=action.ovhkube_say.it";
      expect(apply(action("hello"), invoke)).toMatch(/Saying hello.*Said it/);
      expect(run(action("throw"), "apply", "-auto-approve", invoke)).toEqual({
        code: 1,
        output: expect.stringContaining("The action broke"),
      });
    });
  }
});
