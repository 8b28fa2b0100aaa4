import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Interruption } from "../../lib/cli/interruption";
import { demandSuccess, type ProgramResult, runProgram } from "../../lib/operations/project/program";

const repository = join(__dirname, "../..");
const STACK = "rotate";
const RESOURCE_DONE =
  /\b((?:ovhkube|kubernetes|helm)_[\w.-]+)(?: \(.*\))?: (Creation|Modifications|Destruction) complete/;
const VERBS: Record<string, string> = { Creation: "created", Modifications: "updated", Destruction: "destroyed" };

/** The main example as a cdktf project in a scratch folder, which is also its home and holds its state. */
export class DemoProject {
  private readonly env: Record<string, string>;

  /** Nothing of the user's environment but PATH gets through, so no credential or configuration of theirs is used. */
  constructor(
    private readonly folder: string,
    private readonly engine: string,
    kubectl: string,
    env: Record<string, string>,
    private readonly interruption: Interruption,
    private readonly onProgress: (line: string) => void,
  ) {
    this.env = {
      ...env,
      PATH: [dirname(process.execPath), dirname(kubectl), process.env.PATH].join(delimiter),
      HOME: folder,
      TMPDIR: join(folder, "tmp"),
      TERRAFORM_BINARY_NAME: engine,
      CHECKPOINT_DISABLE: "1",
      DISABLE_VERSION_CHECK: "1",
      CDKTF_DISABLE_PLUGIN_CACHE_ENV: "1",
      // In variables, so that the shell takes any path as one word.
      DEMO_LOADER: require.resolve("tsx/cjs"),
      DEMO_APP: join(repository, "examples", STACK, "main.ts"),
    };
    mkdirSync(this.env.TMPDIR);
    const app = 'node --require "$DEMO_LOADER" "$DEMO_APP"';
    writeFileSync(join(folder, "cdktf.json"), JSON.stringify({ ...readJson(repository, "cdktf.json"), app }));
  }

  async cdktf(command: "deploy" | "destroy", env: Record<string, string> = {}): Promise<void> {
    let unfinished = "";
    const onOutput = (text: string): void => {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        const [, address, event] = RESOURCE_DONE.exec(stripVTControlCharacters(line)) ?? [];
        if (address) this.onProgress(`${VERBS[event]} ${address}`);
      }
    };
    const args = [join(repository, "node_modules/.bin/cdktf"), command, "--auto-approve", "--no-color"];
    const invocation = { program: process.execPath, args, cwd: this.folder, env: { ...this.env, ...env }, onOutput };
    await demandSuccess(`cdktf ${command}`, invocation, this.interruption);
  }

  async taint(address: string): Promise<void> {
    const cwd = join(this.folder, "cdktf.out", "stacks", STACK);
    await demandSuccess(
      "taint",
      { program: this.engine, args: ["taint", address], cwd, env: this.env },
      this.interruption,
    );
  }

  /** It works on the stack as the last deploy synthesized it. */
  kubecreds(...words: string[]): Promise<ProgramResult> {
    const args = [join(repository, "dist/cli/main.js"), ...words, "--skip-synth"];
    return runProgram({ program: process.execPath, args, cwd: this.folder, env: this.env }, this.interruption);
  }

  async asAdmin(script: string, kubeconfig: string): Promise<void> {
    const env = { ...this.env, KUBECONFIG: join(this.folder, "admin.yaml") };
    writeFileSync(env.KUBECONFIG, kubeconfig, { mode: 0o600 });
    await demandSuccess(script, { program: "sh", args: ["-ec", script], cwd: this.folder, env }, this.interruption);
  }

  stateText(): string {
    return readFileSync(join(this.folder, `terraform.${STACK}.tfstate`), "utf8");
  }
}

function readJson(...path: string[]): object {
  return JSON.parse(readFileSync(join(...path), "utf8")) as object;
}
