import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { findProgram } from "../../lib/emulator";
import { engineEnvironment } from "../support/engine-environment";
import { start } from "../cli/kubecreds-process";

export const repository = path.resolve(__dirname, "../..");

/** The first code block of a page of the manual. */
export const firstBlock = (page: string, language: string) =>
  new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms").exec(fs.readFileSync(path.join(repository, page), "utf8"))![1];

/** A new npm project outside the checkout, with spaces in its path and a home of its own. */
export class UserProject {
  static async create() {
    const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "package test ")));
    // The project's programs find these in the cache, and so need no network.
    for (const name of ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const)
      await findProgram(name);
    // `npm test` puts the checkout's programs on PATH.
    const folders = process.env.PATH!.split(path.delimiter).filter((folder) => !folder.includes("node_modules"));
    return new UserProject(root, {
      PATH: [path.dirname(await findProgram("terraform")), ...folders].join(path.delimiter),
      HOME: root,
      XDG_CACHE_HOME: process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"),
      KUBECREDS_CACHE_DIR: process.env.KUBECREDS_CACHE_DIR ?? "",
      DISABLE_VERSION_CHECK: "1",
      OVHKUBE_SETTLE_TIME: "4s",
      // npx must never fetch a program that the project lacks.
      npm_config_offline: "true",
      npm_config_yes: "false",
      npm_config_update_notifier: "false",
      ...(await engineEnvironment()),
    });
  }

  readonly directory: string;

  private constructor(
    readonly root: string,
    readonly env: Record<string, string>,
  ) {
    this.directory = path.join(root, "my project");
    fs.mkdirSync(this.directory);
    this.write("package.json", '{ "name": "my-project", "private": true }');
  }

  read(file: string) {
    return fs.readFileSync(path.join(this.directory, file), "utf8");
  }

  write(file: string, text: string) {
    fs.writeFileSync(path.join(this.directory, file), text);
  }

  /** Starts a command whose words hold no spaces. */
  start(command: string, folder = ".") {
    const [program, ...args] = command.split(" ");
    return start(program, args, path.join(this.directory, folder), this.env);
  }

  run(command: string, folder?: string) {
    return outputOf(command, this.start(command, folder));
  }

  /** Only npm gets the caller's environment, which says how to reach the registry. */
  npm(...args: string[]) {
    const flags = ["--prefer-offline", "--no-audit", "--no-fund", "--include=dev"];
    const env = { ...process.env, PATH: this.env.PATH };
    return outputOf(`npm ${args.join(" ")}`, start("npm", [...args, ...flags], this.directory, env));
  }

  /** Links the checkout's copies of development tools into the folder above, where Node and npx also look. */
  borrow(...entries: string[]) {
    for (const entry of entries) {
      const link = path.join(this.root, "node_modules", entry);
      fs.mkdirSync(path.dirname(link), { recursive: true });
      fs.symlinkSync(path.join(repository, "node_modules", entry), link);
    }
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

async function outputOf(command: string, { finished }: ReturnType<typeof start>) {
  const { code, output } = await finished;
  if (code !== 0) throw new Error(`${command} exited with ${code}:\n${output}`);
  return output;
}
