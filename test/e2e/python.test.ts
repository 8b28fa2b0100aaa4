// This needs Python and PyPI, so it runs only with KUBECREDS_TEST_PYTHON=1, which .ci/run sets.
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import { version } from "../../package.json";
import { commandLineOf } from "../released/command-line";
import { isFullRun } from "../support/full";
import { synthTwin } from "./python-twin";
import { UserCloud } from "./user-cloud";
import { repository, UserProject } from "./user-project";

// These get the caller's environment, which says how to reach PyPI.
const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd: repository });

(process.env.KUBECREDS_TEST_PYTHON ? describe : describe.skip)("the wheel, in a new virtual environment", () => {
  let project: UserProject;
  let cloud: UserCloud | undefined;
  let bin: string;

  beforeAll(async () => {
    project = await UserProject.create();
    bin = path.join(project.directory, ".venv/bin");
    await run(process.execPath, "--import=tsx", "scripts/python/package.ts", project.root);
    await run("python3", "-m", "venv", path.dirname(bin));
    const wheel = path.join(project.root, `cdktf_kubecreds-${version}-py3-none-any.whl`);
    await run(path.join(bin, "pip"), "install", "--no-compile", wheel);
    project.env.PATH = [bin, project.env.PATH].join(path.delimiter);
    project.borrow("cdktf-cli", ".bin/cdktf");
    fs.rmSync(path.join(project.directory, "package.json"));
    fs.cpSync(path.join(repository, "examples/python"), project.directory, { recursive: true });
  });

  afterAll(async () => {
    await cloud?.stop();
    project?.remove();
  });

  test("deploys the README's app and rotates it, and in a full run destroys it", async () => {
    cloud = await UserCloud.start(project, "kubecreds");
    await project.run("npx cdktf deploy --auto-approve");
    expect(await cloud.rotations()).toBe(0);
    await cloud.expectRotation("kubecreds rotate --yes --skip-synth");
    if (!isFullRun) return;

    await project.run("npx cdktf destroy --auto-approve --skip-synth --skip-provider-lock");
    expect(await cloud.clusterIds()).toEqual([]);
  });

  test("has every command, with no npm package beside it", async () => {
    expect(await commandLineOf([path.join(bin, "kubecreds")])).toEqual(await commandLineOf());
  });

  test("synthesizes what TypeScript does", async () => {
    fs.copyFileSync(path.join(__dirname, "python-twin.py"), path.join(project.directory, "twin.py"));
    await project.run("python twin.py python.out");
    synthTwin(path.join(project.directory, "typescript.out"));
    const [python, typescript] = ["python", "typescript"].map((language) =>
      JSON.parse(project.read(`${language}.out/stacks/twin/cdk.tf.json`)),
    );
    expect(Object.keys(python.resource)).toEqual(expect.arrayContaining(["ovhkube_cluster", "ovhkube_manifests"]));
    // The state file's path follows the working directory.
    for (const { terraform } of [python, typescript]) delete terraform.backend;
    expect(python).toEqual(typescript);
  });
});
