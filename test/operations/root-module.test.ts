import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import type { Stack } from "../../lib/operations/project/stacks";
import { State } from "../../lib/operations/project/state";
import { configurationFiles, readConfiguration } from "../../lib/operations/sources/configuration";
import { parseHcl } from "../../lib/operations/sources/hcl";
import { inventoryOf } from "../../lib/operations/sources/inventory";
import { applyAfterLockout } from "../../lib/operations/sources/root-rotation";

function configurationOf(files: Record<string, string>, isOpenTofu = false) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "root-module-"));
  try {
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
    return readConfiguration(configurationFiles(folder, isOpenTofu));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

test.each([
  ['"a # b" # comment', '"a # b"'],
  [
    '"${lookup(var.a, "}")} $${ \\" %{ if true }x%{ endif }"',
    '"${lookup(var.a, "}")} $${ \\" %{ if true }x%{ endif }"',
  ],
  ["f(\n1, // one\n2 /* ) */\n)", "f( 1, 2 )"],
  ["{\na = 1,\n\nb = [\n2\n]\nc = 3\n}", "{ a = 1, b = [ 2 ],c = 3,}"],
  ["{\nfor k, v in x :\nk => v\n}", "{ for k, v in x : k => v }"],
  ['<<-EOT\n  a "}\n    ${var.b}\n  EOT', '"a \\"}\\n ${var.b}\\n"'],
  ["1 < 2 ? 4 / 2 : 0", "1 < 2 ? 4 / 2 : 0"],
])("the expression %j is put on one line", (written, read) => {
  const { arguments: found } = parseHcl(`a = ${written}\nb = 1`, "main.tf");
  expect({ ...found, a: found.a.replace(/ +/g, " ") }).toEqual({ a: read, b: "1" });
});

test.each(['a "b" {\n', 'a = 1\nb = "secret', "a = 1\n}", "a = 1\nb = (1"])("%j is refused by its line", (text) =>
  expect(() => parseHcl(text, "main.tf")).toThrow(
    /^Line 2 of main\.tf is not HCL in UTF-8\. "terraform validate" says why\.$/,
  ),
);

const PROVIDER =
  'provider "ovh" {\n  endpoint = "ovh-eu"\n  consumer_key = var.key\n}\nvariable key { ephemeral = true }\n';

test.each([
  ["as it is", PROVIDER],
  ["with CRLF and a byte-order mark", `\uFEFF${PROVIDER.replaceAll("\n", "\r\n")}`],
  ["with comments", `/* provider "ovh" {\n} */\n${PROVIDER.replaceAll("\n", " # }\n\n")}`],
])("a file is read %s", (_, text) =>
  expect(configurationOf({ "main.tf": text })).toEqual({
    provider: { ovh: [{ endpoint: "ovh-eu", consumer_key: "${var.key}" }] },
    variable: { key: { ephemeral: true } },
  }),
);

test("JSON, override files and OpenTofu's files count as they do for the engine", () => {
  const files = {
    "a_override.tf.json": '{"provider": {"ovh": [{"endpoint": "ovh-ca"}]}}',
    "main.tf": `${PROVIDER}provider "ovh" { alias = "us" }`,
    "main.tofu": 'provider "ovh" { access_token = "t" }',
  };
  expect(configurationOf(files).provider?.ovh).toEqual([
    { endpoint: "ovh-ca", consumer_key: "${var.key}" },
    { alias: "us" },
  ]);
  expect(configurationOf(files, true).provider?.ovh).toEqual([{ endpoint: "ovh-ca", access_token: "t" }]);
});

test("the inventory has each cluster once, and a reset that only its witness remembers", () => {
  const resource = (module: string | undefined, mode: string, type: string, attributes: object) =>
    ({ module, mode, type, name: "this", provider: "provider[]", instances: [{ attributes }] }) as object;
  const key = 'module.b["x y"].ovhkube_kubeconfig_reset.this';
  const resources = [
    resource(undefined, "data", "ovh_cloud_project_kube", { id: "1", name: "prod" }),
    resource("module.a", "managed", "ovh_cloud_project_kube", { id: "1", name: "prod" }),
    resource('module.b["x y"]', "managed", "ovhkube_reset_witness", { kube_id: "2", kind: "rotation", guard_key: key }),
    resource('module.b["x y"]', "managed", "terraform_data", {}),
  ];
  const witness = 'module.b["x y"].ovhkube_reset_witness.this';
  expect(inventoryOf(new State(JSON.stringify({ resources })))).toMatchObject({
    clusters: [
      { path: "module.a.ovh_cloud_project_kube.this", kubeId: "1", name: "prod" },
      { path: witness, kubeId: "2" },
    ],
    resets: [{ address: key, guardKey: key, cluster: witness, resources: [key, witness] }],
  });
});

describe("the apply after a lockout", () => {
  const clusters = ["a", "b"].map((kubeId) => ({ path: `ovhkube_cluster.${kubeId}`, kubeId }));
  const stack = {
    name: "infra",
    rootModule: { command: "tofu", variableFlags: [] },
    inventory: { clusters },
  } as unknown as Stack;
  const lockout = { kubeIds: ["a", "b"], callsOvh: false, hasTokens: true, tokenRequests: ['t.r["x"]'] };

  test.each([{}, { kubeIds: ["a"], hasTokens: false }])("is the command's own with %j", (change) =>
    expect(applyAfterLockout(stack, { ...lockout, ...change })).toEqual([]),
  );

  test.each([
    [{ kubeIds: ["a"] }, "may write a new token to ovhkube_cluster.b"],
    [{ callsOvh: true }, "has no reset resource"],
  ])("is left to the user with %j", (change, reason) =>
    expect(applyAfterLockout(stack, { ...lockout, ...change })).toEqual([
      { stack: "infra", reason: expect.stringContaining(reason), command: `tofu apply '-replace=t.r["x"]'` },
    ]),
  );
});
