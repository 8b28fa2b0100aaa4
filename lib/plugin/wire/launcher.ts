// The file of the npm package's provider that Terraform starts. The provider itself is bundled apart.
import { existsSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { join } from "node:path";
import { launch, type Provider } from "./launch";

/**
 * Node 22 and later can keep the bytecode for the next launch. It goes in Terraform's data directory, which is the
 * project's own: another user could write to Node's default in /tmp, and Terraform verifies the provider's folder.
 */
function enableCompileCache(): void {
  const dataDirectory = process.env.TF_DATA_DIR || ".terraform";
  const node: object & { enableCompileCache?(directory: string): unknown } = Module;
  if (existsSync(dataDirectory)) node.enableCompileCache?.(join(dataDirectory, "ovhkube-compile-cache"));
}

launch(() => {
  enableCompileCache();
  return createRequire(__filename)("./provider.cjs") as Provider;
});
