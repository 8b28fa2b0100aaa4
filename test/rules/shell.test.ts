import { execFileSync } from "node:child_process";
import { createEnhanceLogMessage } from "@cdktf/cli-core/src/lib/execution-logs";
import { shellAddress } from "../../lib/rules/shell";

// It is only there for a logger, and loading it would look for Terraform and report telemetry.
jest.mock("@cdktf/commons", () => ({}));

const resource = { ovhkube_reset: { wipe: { "//": { metadata: { path: "prod/wipe/Default" } } } } };
const printedByCdktf = createEnhanceLogMessage({ name: "prod", content: JSON.stringify({ resource }) } as any);

test("cdktf breaks a command that holds a bare address", () => {
  expect(printedByCdktf("taint ovhkube_reset.wipe")).toBe("taint ovhkube_reset.wipe (wipe/Default)");
});

test.each(["ovhkube_reset.wipe", 'module.a.ovhkube_reset.other["it\'s"]'])(
  "%s reaches the command whole when it is pasted from cdktf's output",
  (address) => {
    const line = printedByCdktf(`printf %s ${shellAddress(address)}`);
    expect(execFileSync("sh", ["-c", line], { encoding: "utf8" })).toBe(address);
  },
);
