import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";

export function checkOutput(file: string): void {
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`The folder ${dirname(file)} does not exist. Create it, or change --output.`);
  }
  if (file === "" || statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new Error(`--output ${JSON.stringify(file)} is not a regular file. Name a file, or omit --output to print.`);
  }
}

/** The files that kubectl reads. Where several have an entry of one name, the first wins. */
export function kubectlFiles(): string[] {
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  return listed.length > 0 ? [...new Set(listed.map((file) => resolve(file)))] : [join(homedir(), ".kube", "config")];
}

/** Where kubectl puts a new entry: the first file that exists, or else the last. */
export function defaultFile(files: string[]): string {
  return files.find((file) => existsSync(file)) ?? files[files.length - 1];
}
