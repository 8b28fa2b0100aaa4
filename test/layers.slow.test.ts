import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

// Each case is one file of a small lib/, which is linted with the project's own configuration.
const cases: [file: string, text: string, brokenRule?: string][] = [
  ["plugin/a.ts", 'import "../provider/session";', "imports-of-plugin"],
  ["emulator/api/a.ts", 'export type { A } from "../../ovh/client";', "imports-of-emulator"],
  ["kube/a.ts", 'require("../ovh/client");', "imports-of-kube"],
  ["kube/b.ts", 'import "../core/errors";', "imports-of-kube"],
  ["kube/c.ts", 'import "../core/user-file";'],
  ["connection/a.ts", 'void import("../cluster/index.js");', "imports-of-connection"],
  ["access/a.ts", 'import "..";', "imports-of-access"],
  ["access/b.ts", 'import "cdktf-kubecreds";', "outside-lib"],
  ["access/c.ts", 'import "../../test/cloud";', "outside-lib"],
  ["audit/a.ts", 'import "constructs";', "imports-of-audit"],
  ["audit/b.ts", 'import type { App } from "cdktf";', "imports-of-audit"],
  ["cluster/a.ts", 'import "cdktf/lib/util";', "imports-of-cluster"],
  ["cluster/b.ts", 'import "cdktf"; import "@cdktf/provider-helm/lib/release"; import "yaml"; import "node:fs";'],
  ["billing/a.ts", 'import "../ovh/client";', "unknown-folder"],
  ["workspace/a.ts", 'import "../access/private/names";', "private"],
  ["cli/a.ts", 'import "./project/private/graph";', "private"],
  ["access/remote/a.ts", 'import "../private/names";'],
  ["cluster/cycle.ts", 'import "./loads-cycle";', "cycle"],
  ["cluster/lazy.ts", 'const a = require("./loads-lazy") as typeof import("./loads-lazy");', "cycle"],
  ["cluster/types.ts", 'import type { A } from "./loads-types"; let b: typeof import("./loads-types");'],
  ["core/a.ts", 'import "cdktf/lib/util";'],
  ["provider/a.ts", 'import "../kube/c";'],
];
const imported = ["provider/session", "ovh/client", "core/errors", "core/user-file", "cluster/index", "index"];
const others = [
  ...[...imported, "access/private/names", "cli/project/private/graph", "../test/cloud"].map((name) => [
    `${name}.ts`,
    "",
  ]),
  ...["cycle", "lazy", "types"].map((name) => [`cluster/loads-${name}.ts`, `import "./${name}";`]),
];

const root = path.join(__dirname, "..");
const configuration = fs.readFileSync(path.join(root, ".dependency-cruiser.cjs"), "utf8");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-layers-"));
let violations: { from: string; rule: { name: string } }[];

function lint(text: string) {
  fs.writeFileSync(path.join(folder, ".dependency-cruiser.cjs"), text);
  const program = path.join(root, "node_modules/.bin/depcruise");
  return spawnSync(program, ["lib", "--output-type=json"], { cwd: folder, encoding: "utf8" });
}

beforeAll(() => {
  fs.symlinkSync(path.join(root, "node_modules"), path.join(folder, "node_modules"));
  for (const [file, text] of [...cases, ...others]) {
    fs.mkdirSync(path.dirname(path.join(folder, "lib", file)), { recursive: true });
    fs.writeFileSync(path.join(folder, "lib", file), text);
  }
  violations = JSON.parse(lint(configuration).stdout).summary.violations;
});

afterAll(() => fs.rmSync(folder, { recursive: true }));

test.each(cases.map(([file, text, rule]) => [file, text, rule ?? "accepted"]))("%s with %s: %s", (file, _, outcome) => {
  const broken = new Set(violations.filter(({ from }) => from === `lib/${file}`).map(({ rule }) => rule.name));
  expect([...broken]).toEqual(outcome === "accepted" ? [] : [outcome]);
});

test("a table that points both ways is refused", () => {
  const { stderr } = lint(configuration.replace("rules: [],", 'rules: ["kube/names.ts"],'));
  expect(stderr).toMatch(/rules may not import kube\/names.ts, which is not above it/);
});
