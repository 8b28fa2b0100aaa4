import { spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";

const repository = path.resolve(__dirname, "../..");
/** Node's arguments for running the command from its source. */
export const KUBECREDS = ["--require", require.resolve("tsx/cjs"), path.join(repository, "lib/cli/main.ts")];

/** Starts a program in a process group of its own, as a shell would. */
export function start(program: string, args: string[], cwd: string, env: Record<string, string>) {
  const child = spawn(program, args, { cwd, env, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  const finished = once(child, "close").then(([code]) => ({ code, output }));
  const printed = (text: string) =>
    new Promise<void>((resolve, reject) => {
      const check = () => output.includes(text) && resolve();
      for (const stream of [child.stdout, child.stderr]) stream.on("data", check);
      void finished.then(() => reject(new Error(`It ended without printing "${text}":\n${output}`)));
      check();
    });
  return { child, finished, printed };
}
