import javascript from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "bundle", "artifacts", "**/cdktf.out", "test/released/*/"] },
  javascript.configs.recommended,
  typescript.configs.strict,
  {
    rules: {
      "no-undef": "off",
      // jsii exports no free functions.
      "@typescript-eslint/no-extraneous-class": ["error", { allowStaticOnly: true }],
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["lib/**"],
    rules: {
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
  { files: ["*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: ["test/**"],
    rules: { "@typescript-eslint/no-explicit-any": "off", "@typescript-eslint/no-non-null-assertion": "off" },
  },
);
