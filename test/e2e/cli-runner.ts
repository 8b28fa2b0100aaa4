import * as fs from "node:fs";
import * as path from "node:path";
import { start } from "../cli/kubecreds-process";
import { Cloud } from "../support/cloud";

const KUBECREDS = [path.resolve(__dirname, "../../dist/cli/main.js")];

/** Runs the built `kubecreds` in the cloud's project folder, on the stacks that the test has synthesized. */
export function useKubecreds(cloud: Cloud, { hasLocalState = true } = {}) {
  const temporary = () => path.join(cloud.deployment.root, "tmp");
  const launch = (program: string, args: string[]) => {
    const { root, env, program: engine } = cloud.deployment;
    return start(program, args, root, { TERRAFORM_BINARY_NAME: engine, ...env, TMPDIR: temporary() });
  };

  beforeAll(() => {
    fs.mkdirSync(temporary());
    fs.writeFileSync(path.join(cloud.deployment.root, "terminal.js"), "process.stdin.isTTY = true;");
    fs.writeFileSync(
      path.join(cloud.deployment.root, "cdktf.json"),
      '{"language": "typescript", "app": "node app.js"}',
    );
  });
  afterEach(() => {
    expect(fs.readdirSync(temporary()).filter((name) => name.startsWith("kubecreds"))).toEqual([]);
    if (hasLocalState) expect(cloud.deployment.stateText()).not.toContain('"status": "tainted"');
  });

  const begin = (...args: string[]) => launch(process.execPath, [...KUBECREDS, ...args]);
  /** Runs it up to its question, with standard input passing for a terminal. */
  async function untilQuestion(...args: string[]) {
    const started = launch(process.execPath, ["--require", "./terminal.js", ...KUBECREDS, ...args, "--skip-synth"]);
    await started.printed("to go on: ");
    return started;
  }
  return {
    begin,
    untilQuestion,
    report: () => JSON.parse(fs.readFileSync(path.join(cloud.deployment.root, "proof.json"), "utf8")),
    run: (...args: string[]) => begin(...args, "--skip-synth").finished,
    /** Types `keys` at the question. */
    async answer(keys: string, ...args: string[]) {
      const { child, finished } = await untilQuestion(...args);
      if (keys === "^C") child.kill("SIGINT");
      else child.stdin.write(`${keys}\n`);
      return finished;
    },
  };
}

export const success = (pattern: RegExp) => ({ code: 0, output: expect.stringMatching(pattern) });
export const failure = (pattern: RegExp, code = 1) => ({ code, output: expect.stringMatching(pattern) });
