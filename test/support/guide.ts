import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import type TypeScript from "typescript";
import { start } from "../cli/kubecreds-process";

const repository = path.resolve(__dirname, "../..");

/** The code blocks of a page of the manual, so that a test runs the very text that a reader copies. */
export class Guide {
  private readonly blocks: { heading: string; language: string; code: string; taken?: boolean }[] = [];

  /** `page` is a path in the repository, such as `docs/guides/run-in-ci.md`. */
  constructor(readonly page: string) {
    let heading = "";
    const text = fs.readFileSync(path.join(repository, page), "utf8");
    for (const [, title, indent, language, code] of text.matchAll(/^#+ (.*)|^( *)```(\w*)\n([^]*?)^ *```/gm)) {
      if (title) heading = title;
      else this.blocks.push({ heading, language, code: code.replace(new RegExp(`^${indent}`, "gm"), "") });
    }
  }

  /** A block in this language directly under a heading: the first, or the one at `index`. */
  block(heading: string, language = "sh", index = 0) {
    const block = this.blocks.filter((each) => each.heading === heading && each.language === language)[index];
    if (!block) throw new Error(`${this.page} has no ${language} block ${index} under "${heading}".`);
    block.taken = true;
    return block.code;
  }

  /** The blocks that the test has not asked for. Expect none at the end, so that a new step cannot go untested. */
  skipped() {
    return this.blocks.filter(({ taken }) => !taken).map(({ heading, code }) => `${heading}: ${code}`);
  }
}

/** Runs a `ts` block in this process. `declared` holds a value for each of its `declare const` lines. */
export function runSample(code: string, declared: Record<string, unknown> = {}) {
  // Loading it takes half a second, and most users of this file need only the terminal.
  const ts = jest.requireActual<typeof TypeScript>("typescript");
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  const { outputText } = ts.transpileModule(code, { compilerOptions });
  const load = (name: string) => jest.requireActual(name.replace(/^cdktf-kubecreds/, path.join(repository, "lib")));
  new Function("require", "exports", ...Object.keys(declared), outputText)(load, {}, ...Object.values(declared));
}

/** A reader's shell, in which `cd` and `export` last from one block to the next. */
export class Terminal {
  private readonly own: string;

  /**
   * `env` is the whole environment, and must have a HOME of the test's own. `kubecreds` is the built command and `cdktf`
   * the checkout's, with or without `npx`, which fetches nothing. `programs` adds others, such as `{ kubectl: path }`.
   */
  constructor(
    private readonly folder: string,
    private readonly env: Record<string, string>,
    programs: Record<string, string> = {},
  ) {
    if (!env.HOME || env.HOME === os.homedir()) throw new Error("Give the terminal a HOME of its own.");
    this.own = fs.mkdtempSync(path.join(env.HOME, ".terminal-"));
    const script = (name: string, line: string) =>
      fs.writeFileSync(path.join(this.own, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
    script("npx", 'exec "$@"');
    script("kubecreds", `exec node '${path.join(repository, "dist/cli/main.js")}' "$@"`);
    const links = { node: process.execPath, cdktf: path.join(repository, "node_modules/.bin/cdktf"), ...programs };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(this.own, name));
    fs.writeFileSync(path.join(this.own, "session"), "");
  }

  /** Runs the lines up to the first that fails. */
  attempt(lines: string) {
    const session = `'${path.join(this.own, "session")}'`;
    const remember = `remember() { { export -p; printf 'cd %q\\n' "$PWD"; } > ${session}; }; trap remember EXIT`;
    const PATH = [this.own, this.env.PATH ?? process.env.PATH].join(path.delimiter);
    const script = `. ${session}\n${remember}\nset -eo pipefail\n${lines}`;
    const env = { DISABLE_VERSION_CHECK: "1", CHECKPOINT_DISABLE: "1", ...this.env, PATH };
    const { child, finished } = start("bash", ["--norc", "-c", script], this.folder, env);
    child.stdin.end();
    return finished;
  }

  /** Runs lines that must all succeed, and returns what they printed on both streams. */
  async run(lines: string) {
    const { code, output } = await this.attempt(lines);
    if (code !== 0) throw new Error(`This exited with ${code}:\n${lines}\n${output}`);
    return output;
  }
}
