// Builds the wheel from the compiled package, into the folder that the argument names.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import {
  type Assembly,
  isCollectionTypeReference,
  isInterfaceType,
  isNamedTypeReference,
  isUnionTypeReference,
  type TypeReference,
} from "@jsii/spec";
import which from "which";
import { snakeCase } from "../../lib/rules/text";
import { jsii, name, version } from "../../package.json";

const root = join(__dirname, "../..");

function run(program: string, ...args: string[]): void {
  // pacmak runs `npm pack`, which would compile again.
  execFileSync(program, args, {
    cwd: root,
    stdio: "inherit",
    env: { ...process.env, npm_config_ignore_scripts: "true" },
  });
}

/** jsii's own launcher gives a command no standard input, and shows its output only when it has ended. */
function addCommand(project: string): void {
  const { module } = jsii.targets.python;
  const command = `${module}_command`;
  const folder = join(project, "src", command);
  fs.mkdirSync(folder);
  fs.copyFileSync(join(__dirname, "command.py"), join(folder, "__init__.py"));
  run("tar", "-xzf", join(project, "src", module, "_jsii", `${name}@${version}.jsii.tgz`), "-C", folder);
  fs.appendFileSync(join(project, "MANIFEST.in"), `\ngraft src/${command}\nglobal-exclude *.d.ts .jsii\n`);

  const setUp = fs.readFileSync(join(project, "setup.py"), "utf8");
  const call = "setuptools.setup(**kwargs)";
  if (!setUp.includes(call)) throw new Error(`The setup.py from jsii-pacmak no longer ends with ${call}.`);
  const changes = `kwargs["packages"].append("${command}")
kwargs.update(scripts=[], include_package_data=True, entry_points={"console_scripts": ["kubecreds = ${command}:main"]})
`;
  fs.writeFileSync(join(project, "setup.py"), setUp.replace(call, changes + call));
}

/** Applies struct_lists.py to each list of structs that one of this package's structs has. */
function acceptDictsInLists(project: string): void {
  const { types = {} } = JSON.parse(fs.readFileSync(join(root, ".jsii"), "utf8")) as Assembly;
  const structs = Object.values(types)
    .filter(isInterfaceType)
    .filter(({ datatype }) => datatype);
  const isStruct = (type: TypeReference): boolean =>
    isUnionTypeReference(type)
      ? type.union.types.every(isStruct)
      : isNamedTypeReference(type) && structs.some(({ fqn }) => fqn === type.fqn);
  const isListOfStructs = (type: TypeReference): boolean =>
    isCollectionTypeReference(type) && type.collection.kind === "array" && isStruct(type.collection.elementtype);
  const calls = structs.flatMap((struct) =>
    (struct.properties ?? [])
      .filter(({ type }) => isListOfStructs(type))
      .map((property) => `_accept_snake_case_dicts(${struct.name}, "${snakeCase(property.name)}")\n`),
  );
  const helper = fs.readFileSync(join(__dirname, "struct_lists.py"), "utf8");
  fs.appendFileSync(
    join(project, "src", jsii.targets.python.module, "__init__.py"),
    `\n\n${helper}\n\n${calls.join("")}`,
  );
}

const python = which.sync("python3", { nothrow: true });
if (!python) {
  console.error("Building the wheel needs Python 3.9 or later, with pip. Install it, and put `python3` on PATH.");
  process.exit(1);
}

const scratch = fs.mkdtempSync(join(tmpdir(), "kubecreds-python-"));
try {
  const pacmak = [require.resolve("jsii-pacmak/bin/jsii-pacmak"), "--targets=python", "--code-only"];
  run(process.execPath, ...pacmak, `--outdir=${scratch}`, "--no-npmignore");
  const project = join(scratch, "python");
  addCommand(project);
  acceptDictsInLists(project);
  run(python, "-m", "pip", "wheel", "--quiet", "--no-deps", `--wheel-dir=${resolve(process.argv[2])}`, project);
  console.log(`Built the wheel in ${process.argv[2]}.`);
} finally {
  fs.rmSync(scratch, { recursive: true });
}
