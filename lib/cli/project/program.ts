import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Interruption } from "./interruption";

export interface Invocation {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Its standard input. */
  readonly input?: string;
  /** Lets it write straight to this process's output, which is then not captured. */
  readonly visible?: boolean;
  /** Receives captured output as it comes. */
  readonly onOutput?: (text: string) => void;
}

export interface Outcome {
  readonly succeeded: boolean;
  readonly stdout: string;
  /** Both streams. */
  readonly output: string;
}

/** Runs a program to its end. It has its own process group, so each Ctrl-C reaches it exactly once, through here. */
export async function runProgram(invocation: Invocation, interruption: Interruption): Promise<Outcome> {
  const { program, args, cwd, env, input, visible, onOutput } = invocation;
  interruption.signal.throwIfAborted();
  const sink = visible ? "inherit" : "pipe";
  const child = spawn(program, args, { cwd, env, detached: true, stdio: [input ? "pipe" : "ignore", sink, sink] });
  // One that ends without reading its input says why in its own output.
  child.stdin?.on("error", () => undefined).end(input);
  const interrupt = (): void => {
    const isRunning = child.exitCode === null && child.signalCode === null;
    if (child.pid && isRunning) process.kill(-child.pid, "SIGINT");
  };
  let stdout = "";
  let output = "";
  child.stdout?.setEncoding("utf8").on("data", (text: string) => (stdout += text));
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      onOutput?.(text);
    });
  }
  interruption.listeners.add(interrupt);
  try {
    const [code] = await once(child, "close");
    return { succeeded: code === 0, stdout, output };
  } finally {
    interruption.listeners.delete(interrupt);
  }
}

/** Runs a program that must succeed. `what` names it in the error, which holds all that it printed. */
export async function demandSuccess(
  what: string,
  invocation: Invocation,
  interruption: Interruption,
): Promise<Outcome> {
  const outcome = await runProgram(invocation, interruption);
  interruption.signal.throwIfAborted();
  if (!outcome.succeeded) throw new Error(`${what} failed.\n${outcome.output.trimEnd()}`);
  return outcome;
}
