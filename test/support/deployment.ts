import { ChildProcess, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { App, LocalBackend, TerraformStack } from "cdktf";
import { findProgram, terraformEnvironment } from "../../lib/emulator";
import { engineEnvironment } from "./engine-environment";

export const engines = ["terraform", "tofu"] as const;
export type Engine = (typeof engines)[number];

/** The benchmarks use this class too, and must measure what users get. */
const environment = process.env.JEST_WORKER_ID ? engineEnvironment : terraformEnvironment;

export interface Run {
  code: number | null;
  stdout: string;
  /** Both streams, with Terraform's line wrapping undone so that tests can match whole sentences. */
  output: string;
}

/** A project folder with its own home, in which a real Terraform or OpenTofu runs one stack. */
export class Deployment {
  /** `env` is usually `emulator.env`. Nothing else of the caller's environment gets through. */
  static async create(engine: Engine, env: Record<string, string> = {}, minimumVersion = "1.11") {
    const root = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds test "));
    const program = await findProgram(engine, { minimumVersion });
    return new Deployment(root, program, {
      PATH: process.env.PATH!,
      HOME: root,
      ...(await environment()),
      ...env,
    });
  }

  readonly directory: string;
  /** Everything that the engine has printed so far. */
  transcript = "";
  private initialised?: string;

  private constructor(
    readonly root: string,
    readonly program: string,
    readonly env: Record<string, string>,
    readonly stackName = "main",
  ) {
    this.directory = path.join(root, "cdktf.out", "stacks", stackName);
  }

  /** The same project, seen from another of its stacks. */
  at(stackName: string) {
    return new Deployment(this.root, this.program, this.env, stackName);
  }

  /** Synthesizes the stack, and any further stacks that `build` asks for through `addStack`. */
  synth(build: (stack: TerraformStack, addStack: (name: string) => TerraformStack) => void) {
    const app = new App({ outdir: path.join(this.root, "cdktf.out"), stackTraces: false, skipValidation: true });
    const addStack = (name: string) => {
      const stack = new TerraformStack(app, name);
      new LocalBackend(stack, { path: path.join(this.root, `${name}.tfstate`) });
      return stack;
    };
    build(addStack(this.stackName), addStack);
    app.synth();
    return this;
  }

  /** Starts the engine without waiting for it, in a process group of its own, as a terminal would. */
  start(...args: string[]): { child: ChildProcess; finished: Promise<Run> } {
    const env = { ...this.env, TF_CLI_ARGS: "-no-color", TF_INPUT: "0", TF_IN_AUTOMATION: "1" };
    const child = spawn(this.program, args, { cwd: this.directory, env, detached: true });
    let stdout = "";
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => ((stdout += text), (output += text)));
    child.stderr.setEncoding("utf8").on("data", (text) => (output += text));
    const finished = new Promise<Run>((resolve, reject) => {
      child.on("error", reject).on("close", (code) => {
        this.transcript += output;
        resolve({ code, stdout, output: output.replace(/\s+/g, " ") });
      });
    });
    return { child, finished };
  }

  /** Runs `init`, unless the stack needs the same providers as at the last one. */
  async init() {
    const providers = JSON.stringify(JSON.parse(this.configuration()).terraform);
    if (providers === this.initialised) return;
    succeeded(["init"], await this.start("init").finished);
    this.initialised = providers;
  }

  async attempt(...args: string[]) {
    await this.init();
    return this.start(...args).finished;
  }

  async run(...args: string[]) {
    return succeeded(args, await this.attempt(...args));
  }

  /** Runs a command that must fail, and returns what it printed. */
  async refused(...args: string[]) {
    const { code, output } = await this.attempt(...args);
    if (code === 0) throw new Error(`${args.join(" ")} should have failed:\n${output}`);
    return output;
  }

  async apply(...args: string[]) {
    return (await this.run("apply", "-auto-approve", ...args)).output;
  }

  async destroy(...args: string[]) {
    return (await this.run("destroy", "-auto-approve", ...args)).output;
  }

  /** What a plan would do to managed resources, as sorted lines such as `replace helm_release.app`. */
  async plannedChanges(...args: string[]) {
    const { stdout } = await this.run("plan", "-json", ...args);
    return stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ type, change }) => type === "planned_change" && !/^(data|ephemeral)\./.test(change.resource.addr))
      .map(({ change }) => `${change.action} ${change.resource.addr}`)
      .sort();
  }

  configuration() {
    return fs.readFileSync(path.join(this.directory, "cdk.tf.json"), "utf8");
  }

  stateText() {
    return fs.readFileSync(path.join(this.root, `${this.stackName}.tfstate`), "utf8");
  }

  output(name: string) {
    return JSON.parse(this.stateText()).outputs[name]?.value;
  }

  /** The stored attributes at an address such as `helm_release.app` or `data.ovhkube_kubeconfig.prod`. */
  attributes(address: string) {
    const resource = JSON.parse(this.stateText()).resources.find(
      ({ mode, type, name }) => `${mode === "data" ? "data." : ""}${type}.${name}` === address,
    );
    return resource?.instances[0]?.attributes;
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

function succeeded(args: string[], run: Run) {
  if (run.code !== 0) throw new Error(`${args.join(" ")} failed:\n${run.output}`);
  return run;
}
