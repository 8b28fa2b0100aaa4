// The programs in the executable. Each is an asset, so that starting one never reads the others.
import { Script } from "node:vm";

/** `bare` is the command without its subcommands, which are most of its size. */
export type Program = "command" | "bare" | "provider";

/** kubectl runs `credential` before each of its commands, and `--version` and `--help` need no subcommand either. */
export function programFor(words: string[]): Program {
  const isCredential = words[0] === "credential" && words.length === 2;
  return isCredential || words.every((word) => word.startsWith("-")) ? "bare" : "command";
}

export const sourceAsset = (program: Program): string => `${program}.cjs`;

/** V8's compiled form of the source, which saves parsing it at each launch. */
export const cacheAsset = (program: Program): string => `${program}.cache`;

/** A script whose value is the function that runs `source` as a CommonJS module. */
export function compile(program: Program, source: string, cachedData?: Uint8Array): Script {
  const wrapped = `(function (module, exports, require, __filename) {${source}\n})`;
  return new Script(wrapped, { filename: sourceAsset(program), cachedData });
}
