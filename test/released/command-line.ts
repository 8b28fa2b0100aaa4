import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";

const MOST_ARGUMENTS = 3;

const entriesUnder = (heading: string, help: string) =>
  [...(new RegExp(`^${heading}:\n((?: .*\n)*)`, "m").exec(help)?.[1] ?? "").matchAll(/^ {2}(\S+(?: \S+)*)/gm)].map(
    ([, entry]) => entry,
  );

/** Each way to call one command that its help offers, one a line. */
export function formsIn(command: string, help: string) {
  const flags = entriesUnder("Options", help).flatMap((entry) => {
    const endings = entry.includes("<") ? [" VALUE"] : entry.includes("[") ? ["", " VALUE"] : [""];
    return entry.match(/(?<=^| )--?[\w-]+/g)!.flatMap((flag) => endings.map((ending) => `${command} ${flag}${ending}`));
  });
  const words: string[] = help.split("\n")[0].match(/<[^>]+>|\[(?!options|command)[^\]]+\]/g) ?? [];
  const least = words.filter((word) => word.startsWith("<")).length;
  const most = words.some((word) => word.includes("...")) ? MOST_ARGUMENTS : words.length;
  const counts = Array.from({ length: most - least + 1 }, (_, index) => least + index);
  return [...counts.map((count) => command + " ARGUMENT".repeat(count)), ...flags];
}

/** The program and arguments that start the `kubecreds` of the built package at `root`. */
export const kubecredsIn = (root: string) => [process.execPath, path.join(root, "dist/cli/main.js")];

/** Each way to call `kubecreds`. */
export async function commandLineOf(
  kubecreds = kubecredsIn(path.join(__dirname, "../..")),
  words: string[] = [],
): Promise<string[]> {
  const { stdout } = await promisify(execFile)(kubecreds[0], [...kubecreds.slice(1), ...words, "--help"]);
  const commands = entriesUnder("Commands", stdout)
    .map((entry) => entry.split(/[ |]/)[0])
    .filter((name) => name !== "help");
  const nested = await Promise.all(commands.map((name) => commandLineOf(kubecreds, [...words, name])));
  return [...formsIn(["kubecreds", ...words].join(" "), stdout), ...nested.flat()];
}
