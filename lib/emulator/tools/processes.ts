import { spawn } from "node:child_process";
import { mkdtemp } from "node:fs/promises";
import { basename } from "node:path";

// Both scripts wait on a pipe from this process. The kernel closes it however this process ends, SIGKILL included,
// so cleaning up needs no signal handler in the host program.
const supervisor = `
exec 3<&0
"$@" </dev/null 3<&- & program=$!
{ read -r _ <&3; kill -KILL $program; } >/dev/null 2>&1 & watcher=$!
wait $program
kill $watcher 2>/dev/null
wait`;
// After a crash, the pause lets the programs die before their files go.
const janitor = `read -r _ || command -p sleep 1; command -p rm -rf "$1"`;

// A small cluster gains nothing from a second thread or from frequent collections. This saves a fifth of a start's CPU.
const goSettings = { GOMAXPROCS: "1", GOGC: "200" };

const keptOutputLength = 2_000;

/** Something that ends when told to, or else with this process. */
export interface Supervised {
  /** Throws, with the last of its output, if it has ended. */
  assertRunning(): void;
  stop(): Promise<void>;
}

function runScript(name: string, script: string, parameters: string[], cwd?: string): Supervised {
  const child = spawn("/bin/sh", ["-c", script, name, ...parameters], {
    cwd,
    env: { ...goSettings, ...process.env },
    // Ctrl-C must not reach the scripts, which have yet to clean up.
    detached: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  let output = "";
  let running = true;
  const remember = (text: unknown): void => void (output = `${output}${text}`.slice(-keptOutputLength));
  child.on("error", remember);
  child.stdin.on("error", remember);
  child.stderr.on("data", remember);
  const closed = new Promise((resolve) => child.on("close", resolve)).then(() => (running = false));
  return {
    assertRunning() {
      if (!running) throw new Error(`${name} has stopped. Its last output:\n${output}`);
    },
    async stop() {
      child.stdin.end("\n");
      await closed;
    },
  };
}

/** Runs a program that cannot outlive this process. An array gives its flag once per item. */
export function supervise(program: string, flags: Flags, cwd: string): Supervised {
  const parameters = Object.entries(flags).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => `--${name}=${item}`),
  );
  return runScript(basename(program), supervisor, [program, ...parameters], cwd);
}

export type Flags = Record<string, string | number | boolean | string[] | undefined>;

/** Creates a private folder that cannot outlive this process. */
export async function temporaryFolder(prefix: string): Promise<{ path: string; remove(): Promise<void> }> {
  const path = await mkdtemp(prefix);
  return { path, remove: runScript("janitor", janitor, [path]).stop };
}
