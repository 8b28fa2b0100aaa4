// The two programs in the executable. Each is an asset, so that starting one never reads the other.
import { Script } from "node:vm";

export type Program = "command" | "provider";

export const sourceAsset = (program: Program): string => `${program}.cjs`;

/** V8's compiled form of the source, which saves parsing it at each launch. */
export const cacheAsset = (program: Program): string => `${program}.cache`;

/** A script whose value is the function that runs `source` as a CommonJS module. */
export function compile(program: Program, source: string, cachedData?: Uint8Array): Script {
  const wrapped = `(function (module, exports, require, __filename) {${source}\n})`;
  return new Script(wrapped, { filename: sourceAsset(program), cachedData });
}
