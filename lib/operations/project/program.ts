import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { durationMs, durationProblem } from "../../rules/duration";
import { ProgramError } from "../errors";

const LOG_POLL_MS = 200;
const LIMIT_VARIABLE = "KUBECREDS_STEP_TIMEOUT";
const DEFAULT_LIMIT = "30m";
/** How long a program that is past its limit gets to release its lock. */
const GRACE_MS = 10_000;

export interface Invocation {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Its standard input. */
  readonly input?: string;
  /** An open file that takes its output, which is then not captured. */
  readonly outputFile?: number;
  /** Keeps its standard output, such as a state, out of the error if it fails. */
  readonly printsSecrets?: boolean;
  /** Receives captured output as it comes. */
  readonly onOutput?: (text: string) => void;
  /** @default - no limit */
  readonly limitMs?: number;
}

/** Each passes one Ctrl-C on to the program. */
export interface Signals {
  readonly signal: AbortSignal;
  readonly forceSignal?: AbortSignal;
}

export interface ProgramResult {
  readonly succeeded: boolean;
  /** Null if a signal ended it. */
  readonly exitCode: number | null;
  readonly timedOut: boolean;
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams. */
  readonly output: string;
}

/** The limit of every step but an apply. */
export function stepLimitMs(): number {
  const limit = process.env[LIMIT_VARIABLE] || DEFAULT_LIMIT;
  const problem = durationProblem(limit);
  if (problem) throw new Error(`${LIMIT_VARIABLE} ${problem}.`);
  return durationMs(limit);
}

/**
 * Runs a program to its end. It has its own process group, so each Ctrl-C reaches it exactly once, through here. A library
 * such as execa signals only the child and then kills it, which would cost Terraform its state.
 */
export async function runProgram(invocation: Invocation, { signal, forceSignal }: Signals): Promise<ProgramResult> {
  const { program, args, cwd, env, input, outputFile, onOutput, limitMs } = invocation;
  signal.throwIfAborted();
  const sink = outputFile ?? "pipe";
  const child = spawn(program, args, { cwd, env, detached: true, stdio: [input ? "pipe" : "ignore", sink, sink] });
  // One that ends without reading its input says why in its own output.
  child.stdin?.on("error", () => undefined).end(input);
  let stdout = "";
  let stderr = "";
  let output = "";
  child.stdout?.setEncoding("utf8").on("data", (text: string) => (stdout += text));
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (stderr += text));
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      onOutput?.(text);
    });
  }

  const send = (name: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(-child.pid, name);
    } catch {
      // The group has just ended.
    }
  };
  const interrupt = (): void => send("SIGINT");
  let timedOut = false;
  let timer: NodeJS.Timeout | undefined;
  const giveUp = (): void => {
    timedOut = true;
    interrupt();
    timer = setTimeout(() => send("SIGKILL"), GRACE_MS);
  };
  if (limitMs !== undefined) timer = setTimeout(giveUp, Math.min(limitMs, 2 ** 31 - 1));
  for (const each of [signal, forceSignal]) each?.addEventListener("abort", interrupt);
  try {
    const [exitCode] = await once(child, "close");
    return { succeeded: exitCode === 0 && !timedOut, exitCode, timedOut, stdout, stderr, output };
  } finally {
    clearTimeout(timer);
    for (const each of [signal, forceSignal]) each?.removeEventListener("abort", interrupt);
  }
}

/** Passes the output on through a file. A pipe would break, and so kill the program in mid-work, if this process died. */
export async function runLogged(
  invocation: Invocation,
  log: string,
  onLine: (line: string) => void,
  signals: Signals,
): Promise<ProgramResult> {
  const [outputFile, reader, decoder] = [openSync(log, "a", 0o600), openSync(log, "r"), new StringDecoder()];
  let output = "";
  let unfinished = "";
  const passOn = (): void => {
    const text = decoder.write(readFileSync(reader));
    output += text;
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  };
  const timer = setInterval(passOn, LOG_POLL_MS);
  try {
    const outcome = await runProgram({ ...invocation, outputFile }, signals);
    passOn();
    if (unfinished) onLine(unfinished);
    return { ...outcome, stdout: output, output };
  } finally {
    clearInterval(timer);
    for (const file of [outputFile, reader]) closeSync(file);
  }
}

/** Runs a program that must succeed. `what` names it in the error. */
export async function demandSuccess(what: string, invocation: Invocation, signals: Signals): Promise<ProgramResult> {
  const outcome = await runProgram(invocation, signals);
  signals.signal.throwIfAborted();
  if (!outcome.succeeded) throw failureOf(what, outcome);
  return outcome;
}

export function failureOf(
  what: string,
  { timedOut, output }: Pick<ProgramResult, "timedOut" | "output">,
): ProgramError {
  if (timedOut) return new ProgramError(`${what} did not end in time. ${LIMIT_VARIABLE} sets the limit.`, output);
  const firstError = /^Error: (.+?)\.?$/m.exec(output)?.[1];
  return new ProgramError(`${what} failed${firstError ? `: ${firstError}` : ""}.`, output);
}
