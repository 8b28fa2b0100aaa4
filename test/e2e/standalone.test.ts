import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import { findProgram, kubernetesRequest } from "../../lib/emulator";
import { version } from "../../package.json";
import { buildStandalone, isSharedNode } from "../../scripts/standalone/package";
import { commandLineOf, kubecredsIn } from "../released/command-line";
import { ROTATION, useCloud } from "../support/cloud";
import { testedEngines } from "../support/full";
import { inOneTest } from "../support/steps";
import { EXAMPLE, plainRoot, RESET, SETTINGS } from "./plain-root";

const run = promisify(execFile);
const FROM_NPM = kubecredsIn(path.join(__dirname, "../.."));

(isSharedNode ? describe.skip : describe)("the standalone executable", () => {
  /** It holds only the executable and its notices, and is all of PATH. */
  let bin: string;
  let executable: string;

  beforeAll(async () => {
    bin = fs.mkdtempSync(path.join(os.tmpdir(), "standalone bin "));
    executable = await buildStandalone(bin);
  });
  afterAll(() => fs.rmSync(bin, { recursive: true }));

  test("has the package's version, and loads every command that the package has", async () => {
    expect(await run("kubecreds", ["--version"], { env: { PATH: bin } })).toEqual({
      stdout: `${version}\n`,
      stderr: "",
    });
    expect(await commandLineOf([executable])).toEqual(await commandLineOf(FROM_NPM));
  });

  describe.each(testedEngines)("with %s and no Node on PATH", (engine) => {
    const cloud = useCloud(engine);
    const root = plainRoot(cloud);
    const step = inOneTest("deploys, rotates and destroys the plain example", cloud);
    const inRoot = (program: string, ...args: string[]) =>
      run(program, args, { cwd: cloud.deployment.directory, env: cloud.deployment.env });
    const lockedBuild = () =>
      /ovhkube" \{\s+version += "(.*)"/.exec(fs.readFileSync(root.file(".terraform.lock.hcl"), "utf8"))![1];

    async function kubectlGreeting() {
      const args = [
        "--kubeconfig=login.yaml",
        "-n",
        "app",
        "get",
        "configmap/settings",
        "-o=jsonpath={.data.greeting}",
      ];
      // The Kubernetes provider passes this on to a credential plugin, which must not then act as a provider.
      const env = {
        ...cloud.deployment.env,
        TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
      };
      return (await run(await findProgram("kubectl"), args, { cwd: root.file("."), env })).stdout;
    }

    step("deploys", async () => {
      cloud.deployment.env.PATH = bin;
      root.copy(EXAMPLE);
      await inRoot("kubecreds", "install-provider");
      await root.run("init");
      await root.apply();
      expect(cloud.writes()).toEqual(["POST /kube", "POST /kube/{kubeId}/nodepool"]);
    });

    step("serves kubectl as its credential plugin", async () => {
      await inRoot("kubecreds", "kubeconfig", "--exec", "--output", "login.yaml");
      expect(await kubectlGreeting()).toBe("hello");
    });

    step("rotates and changes an object in one apply", async () => {
      const old = await root.kubeconfig();
      await root.apply(`-replace=${RESET}`, "-var=greeting=bonjour");
      expect(cloud.writes()).toEqual([ROTATION]);
      await expect(kubernetesRequest(old, "GET", SETTINGS)).rejects.toThrow(/certificate/);
      expect((await root.settings()).data).toEqual({ greeting: "bonjour" });
    });

    step("rotates with proof, as the command", async () => {
      cloud.deployment.env.TERRAFORM_BINARY_NAME = cloud.deployment.program;
      const { stdout } = await inRoot("kubecreds", "rotate", "--terraform", ".", "--var", "greeting=bonjour", "--yes");
      expect(stdout).toMatch(/refused +admin certificate/);
      expect(cloud.writes()).toEqual([ROTATION]);
    });

    step("its state moves to the npm package, whose provider says when Node is missing", async () => {
      const standaloneBuild = lockedBuild();
      await inRoot(FROM_NPM[0], FROM_NPM[1], "install-provider");
      await root.run("init");
      expect(lockedBuild()).not.toBe(standaloneBuild);
      await expect(root.run("plan")).rejects.toThrow("there is no node on PATH");

      cloud.deployment.env.PATH = process.env.PATH!;
      await root.expectEmptyPlan("-var=greeting=bonjour");
      await root.apply();
      cloud.deployment.env.PATH = bin;
    });

    step("the state that the npm package wrote moves back, to a mirror that holds both builds", async () => {
      const mirror = path.join(cloud.deployment.root, "mirror");
      fs.rmSync(root.file("terraform.d"), { recursive: true });
      await inRoot(FROM_NPM[0], FROM_NPM[1], "install-provider", "--mirror", mirror);
      await inRoot("kubecreds", "install-provider", "--mirror", mirror, ".");

      const { env } = cloud.deployment;
      const configuration = fs.readFileSync(env.TF_CLI_CONFIG_FILE, "utf8");
      env.TF_CLI_CONFIG_FILE = path.join(cloud.deployment.root, "mirror.tfrc");
      fs.writeFileSync(env.TF_CLI_CONFIG_FILE, configuration.replace("terraform.d/plugins", mirror));
      await root.run("init", "-lockfile=readonly");
      await root.expectEmptyPlan();
      expect(cloud.writes()).toEqual([]);
    });

    step("destroys", async () => {
      await root.run("destroy", "-auto-approve");
      expect(await cloud.emulator.request("GET", "/kube")).toEqual([]);
    });
  });
});
