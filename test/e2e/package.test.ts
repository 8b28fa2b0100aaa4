// With KUBECREDS_INSTALL_FROM=git, the package comes from the checkout's last commit instead of a tarball.
// npm then installs the development tools and compiles, which is too slow for every run.
import * as fs from "node:fs";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import ts from "typescript";
import { findProgram } from "../../lib/emulator";
import { name, version } from "../../package.json";
import { withBase64Decoded } from "../support/base64";
import { isFullRun } from "../support/full";
import { Guide } from "../support/guide";
import { UserCloud } from "./user-cloud";
import { firstBlock, repository, UserProject } from "./user-project";

const PEERS = ["@cdktf/provider-helm", "@cdktf/provider-kubernetes", "cdktf", "constructs"];
const TOOLS = ["cdktf-cli", "tsx", "typescript", "jest", "ts-jest", "@types/jest", "@types/node"];
const STACK = "cdktf.out/stacks/prod";

const example = firstBlock("README.md", "ts");

let project: UserProject;
let cloud: UserCloud | undefined;
let installation: { folder: string; output: string; packages: string[] };

async function source() {
  if (process.env.KUBECREDS_INSTALL_FROM === "git") return `git+${pathToFileURL(repository)}`;
  // Its scripts would compile again, under the other tests.
  await project.npm("pack", "--ignore-scripts", repository);
  return `./${name}-${version}.tgz`;
}

function edited(text: string, from: string, to: string) {
  expect(text).toContain(from);
  return text.replace(from, to);
}

/** Runs a block of the tutorial, and gives each line's output. A line must fail if its comment says so. */
async function follow(block: string) {
  const outputs: string[] = [];
  for (const line of block.trim().split("\n")) {
    const [typed, comment] = line.split(/ +# /);
    // There is no terminal on which to answer a question.
    const command = typed
      .replace(/^npx cdktf (deploy|destroy)$/, "$& --auto-approve")
      .replace(/^npx kubecreds (rotate|wipe)$/, "$& --yes");
    const { code, output } = await project.start(command).finished;
    if (code !== (comment === "fails" ? 1 : 0)) throw new Error(`${command} exited with ${code}:\n${output}`);
    outputs.push(output);
  }
  return outputs;
}

beforeAll(async () => {
  project = await UserProject.create();
  const output = await project.npm("install", await source());
  const packages = Object.entries<any>(JSON.parse(project.read("package-lock.json")).packages)
    .filter(([location, { inBundle }]) => location && !inBundle)
    .map(([location]) => location.replace("node_modules/", ""));
  installation = { folder: path.join(project.directory, "node_modules", name), output, packages };
  project.borrow(...TOOLS, ".bin/cdktf", ".bin/tsx", ".bin/jest");
  project.write("cdktf.json", firstBlock("docs/tutorial.md", "json"));
});

beforeEach(() => project.write("main.ts", example));

afterEach(async () => {
  await cloud?.stop();
  cloud = undefined;
  for (const left of ["cdktf.out", "terraform.prod.tfstate", "terraform.demo.tfstate"]) {
    fs.rmSync(path.join(project.directory, left), { recursive: true, force: true });
  }
});

afterAll(() => project?.remove());

describe("the installed package", () => {
  test("holds the compiled library, the provider's bundle and their notices, and no tests", () => {
    const files = fs.readdirSync(installation.folder, { recursive: true, encoding: "utf8" });
    const top = [".jsii", "LICENSE", "README.md", "bundle", "dist", "package.json"];
    expect(files.filter((file) => !file.includes("/")).sort()).toEqual(top);
    expect(files).toEqual(
      expect.arrayContaining([
        "dist/index.d.ts",
        "dist/vendor/THIRD-PARTY-NOTICES.txt",
        "bundle/THIRD-PARTY-NOTICES.txt",
      ]),
    );
    expect(files.filter((file) => /\btests?\b|^dist\/(provider|plugin)/.test(file))).toEqual([]);
  });

  test("brings its four peers and nothing else, and asks to run no script", () => {
    expect(installation.packages.sort()).toEqual([...PEERS, name].sort());
    const { scripts } = JSON.parse(project.read(`node_modules/${name}/package.json`));
    expect(Object.keys(scripts).filter((script) => /^((pre|post)?install|prepare)$/.test(script))).toEqual([]);
    expect(installation.output).not.toMatch(/install.scripts/);
  });

  test("has types that need no library but those", () => {
    const entryPoints = ["dist/index.d.ts", "dist/emulator/index.d.ts"].map((file) =>
      path.join(installation.folder, file),
    );
    const typeRoots = [path.join(project.root, "node_modules/@types")];
    const options = {
      strict: true,
      module: ts.ModuleKind.Node16,
      lib: ["lib.es2023.d.ts"],
      types: ["node"],
      typeRoots,
    };
    const program = ts.createProgram(entryPoints, options);
    const own = program.getSourceFiles().filter(({ fileName }) => fileName.startsWith(installation.folder));
    const errors = own.flatMap((file) => program.getSemanticDiagnostics(file));
    expect(own.length).toBeGreaterThan(entryPoints.length);
    expect(ts.formatDiagnostics(errors, ts.createCompilerHost(options))).toBe("");
  });
});

describe("a project that uses it", () => {
  test("follows the tutorial through its rotation, and in a full run to its end", async () => {
    const tutorial = new Guide("docs/tutorial.md");
    const app = tutorial.block("1. Make a project", "ts");
    project.write("cdktf.json", tutorial.block("1. Make a project", "json"));
    project.write("main.ts", app);
    project.env.PATH += path.delimiter + path.dirname(await findProgram("kubectl"));
    cloud = await UserCloud.start(project, "npx kubecreds");

    await follow(tutorial.block("2. Deploy"));
    await follow(tutorial.block("2. Deploy", "sh", 1));
    expect(await cloud.rotations()).toBe(0);

    const [proof] = await follow(tutorial.block("3. Rotate"));
    expect(proof).toMatch(/refused +admin certificate/);
    expect(proof).toMatch(/refused +token .*\bci\b/);
    const [withOldFile, , withNewFile] = await follow(tutorial.block("3. Rotate", "sh", 1));
    expect(withOldFile).toContain("certificate signed by unknown authority");
    expect(withNewFile).toContain("by-hand");
    expect(await cloud.rotations()).toBe(1);
    expect(withBase64Decoded(project.read("terraform.demo.tfstate"))).not.toMatch(/PRIVATE KEY|client-key-data/);

    const [wipe, destroy] = [tutorial.block("4. Wipe"), tutorial.block("5. Destroy")];
    expect(tutorial.skipped()).toEqual([]);
    if (!isFullRun) return;

    const [summary, , objects] = await follow(wipe);
    expect(summary).toContain("by-hand");
    expect(objects).toMatch(/^serviceaccount\/ci\b/m);
    expect(objects).not.toContain("by-hand");

    project.write("main.ts", edited(app, 'region: "GRA11"', 'region: "GRA11", deletionProtection: false'));
    await follow(destroy);
    expect(await cloud.clusterIds()).toEqual([]);
  }, 600_000);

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

  // The cdktn command needs Node 22, so the app and Terraform are run directly. current-tools.test.ts runs that command.
  test("deploys the README's example and rotates it from cdktn, with no alias", async () => {
    await project.npm("install", "cdktn@^0.24.0");
    project.write("main.ts", edited(example, 'from "cdktf";', 'from "cdktn";'));
    await project.run("npx tsx main.ts");
    const { lifecycle } = JSON.parse(project.read(`${STACK}/cdk.tf.json`)).resource.kubernetes_namespace_v1.app;
    expect(lifecycle.replace_triggered_by).toEqual([expect.stringMatching(/^ovhkube_connection\..*\.contents$/)]);

    cloud = await UserCloud.start(project, "npx kubecreds");
    await project.run("terraform init", STACK);
    await project.run("terraform apply -auto-approve", STACK);
    await cloud.expectRotation("npx kubecreds rotate --yes --skip-synth");
  });
});
