// With KUBECREDS_INSTALL_FROM=git, the package comes from the checkout's last commit instead of a tarball, and the
// development tools from the registry instead of the checkout. That is too slow for every run.
import * as fs from "node:fs";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { type Call, kubernetesRequest } from "../../lib/emulator";
import { ROTATION } from "../support/cloud";
import { repository, UserProject } from "./user-project";

const fromGit = process.env.KUBECREDS_INSTALL_FROM === "git";
const PEERS = ["@cdktf/provider-helm", "@cdktf/provider-kubernetes", "cdktf", "constructs"];
const TOOLS = ["cdktf-cli", "tsx", "typescript", "jest", "ts-jest", "@types/jest", "@types/node"];
const STACK = "cdktf.out/stacks/prod";
const NAMESPACE = "/api/v1/namespaces/app";

const firstBlock = (page: string, language: string) =>
  new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms").exec(fs.readFileSync(path.join(repository, page), "utf8"))![1];
const example = firstBlock("README.md", "ts");

let project: UserProject;
let emulator: ReturnType<UserProject["start"]> | undefined;

/** Packs a copy without `prepare`, which would rebuild under the other tests, and which npm 10 cannot be told to skip. */
async function pack() {
  const copy = path.join(project.root, "checkout");
  const filter = (file: string) => ![".git", "node_modules"].includes(path.relative(repository, file));
  fs.cpSync(repository, copy, { recursive: true, filter });
  const manifest = JSON.parse(fs.readFileSync(path.join(copy, "package.json"), "utf8"));
  delete manifest.scripts.prepare;
  fs.writeFileSync(path.join(copy, "package.json"), JSON.stringify(manifest));
  await project.npm("pack", copy);
  fs.rmSync(copy, { recursive: true });
  return `./${manifest.name}-${manifest.version}.tgz`;
}

async function startEmulator() {
  emulator = project.start("npx kubecreds emulator");
  let printed = "";
  emulator.child.stdout.on("data", (text) => (printed += text));
  await emulator.printed("export OVH_CLOUD_PROJECT_SERVICE=");
  for (const [, name, value] of printed.matchAll(/^export (\w+)=(.*)$/gm)) project.env[name] = value;
}

async function askEmulator<T>(method: string, route: string) {
  const headers = { Authorization: `Bearer ${project.env.OVH_ACCESS_TOKEN}` };
  const reply = await fetch(new URL(route, project.env.OVH_ENDPOINT), { method, headers });
  expect(reply.status).toBe(200);
  return (await reply.json()) as T;
}

const clusters = () => `/1.0/cloud/project/${project.env.OVH_CLOUD_PROJECT_SERVICE}/kube`;
const clusterIds = () => askEmulator<string[]>("GET", clusters());
const rotations = async () =>
  (await askEmulator<Call[]>("GET", "/emulator/calls")).filter(({ route }) => route === ROTATION).length;

async function kubeconfig() {
  const id = (await clusterIds()).at(-1);
  return (await askEmulator<{ content: string }>("POST", `${clusters()}/${id}/kubeconfig`)).content;
}

async function namespaceUid(credentials: string) {
  const { status, body } = await kubernetesRequest<any>(credentials, "GET", NAMESPACE);
  expect(status).toBe(200);
  return body.metadata.uid;
}

/** `rotate` must call OVH once, kill the old kubeconfig, keep the namespace and store no key. */
async function expectRotation(rotate: () => Promise<unknown>) {
  const [old, before] = [await kubeconfig(), await rotations()];
  const uid = await namespaceUid(old);
  await rotate();
  expect(await rotations()).toBe(before + 1);
  await expect(kubernetesRequest(old, "GET", NAMESPACE)).rejects.toThrow(/certificate/);
  expect(await namespaceUid(await kubeconfig())).toBe(uid);
  expect(project.read("terraform.prod.tfstate")).not.toMatch(/PRIVATE KEY|client-key-data/);
}

function edited(text: string, from: string, to: string) {
  expect(text).toContain(from);
  return text.replace(from, to);
}

beforeAll(async () => {
  project = await UserProject.create();
  await project.npm("install", fromGit ? `git+${pathToFileURL(repository)}` : await pack());
});

afterAll(async () => {
  if (emulator?.child.exitCode === null) process.kill(-emulator.child.pid!, "SIGINT");
  await emulator?.finished;
  project?.remove();
});

describe("the installed package", () => {
  test("holds the compiled library, the provider's bundle and their notices, and no tests", () => {
    const folder = path.join(project.directory, "node_modules/cdktf-kubecreds");
    expect(fs.readdirSync(folder).sort()).toEqual(["LICENSE", "README.md", "bundle", "dist", "package.json"]);
    const compiled = fs.readdirSync(path.join(folder, "dist"), { recursive: true, encoding: "utf8" });
    expect(compiled).toEqual(expect.arrayContaining(["index.js", "index.d.ts", "emulator/index.d.ts"]));
    expect(compiled.filter((file) => /\btests?\b|^provider/.test(file))).toEqual([]);
  });

  test("has the four peers, and drags in no development tool", () => {
    const manifest = JSON.parse(project.read("node_modules/cdktf-kubecreds/package.json"));
    expect(Object.keys(manifest.peerDependencies)).toEqual(PEERS);
    expect(PEERS.filter((name) => name in manifest.dependencies)).toEqual([]);

    const locations = Object.keys(JSON.parse(project.read("package-lock.json")).packages);
    const installed = locations.map((location) => location.split("node_modules/").at(-1));
    // The @peculiar packages are libraries, which the emulator's certificates need too.
    const expected = (name: string) => PEERS.includes(name) || name.startsWith("@peculiar/");
    const tools = Object.keys(manifest.devDependencies).filter((name) => !expected(name));
    expect(installed).toEqual(expect.arrayContaining(PEERS));
    expect(tools).toEqual(expect.arrayContaining(TOOLS));
    expect(tools.filter((name) => installed.includes(name))).toEqual([]);
  });
});

describe("a project that uses it", () => {
  beforeAll(async () => {
    if (fromGit) await project.npm("install", "--save-dev", ...TOOLS.map((name) => name.replace("typescript", "$&@5")));
    else project.borrow(...TOOLS, ".bin/cdktf", ".bin/tsx", ".bin/jest");
    project.write("cdktf.json", firstBlock("docs/installation.md", "json"));
    project.write("main.ts", example);
    await startEmulator();
  });

  test("deploys the README's example", async () => {
    await project.run("npx cdktf deploy --auto-approve");
    expect(await namespaceUid(await kubeconfig())).toEqual(expect.any(String));
    expect(await rotations()).toBe(0);
  });

  test("rotates it", () => expectRotation(() => project.run("npx kubecreds rotate --yes")));

  test("destroys it, once a deploy has lifted the protection", async () => {
    expect(await clusterIds()).toHaveLength(1);
    project.write("main.ts", edited(example, 'region: "GRA11"', 'region: "GRA11", deletionProtection: false'));
    await project.run("npx cdktf deploy --auto-approve");
    await project.run("npx cdktf destroy --auto-approve");
    expect(await clusterIds()).toEqual([]);
  });

  test("is told why cdktf synth --hcl cannot work", async () => {
    const { code, output } = await project.start("npx cdktf synth --hcl --output hcl.out").finished;
    expect(code).toBe(1);
    expect(output).toMatch(/cannot be synthesized as HCL.*Leave out --hcl.*kubecreds install-provider/);
    expect(fs.existsSync(path.join(project.directory, "hcl.out/stacks/prod/cdk.tf"))).toBe(false);
  });

  test("passes the jest example, with its types checked", async () => {
    fs.cpSync(path.join(repository, "examples/jest"), project.directory, { recursive: true });
    expect(await project.run("npx jest --preset ts-jest")).toMatch(/Tests: +1 passed, 1 total/);
  });

  // The cdktn command needs Node 22, so the app and Terraform are run directly.
  describe("after moving to cdktn", () => {
    beforeAll(async () => {
      if (fromGit) await project.npm("uninstall", "cdktf-cli");
      await project.npm("pkg", "set", "dependencies.cdktf=npm:cdktn@^0.24.0", "overrides.cdktf=$cdktf");
      await project.npm("install", "cdktn@^0.24.0");
      fs.rmSync(path.join(project.directory, "cdktf.out"), { recursive: true, force: true });
      project.write("main.ts", edited(example, 'from "cdktf";', 'from "cdktn";'));
      await project.run("npx tsx main.ts");
    });

    test("still has its contents tied to the cluster, though the app has its own copy of the framework", () => {
      expect(JSON.parse(project.read("node_modules/cdktf/package.json")).name).toBe("cdktn");
      const { lifecycle } = JSON.parse(project.read(`${STACK}/cdk.tf.json`)).resource.kubernetes_namespace_v1.app;
      expect(lifecycle.replace_triggered_by).toEqual([expect.stringMatching(/^ovhkube_connection\..*\.contents$/)]);
    });

    test("deploys and rotates", async () => {
      await project.run("terraform init", STACK);
      await project.run("terraform apply -auto-approve", STACK);
      await expectRotation(() => project.run("npx kubecreds rotate --yes --skip-synth"));
    });
  });
});
