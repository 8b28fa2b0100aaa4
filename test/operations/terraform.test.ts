import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { Interruption } from "../../lib/operations/project/interruption";
import { Terraform } from "../../lib/operations/project/terraform";
import { coded } from "../../lib/rules/reasons";

test.each([
  ["a folder in use is not initialized again", "true", ["plan", "show"], "planned"],
  ["a plan that fails is tried again after init", "grep -q init calls", ["plan", "init", "plan", "show"], "planned"],
  ["one that the provider refused is not", `echo '${coded("Down", "api-server-down")}'; false`, ["plan"], "Down"],
])("%s", async (_, plan, calls, result) => {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds engine "));
  const program = path.join(directory, "engine");
  const script = `#!/bin/sh\necho $1 >> calls\ncase $1 in plan) ${plan};; show) echo {};; esac\n`;
  fs.writeFileSync(program, script, { mode: 0o755 });
  const terraform = new Terraform(program, { name: "main", directory } as any, [], directory, new Interruption());

  expect(await terraform.plan().then(() => "planned", String)).toContain(result);
  expect(fs.readFileSync(path.join(directory, "calls"), "utf8").trim().split("\n")).toEqual(calls);
  fs.rmSync(directory, { recursive: true });
});
