import javascript from "@eslint/js";
import typescript from "typescript-eslint";

const constructs = ["cluster", "access", "credentials"];
const frameworks = ["cdktf", "constructs", "@cdktf/*"];

/** Imports point one way: `folder` may not reach the listed folders of lib/, nor the listed packages. */
function layer(folder, folders, packages = []) {
  const message = "Imports point one way: see docs/architecture.md.";
  const patterns = [{ regex: `^(\\.\\./)+(${folders.join("|")})(/|$)`, message }];
  if (packages.length > 0) patterns.push({ group: packages, message });
  return { files: [`lib/${folder}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

const runtime = ["provider", "ovh", "emulator", "cli"];

export default typescript.config(
  { ignores: ["dist", "bundle", "**/cdktf.out"] },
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
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["test/**"],
    rules: { "@typescript-eslint/no-explicit-any": "off", "@typescript-eslint/no-non-null-assertion": "off" },
  },
  layer("rules", [...runtime, ...constructs, "bindings"], frameworks),
  layer("bindings", [...runtime, ...constructs]),
  layer("cluster", [...runtime, "access", "credentials"]),
  layer("access", [...runtime, "credentials"]),
  layer("credentials", [...runtime, "access"]),
  layer("ovh", [...constructs, "bindings", "provider", "emulator", "cli"], frameworks),
  layer("provider", [...constructs, "bindings", "emulator", "cli"], frameworks),
  layer("provider/plugin", [...constructs, ...runtime, "bindings", "rules", "resources"], frameworks),
  layer("emulator", [...constructs, "bindings", "provider", "ovh", "cli", "rules"], frameworks),
);
