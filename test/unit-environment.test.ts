import { spawnSync } from "node:child_process";
import { findProgram, startEmulator, terraformEnvironment } from "../lib/emulator";

test.each([
  ["Terraform", () => findProgram("terraform")],
  ["kubectl", () => findProgram("kubectl")],
  ["the providers", () => terraformEnvironment()],
  ["a control plane", () => startEmulator()],
])("a unit test that asks for %s is told where it belongs", async (_what, ask) => {
  await expect(ask()).rejects.toThrow("Move the test to test/e2e");
});

test.each(["terraform", "tofu", "kubectl"])("a unit test's child processes cannot run %s", (name) => {
  const { stderr } = spawnSync("sh", ["-c", `${name} --help`], { encoding: "utf8" });
  expect(stderr).toMatch(/not found|Move the test to test\/e2e/);
});
