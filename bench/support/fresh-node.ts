import { execFileSync } from "node:child_process";
import { join } from "node:path";

/**
 * Runs a script of bench/apps on the compiled package, and returns the JSON that it prints. It inherits no
 * environment, and neither a TypeScript loader nor code that an earlier round has warmed up.
 */
export function runApp<Result>(script: string, ...args: string[]): Result {
  const file = join(__dirname, "../apps", script);
  return JSON.parse(execFileSync(process.execPath, [file, ...args], { env: {}, encoding: "utf8" }));
}
