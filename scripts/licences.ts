import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Metafile } from "esbuild";

export const ROOT = resolve(__dirname, "..");
export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

/** The name, version and licence text of each package that went into a bundle, below `heading`. */
export function licenceNotices(heading: string, { outputs }: Metafile): string {
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  const packages = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [...packages].sort().map((path) => {
    const directory = resolve(ROOT, path);
    const { name, version, license } = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
    const texts = readdirSync(directory)
      .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
      .map((file) => readFileSync(join(directory, file), "utf8").trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  return [heading, ...notices].join(`\n\n${"=".repeat(80)}\n`) + "\n";
}
