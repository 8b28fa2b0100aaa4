import { fileURLToPath } from "node:url";
import javascript from "@eslint/js";
import typescript from "typescript-eslint";
import { layersRule } from "./scripts/lint/layers.mjs";

const construct = ["cdktf", "bindings", "core", "kube", "rules"];
const constructFolders = ["access", "cluster", "connection", "nutanix", "openshift", "workspace"];

// What each folder of lib/ may import. "cdktf" includes constructs and the prebuilt providers, and "cdktf/lib" is
// cdktf's internals. docs/architecture.md gives the reasons.
const allowedImports = {
  rules: [],
  http: ["rules"],
  core: ["cdktf", "cdktf/lib", "rules"],
  kube: ["core/user-file.ts", "http", "rules"],
  bindings: ["cdktf", "core", "rules"],
  connection: construct,
  cluster: [...construct, "connection"],
  access: [...construct, "connection"],
  workspace: [...construct, "connection", "access"],
  nutanix: [...construct, "connection"],
  openshift: [...construct, "connection", "nutanix"],
  "index.ts": [...constructFolders, "bindings", "core/addresses.ts"],
  audit: ["core/user-file.ts", "kube", "rules"],
  ovh: ["http", "kube", "rules"],
  plugin: [],
  provider: ["plugin", "ovh", "http", "kube", "rules"],
  emulator: [],
  operations: ["audit", "core/inventory-format.ts", "core/user-file.ts", "http", "kube", "ovh", "rules"],
  cli: [...constructFolders, "audit", "bindings", "core", "emulator", "http", "kube", "operations", "ovh", "rules"],
};
const layers = layersRule(fileURLToPath(new URL("lib", import.meta.url)), allowedImports);

export default typescript.config(
  { ignores: ["dist", "bundle", "artifacts", "**/cdktf.out", "test/released/*/"] },
  javascript.configs.recommended,
  typescript.configs.strict,
  {
    rules: {
      "no-undef": "off",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["lib/**"],
    plugins: { local: { rules: { layers } } },
    rules: {
      "local/layers": "error",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  {
    files: ["lib/**"],
    ignores: ["lib/core/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...[
          "MemberExpression[property.name=/^(synthesizer|rawOverrides|toTerraform)$/]:not([object.type='Super'])",
          "Literal[raw=/TfToken/]",
          "TemplateElement[value.raw=/TfToken/]",
          "ImportSpecifier[imported.name=/^(Aspects|DefaultTokenResolver)$/]",
        ].map((selector) => ({ selector, message: "This leans on cdktf's internals, so it belongs in lib/core." })),
      ],
    },
  },
  {
    files: ["test/**"],
    rules: { "@typescript-eslint/no-explicit-any": "off", "@typescript-eslint/no-non-null-assertion": "off" },
  },
);
