import * as fs from "node:fs";
import * as path from "node:path";
import { quote } from "shlex";
import { terraformEnvironment } from "../../lib/emulator";
import { cached } from "../../lib/emulator/tools/conda";

/** Collecting garbage less often saves Terraform and its providers a fifth of their CPU time. */
const GO_SETTINGS = { GOGC: "1000", GOMEMLIMIT: "600MiB" };

/**
 * `terraformEnvironment`, tuned to use less CPU. Benchmarks must not use it.
 *
 * Terraform hashes every provider's files in each command, and twice in `init`. For the Kubernetes and Helm providers
 * that is a third of a plan. In this mirror each provider is a two-line script, which starts the real program.
 */
export async function engineEnvironment(...providers: Parameters<typeof terraformEnvironment>) {
  const env = await terraformEnvironment(...providers);
  const original = path.dirname(env.TF_CLI_CONFIG_FILE);
  const mirror = await cached(`scripts-for-${path.basename(original)}`, async (draft, folder) => {
    for (const entry of fs.readdirSync(path.join(original, "providers"), { recursive: true, withFileTypes: true })) {
      if (!entry.name.startsWith("terraform-provider-")) continue;
      const program = path.join(entry.parentPath, entry.name);
      const script = path.join(draft, path.relative(original, program));
      fs.mkdirSync(path.dirname(script), { recursive: true });
      fs.writeFileSync(script, `#!/bin/sh\nexec ${quote(program)} "$@"\n`, { mode: 0o755 });
    }
    fs.mkdirSync(path.join(draft, "providers"), { recursive: true });
    const configuration = fs.readFileSync(env.TF_CLI_CONFIG_FILE, "utf8").replace(original, folder);
    fs.writeFileSync(path.join(draft, "terraform.tfrc"), configuration);
  });
  return { ...env, ...GO_SETTINGS, TF_CLI_CONFIG_FILE: path.join(mirror, "terraform.tfrc") };
}
