import * as fs from "node:fs";
import * as path from "node:path";
import { isLocalSource } from "../../core/modules";

const TERRAFORM_FILE = /\.(tf|tofu)(\.json)?$/;
const COMMENT = /^\s*(#|\/\/).*$|^\s*\/\*[^]*?\*\//gm;
const BLOCK = /^\s*(resource|data|ephemeral|provider)\s+"?([a-z0-9-]+)/gm;
const MODULE_SOURCE = /^\s*module\s[^]*?\bsource\s*=\s*"([^"]*)"/gm;

/**
 * The providers that the module in `folder` uses and does not configure itself, with those of the modules that it
 * calls. Gives nothing if part of it cannot be seen. This reads only block headers, which is enough for a warning.
 */
export function providersNeededBy(folder: string, callers: string[] = []): Set<string> | undefined {
  if (!fs.existsSync(folder) || callers.includes(folder)) return undefined;
  const files = fs.readdirSync(folder).filter((name) => TERRAFORM_FILE.test(name));
  if (files.some((name) => name.endsWith(".json"))) return undefined;
  const text = files.map((name) => fs.readFileSync(path.join(folder, name), "utf8").replace(COMMENT, "")).join("\n");

  const blocks = [...text.matchAll(BLOCK)];
  const needed = new Set(blocks.map(([, , name]) => name));
  for (const [, source] of text.matchAll(MODULE_SOURCE)) {
    const inner = isLocalSource(source) && providersNeededBy(path.resolve(folder, source), [...callers, folder]);
    if (!inner) return undefined;
    for (const name of inner) needed.add(name);
  }
  for (const [, keyword, name] of blocks) if (keyword === "provider") needed.delete(name);
  return needed;
}
