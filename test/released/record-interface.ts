import * as fs from "node:fs";
import * as path from "node:path";
import ts from "typescript";
import { rollUpTypes } from "../../scripts/roll-up-types";
import { addressesOf, appsIn } from "./addresses";
import { commandLineOf, kubecredsIn } from "./command-line";
import { entryPoints } from "./types";

export const writeLines = (file: string, lines: string[]) => fs.writeFileSync(file, `${lines.sort().join("\n")}\n`);

function recordTypes(root: string, entryPoint: string, file: string) {
  rollUpTypes(root, entryPoint, file);
  const rollup = ts.createSourceFile(file, fs.readFileSync(file, "utf8"), ts.ScriptTarget.Latest);
  fs.writeFileSync(file, ts.createPrinter({ removeComments: true }).printFile(rollup));
}

/** Writes into `folder` the types, the command line and the examples of the built package at `root`. */
export async function recordInterface(root: string, folder: string) {
  for (const [name, entryPoint] of Object.entries(entryPoints)) recordTypes(root, entryPoint, path.join(folder, name));
  writeLines(path.join(folder, "command-line.txt"), await commandLineOf(kubecredsIn(root)));
  const examples = path.join(root, "examples");
  writeLines(path.join(folder, "addresses.txt"), await addressesOf(examples));
  for (const app of appsIn(examples)) {
    fs.cpSync(path.join(examples, app), path.join(folder, "examples", app), {
      recursive: true,
      filter: (source) => !/^(cdktf\.out|node_modules)$|\.(md|tfstate)/.test(path.basename(source)),
    });
  }
}
