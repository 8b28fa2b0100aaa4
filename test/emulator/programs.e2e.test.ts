import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram, terraformEnvironment } from "../../lib/emulator";

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "with spaces-"));
});
afterEach(() => rmSync(folder, { recursive: true }));

test.each(["terraform", "tofu"] as const)("%s installs the providers from the mirror", async (engine) => {
  writeFileSync(join(folder, "main.tf"), 'provider "kubernetes" {}\nprovider "helm" {}\n');
  const env = { ...process.env, ...(await terraformEnvironment()) };
  const output = execFileSync(await findProgram(engine), ["init", "-no-color"], { cwd: folder, env, encoding: "utf8" });
  expect(output).toContain("Installed hashicorp/kubernetes v2.38.0");
  expect(output).toContain("Installed hashicorp/helm v3.1.1");
});
