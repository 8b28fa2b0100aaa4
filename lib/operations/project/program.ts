import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { Interruption } from "./interruption";

const LOG_POLL_MS = 200;

export interface Invocation {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Its standard input. */
  readonly input?: string;
  /** An open file that takes its output, which is then not captured. */
  readonly outputFile?: number;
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
  const { program, args, cwd, env, input, outputFile, onOutput } = invocation;
  interruption.signal.throwIfAborted();
  const sink = outputFile ?? "pipe";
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

/** Passes the output on through a file. A pipe would break, and so kill the program in mid-work, if this process died. */
export async function runLogged(
  invocation: Invocation,
  log: string,
  print: (line: string) => void,
  interruption: Interruption,
): Promise<Outcome> {
  const [outputFile, reader, decoder] = [openSync(log, "a", 0o600), openSync(log, "r"), new StringDecoder()];
  let output = "";
  let unfinished = "";
  const passOn = (): void => {
    const text = decoder.write(readFileSync(reader));
    output += text;
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) print(line);
  };
  const timer = setInterval(passOn, LOG_POLL_MS);
  try {
    const { succeeded } = await runProgram({ ...invocation, outputFile }, interruption);
    passOn();
    if (unfinished) print(unfinished);
    return { succeeded, stdout: output, output };
  } finally {
    clearInterval(timer);
    for (const file of [outputFile, reader]) closeSync(file);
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
