import { execFile } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { type Emulator, findProgram, startEmulator, terraformEnvironment } from "../../lib/emulator";
import { compilePlugin, writeBundle } from "../../scripts/bundle-provider";

const repository = path.resolve(__dirname, "../..");
const CDKTF = path.join(repository, "node_modules/.bin/cdktf");

let root: string;
let emulator: Emulator;
let library: Uint8Array;
let plugin: Record<string, Uint8Array>;

/** Stands between the engines and the internet, and lets nothing through. */
const attemptedHosts: string[] = [];
const proxy = createServer().on("connect", (request, socket) => {
  attemptedHosts.push(request.url!);
  socket.destroy();
});

beforeAll(async () => {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "installation test "));
  fs.symlinkSync(path.join(repository, "node_modules"), path.join(root, "node_modules"));
  emulator = await startEmulator({ controlPlanes: false });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  plugin = await compilePlugin("lib/provider/main.ts");
  const entryPoints = [path.join(repository, "lib/index.ts")];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    platform: "node",
    packages: "external",
    write: false,
  });
  library = outputFiles[0].contents;
});

afterEach(() => expect(attemptedHosts.splice(0)).toEqual([]));

afterAll(async () => {
  proxy.close();
  await emulator.stop();
  fs.rmSync(root, { recursive: true, force: true });
});

/** An ES module project with one cluster, and with its own copy of the package. */
class Project {
  readonly directory: string;
  readonly stackDirectory: string;

  constructor(
    name: string,
    private readonly env: Record<string, string>,
    moreCode = "",
  ) {
    this.directory = path.join(root, name);
    this.stackDirectory = path.join(this.directory, "cdktf.out/stacks/main");
    const files = {
      "package.json": JSON.stringify({ type: "module" }),
      "cdktf.json": JSON.stringify({
        language: "typescript",
        app: "node main.js",
        projectId: name,
        sendCrashReports: "false",
      }),
      "package/package.json": fs.readFileSync(path.join(repository, "package.json")),
      "package/library.cjs": library,
      "main.js": `
        import { App, TerraformStack } from "cdktf";
        import { Cluster, OvhKubeProvider } from "./package/library.cjs";
        const app = new App();
        const stack = new TerraformStack(app, "main");
        new OvhKubeProvider(stack, "ovh");
        new Cluster(stack, "cluster", { name: "${name}", region: "GRA11", deletionProtection: false });
        ${moreCode}
        app.synth();`,
    };
    for (const [file, contents] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(this.directory, file)), { recursive: true });
      fs.writeFileSync(path.join(this.directory, file), contents);
    }
  }

  /** Gives the package a build of the provider that leaves its name behind when it runs. */
  useBuild(name: string) {
    const signature = Buffer.from(`\nrequire("node:fs").writeFileSync("last-build", "${name}");`);
    const files = { ...plugin, "provider.cjs": Buffer.concat([plugin["provider.cjs"], signature]) };
    writeBundle(files, path.join(this.directory, "package/bundle"));
    return this;
  }

  /** The build that has run since this was last asked. */
  buildThatRan() {
    const file = path.join(this.stackDirectory, "last-build");
    const name = fs.readFileSync(file, "utf8");
    fs.rmSync(file);
    return name;
  }

  cdktf(...args: string[]) {
    return this.run(CDKTF, [...args, "--no-color"], this.directory);
  }

  /** Runs the engine itself in the stack's folder, with no `init` first. */
  engine(...args: string[]) {
    return this.run(this.env.TERRAFORM_BINARY_NAME, [...args, "-no-color"], this.stackDirectory);
  }

  private async run(program: string, args: string[], cwd: string) {
    const env = {
      PATH: process.env.PATH,
      CHECKPOINT_DISABLE: "1",
      DISABLE_VERSION_CHECK: "1",
      HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
      ...emulator.env,
      ...this.env,
    };
    const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
    return stdout;
  }
}

async function emptyHome(engine: "terraform" | "tofu") {
  return { HOME: fs.mkdtempSync(path.join(root, "home ")), TERRAFORM_BINARY_NAME: await findProgram(engine) };
}

const clusterIds = () => emulator.request<string[]>("GET", "/kube");

test("two projects that share a home, empty at first, each run their own build of the provider", async () => {
  const env = await emptyHome("terraform");
  const deployed = new Project("deployed", env).useBuild("first");
  const neighbour = new Project("neighbour", env).useBuild("second");
  const others = await clusterIds();

  // No flag and no CLI configuration is needed.
  await deployed.cdktf("deploy", "--auto-approve");
  const ids = await clusterIds();
  expect(ids).toHaveLength(others.length + 1);
  expect(deployed.buildThatRan()).toBe("first");

  expect(await neighbour.cdktf("diff")).toContain("1 to add");
  expect(neighbour.buildThatRan()).toBe("second");
  expect(await deployed.engine("plan")).toContain("No changes");
  expect(deployed.buildThatRan()).toBe("first");

  // An upgrade needs no manual step, and changes nothing.
  expect(await deployed.useBuild("second").cdktf("deploy", "--auto-approve")).toContain("No changes");
  expect(deployed.buildThatRan()).toBe("second");
  expect(await clusterIds()).toEqual(ids);

  // Deleting the project that filled the plugin cache does not harm the other.
  fs.rmSync(neighbour.directory, { recursive: true });
  expect(await deployed.engine("plan")).toContain("No changes");
  await deployed.cdktf("destroy", "--auto-approve");
  expect(await clusterIds()).toEqual(others);
});

test("OpenTofu deploys from a mirror, beside a provider with a version range, and plans after a synth", async () => {
  const env = { ...(await emptyHome("tofu")), ...(await terraformEnvironment()) };
  const range = 'stack.addOverride("terraform.required_providers.helm", { source: "helm", version: "~> 3.0" });';
  const project = new Project("tofu", env, range).useBuild("first");

  expect(await project.cdktf("deploy", "--auto-approve")).toContain("1 added");
  await project.cdktf("synth");
  expect(await project.engine("plan")).toContain("No changes");
});
