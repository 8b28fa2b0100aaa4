import * as path from "node:path";
import fc from "fast-check";
import { WorkspacePart } from "../../lib/workspace/definition/part";
import { workspaceSettings } from "../../lib/workspace/definition/settings";
import { Template } from "../../lib/workspace/definition/template";
import { workspaceObjects } from "../../lib/workspace/definition/workspace-objects";
import { referencePath, testWithReference } from "../support/reference";
import { AWKWARD, hookEnvText, scratch } from "./support";

const { write } = scratch();
const HEAD = "apiVersion: v1\nkind: Pod\nmetadata: { name: p }\n";
const spec = (yaml: string, variables: Record<string, string> = {}) =>
  new Template(write(`${HEAD}spec: ${yaml}`)).render((name) => variables[name])[0].spec;
const objects = (yaml: string) => {
  const hookEnv = write(`${hookEnvText()}COPY=$CLIENT_SECRET`);
  return workspaceObjects(workspaceSettings("jo", { hookEnv, parts: [WorkspacePart.templates(write(yaml))] }));
};

test("a value stays one value, in every style of YAML", () => {
  const template = new Template(
    write(`${HEAD}spec:\n  flow: [x\${V}, '$V', "$V"]\n  block: |\n    $V\n  k$V: 1\ndata: { bare: $V }`),
  );
  const check = (value: string) =>
    expect(template.render(() => value)).toEqual([
      expect.objectContaining({
        spec: { flow: [`x${value}`, value, value], block: `${value}\n`, [`k${value}`]: 1 },
        data: { bare: value },
      }),
    ]);
  fc.assert(fc.property(fc.string({ unit: "binary-ascii" }), check), {
    seed: 7,
    examples: [[AWKWARD], ["$&"], ["12"]],
  });
});

test("finds variables where envsubst does", () => {
  expect(spec("[$U-x, $U_x, '${U:-d}', $1, $$U, \\$U] # $UNSET", { U: "u", U_x: "ux" })).toEqual([
    "u-x",
    "ux",
    "${U:-d}",
    "$1",
    "$u",
    "\\u",
  ]);
});

test("only a bare variable gives a number or a boolean, and never a user's name", () => {
  const variables = { ID: "1000", ON: "true", NAMESPACE: "1234", ZERO: "007" };
  expect(spec('[$ID, "$ID", $ON, $NAMESPACE, $ZERO]', variables)).toEqual([1000, "1000", true, "1234", "007"]);
});

test("reads scalars as kubectl does", () => {
  expect(spec("[0644, yes, 2024-01-02, 12:30]")).toEqual([0o644, true, "2024-01-02", "12:30"]);
});

test("a template adds to the built-in object of its name, and its other objects land in the workspace", () => {
  const all = objects(`{ apiVersion: v1, kind: Namespace, metadata: { name: $NAMESPACE, labels: { a: b } } }
---
{ apiVersion: v1, kind: List, items: [{ apiVersion: v1, kind: ConfigMap, metadata: { name: c } }] }`);
  expect(all.filter(({ kind }) => kind === "Namespace").map(({ metadata }) => metadata.labels)).toEqual([
    { "app.kubernetes.io/name": "open-ondemand", a: "b" },
  ]);
  expect(all.at(-1)!.metadata).toEqual({ name: "c", namespace: "user-jo" });
});

test("a folder gives its YAML files in order of name", () => {
  const named = (name: string) => `{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name} } }`;
  write(named("second"), "folder/b.yml");
  write("not: [yaml", "folder/README.md");
  const parts = [WorkspacePart.templates(path.dirname(write(named("first"), "folder/a.yaml")))];
  const all = workspaceObjects(workspaceSettings("jo", { allowCidr: "10.0.0.0/8", parts }));
  expect(all.slice(-2).map(({ metadata }) => metadata.name)).toEqual(["first", "second"]);
});

test.each([
  [`${HEAD}spec: $TYPO`, /file-\d+ uses the variable TYPO, which is not set/],
  [`${HEAD}spec: $PATH`, /uses the variable PATH, which is not set/],
  [`${HEAD}spec: $CLIENT_SECRET`, /uses CLIENT_SECRET, but the OIDC client secret never goes to the cluster/],
  [`${HEAD}spec: $COPY`, /uses COPY, but the OIDC client secret/],
  [`${HEAD}---\nkind: Pod`, /object 2 needs an apiVersion, a kind and a metadata.name/],
  [`${HEAD}spec: [`, /line 4: not valid YAML/],
  ["\n", /file-\d+ is empty/],
  ["kind: PodSecurityPolicy", /PodSecurityPolicy was removed in Kubernetes 1.25/],
])("refuses %j", (yaml, message) => {
  expect(() => objects(yaml)).toThrow(message);
});

testWithReference("names Open OnDemand's PodSecurityPolicy template as the one to leave out", () => {
  expect(() => WorkspacePart.templates(referencePath("formats/data/ondemand/yaml"))).toThrow(
    /pod-security-policy.yaml: PodSecurityPolicy was removed/,
  );
});
