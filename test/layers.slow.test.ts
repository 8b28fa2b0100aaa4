import { execFileSync } from "node:child_process";
import * as path from "node:path";

// Each case is linted as if it were the text of that file, with the project's own configuration.
const cases: [file: string, text: string, refusal?: string][] = [
  ["lib/plugin/new.ts", 'import "../provider/session";', "plugin may not import provider. It may import: nothing."],
  ["lib/emulator/api/new.ts", 'export type { A } from "../../ovh/client";', "emulator may not import ovh"],
  ["lib/kube/new.ts", 'require("../ovh/client");', "kube may not import ovh"],
  ["lib/kube/new.ts", 'import "../core/errors";', "kube may not import core"],
  ["lib/connection/new.ts", 'void import("../cluster/index.js");', "connection may not import cluster"],
  ["lib/access/new.ts", 'import "..";', "access may not import index.ts"],
  ["lib/access/new.ts", 'import "cdktf-kubecreds";', "Import the file itself"],
  ["lib/access/new.ts", 'import "../../test/support/cloud";', "access may not import .."],
  ["lib/audit/new.ts", 'import "constructs";', "audit may not import cdktf"],
  ["lib/cluster/new.ts", 'import "cdktf/lib/util";', "cluster may not import cdktf/lib"],
  ["lib/billing/new.ts", "export {};", "billing has no allow-list"],
  ["lib/workspace/new.ts", 'import "../access/private/names";', "access/private is for access/ alone"],
  ["lib/cli/new.ts", 'import "./project/private/graph";', "cli/project/private is for cli/project/ alone"],
  ["lib/cluster/cluster.ts", 'import "./index";', "cycle: cluster/cluster.ts → cluster/index.ts → cluster/cluster.ts"],
  ["lib/cluster/cluster.ts", 'import type { Cluster } from "./index";'],
  ["lib/access/remote/new.ts", 'import "../private/names";'],
  ["lib/core/new.ts", 'import "cdktf/lib/util";'],
  ["lib/provider/new.ts", 'import "../kube/names";'],
];

// ESLint loads its configuration as an ES module, which jest cannot do.
const node = (script: string, input = "") =>
  execFileSync(process.execPath, ["--input-type=module", "--eval", script], {
    cwd: path.join(__dirname, ".."),
    input,
    encoding: "utf8",
    stdio: "pipe",
  });

let messages: string[][];

beforeAll(() => {
  const script = `
    import { readFileSync } from "node:fs";
    import { ESLint } from "eslint";
    const eslint = new ESLint({ ruleFilter: ({ ruleId }) => ruleId === "local/layers" });
    const results = [];
    for (const [filePath, text] of JSON.parse(readFileSync(0))) results.push(...(await eslint.lintText(text, { filePath })));
    console.log(JSON.stringify(results.map(({ messages }) => messages.map(({ message }) => message))));`;
  messages = JSON.parse(node(script, JSON.stringify(cases)));
});

test.each(cases.map(([file, text, refusal], index) => [file, text, refusal ?? "accepted", index] as const))(
  "%s with %s: %s",
  (_file, _text, outcome, index) => {
    expect(messages[index]).toEqual(outcome === "accepted" ? [] : [expect.stringContaining(outcome)]);
  },
);

test("an allow-list that points both ways is refused", () => {
  const script = `(await import("./scripts/lint/layers.mjs")).layersRule("lib", { a: ["b"], b: ["c"], c: ["a"] });`;
  expect(() => node(script)).toThrow("The allow-list has a cycle: a → b → c → a.");
});
