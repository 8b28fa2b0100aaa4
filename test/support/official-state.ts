import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { Deployment } from "./deployment";

/**
 * Writes state as the official provider lays it out. Terraform starts every provider that a state names, and the
 * official one cannot be installed offline, so ours stands in under its name: a move asks it for nothing.
 */
export function writeOfficialState(deployment: Deployment, instances: Record<string, object>, registry: string) {
  const resources = Object.entries(instances).map(([address, attributes]) => {
    const [type, name] = address.split(".");
    const provider = `provider["${registry}/ovh/ovh"]`;
    return { mode: "managed", type, name, provider, instances: [{ schema_version: 0, attributes }] };
  });
  const state = { version: 4, terraform_version: "1.10.0", serial: 1, lineage: randomUUID(), outputs: {}, resources };
  fs.writeFileSync(path.join(deployment.root, "main.tfstate"), JSON.stringify(state));

  const mirror = path.join(deployment.root, "official");
  const platform = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
  const folder = path.join(mirror, registry, "ovh/ovh/2.19.0", platform);
  const ours = "exec .terraform/providers/npm.invalid/kubecreds/ovhkube/*/*/terraform-provider-ovhkube*";
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "terraform-provider-ovh"), `#!/bin/sh\n${ours}\n`, { mode: 0o755 });

  const withMirror = `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }`;
  const configuration = fs.readFileSync(deployment.env.TF_CLI_CONFIG_FILE, "utf8");
  deployment.env.TF_CLI_CONFIG_FILE = path.join(deployment.root, "official.tfrc");
  fs.writeFileSync(deployment.env.TF_CLI_CONFIG_FILE, configuration.replace("provider_installation {", withMirror));
}
