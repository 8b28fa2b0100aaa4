// Builds the wheel from the compiled package, into the folder that the argument names.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import which from "which";
import { jsii, name, version } from "../../package.json";

const root = join(__dirname, "../..");

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd: root, stdio: "inherit" });
}

/** jsii's own launcher gives a command no standard input, and shows its output only when it has ended. */
function addCommand(project: string): void {
  const folder = join("src", jsii.targets.python.module, "_jsii");
  run("tar", "-xzf", join(project, folder, `${name}@${version}.jsii.tgz`), "-C", join(project, folder));
  fs.copyFileSync(join(__dirname, "kubecreds.py"), join(project, folder, "bin/kubecreds"));
  fs.appendFileSync(join(project, "MANIFEST.in"), `\ngraft ${folder}/package\nglobal-exclude *.d.ts .jsii\n`);
  fs.writeFileSync(join(project, "setup.cfg"), "[options]\ninclude_package_data = True\n");
}

const python = which.sync("python3", { nothrow: true });
if (!python) {
  console.error("Building the wheel needs Python 3.9 or later, with pip. Install it, and put `python3` on PATH.");
  process.exit(1);
}

const scratch = fs.mkdtempSync(join(tmpdir(), "kubecreds-python-"));
try {
  const pacmak = [require.resolve("jsii-pacmak/bin/jsii-pacmak"), "--targets=python", "--code-only"];
  run(process.execPath, ...pacmak, `--outdir=${scratch}`, "--pack-command=npm pack --ignore-scripts", "--no-npmignore");
  const project = join(scratch, "python");
  addCommand(project);
  run(python, "-m", "pip", "wheel", "--quiet", "--no-deps", `--wheel-dir=${resolve(process.argv[2])}`, project);
  console.log(`Built the wheel in ${process.argv[2]}.`);
} finally {
  fs.rmSync(scratch, { recursive: true });
}
