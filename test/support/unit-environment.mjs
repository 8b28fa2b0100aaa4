// Unit tests run here. They, and whatever they start, find no Terraform and no Kubernetes, and cannot fetch them.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { TestEnvironment } from "jest-environment-node";

const HIDDEN = /^(terraform|tofu|etcd|kubectl|kube-.*|micromamba|mamba|conda)$/;
// cdktf asks for Terraform's version when it validates a stack. This one is too old for `findProgram` to accept.
const STAND_IN = `#!/bin/sh
[ "$1" = version ] && echo "Terraform v1.9.0" && exit
echo "A unit test may not use this program. Move the test to test/e2e, or to a file named *.e2e.test.ts." >&2
exit 1
`;

/** `folder`, or if it holds a hidden program, the folder `copy` with links to its other programs. */
function withoutHidden(folder, copy) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  if (!names.some((name) => HIDDEN.test(name))) return folder;
  fs.mkdirSync(copy);
  for (const name of names) if (!HIDDEN.test(name)) fs.symlinkSync(resolve(folder, name), join(copy, name));
  return copy;
}

export default class UnitEnvironment extends TestEnvironment {
  #root = fs.mkdtempSync(join(tmpdir(), "kubecreds-unit-"));
  #original = process.env;

  async setup() {
    await super.setup();
    for (const name of ["terraform", "micromamba"]) fs.writeFileSync(join(this.#root, name), STAND_IN, { mode: 0o755 });
    const folders = process.env.PATH.split(delimiter).map((folder, n) =>
      withoutHidden(folder, join(this.#root, `${n}`)),
    );
    const variables = {
      PATH: [this.#root, ...folders].join(delimiter),
      KUBECREDS_CACHE_DIR: join(this.#root, "cache"),
    };
    // A test reads a copy of the environment, but a child process inherits the worker's own.
    Object.assign(this.global.process.env, variables);
    process.env = { ...process.env, ...variables };
  }

  async teardown() {
    process.env = this.#original;
    fs.rmSync(this.#root, { recursive: true });
    await super.teardown();
  }
}
