import * as fs from "node:fs";
import * as path from "node:path";

export const releases = fs.readdirSync(__dirname).filter((name) => /^\d/.test(name));
export const recorded = (release: string, file: string) => path.join(__dirname, release, file);
export const read = (release: string, file: string) => fs.readFileSync(recorded(release, file), "utf8");

/** The lines of a release's record that are not among `current`. */
export function lostSince(release: string, file: string, current: string[]) {
  const lines = read(release, file).trim().split(/\r?\n/);
  return lines.filter((line) => !current.includes(line));
}
