import { link, mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { cached, installPackage } from "./conda";

/** A Terraform provider that `terraformEnvironment` can install. */
export type ProviderName = "kubernetes" | "helm" | "restapi" | "kubectl";

// The first two are the versions that the prebuilt bindings pin.
const defaultVersions: Record<ProviderName, string> = {
  kubernetes: "2.38.0",
  helm: "3.1.1",
  restapi: "3.0.0",
  kubectl: "2.1.3",
};
const registries = ["registry.terraform.io", "registry.opentofu.org"];

async function addToMirror(mirror: string, provider: ProviderName, version: string): Promise<void> {
  const specification = `terraform-provider-${provider}=${version}`;
  const prefix = await installPackage(specification, `the Terraform provider ${provider}`);
  const source = join(prefix, "plugins", "registry.terraform.io");
  for (const entry of await readdir(source, { recursive: true, withFileTypes: true })) {
    if (entry.isDirectory()) continue;
    const file = join(entry.parentPath, entry.name);
    for (const registry of registries) {
      const target = join(mirror, registry, relative(source, file));
      await mkdir(dirname(target), { recursive: true });
      await link(file, target);
    }
  }
}

function cliConfiguration(mirror: string): string {
  return `provider_installation {
  filesystem_mirror {
    path    = ${JSON.stringify(mirror)}
    exclude = ["npm.invalid/*/*"]
  }
  filesystem_mirror {
    path    = "terraform.d/plugins"
    include = ["npm.invalid/*/*"]
  }
}
`;
}

/**
 * Installs providers from conda-forge, and returns the environment variables under which Terraform and OpenTofu use
 * them and reach no registry. `chosenVersions` gives exact versions, such as `{ kubernetes: "3.1.0" }`.
 */
export async function terraformEnvironment(
  providers: readonly ProviderName[] = ["kubernetes", "helm"],
  chosenVersions: Partial<Record<ProviderName, string>> = {},
): Promise<Record<string, string>> {
  const versions = { ...defaultVersions, ...chosenVersions };
  const names = [...new Set(providers)].sort();
  const unknown = names.find((name) => !Object.hasOwn(versions, name));
  if (unknown !== undefined) {
    throw new Error(`Unknown provider "${unknown}". Choose among ${Object.keys(versions).join(", ")}.`);
  }
  const inexact = names.find((name) => !/^\d+\.\d+\.\d+$/.test(versions[name]));
  if (inexact) throw new Error(`"${versions[inexact]}" is no exact version of ${inexact}. Give one such as "3.1.0".`);
  const name = ["mirror", ...names.map((provider) => `${provider}-${versions[provider]}`)].join("-");
  const mirror = await cached(name, async (draft, folder) => {
    await mkdir(join(draft, "providers"), { recursive: true });
    for (const provider of names) await addToMirror(join(draft, "providers"), provider, versions[provider]);
    await writeFile(join(draft, "terraform.tfrc"), cliConfiguration(join(folder, "providers")));
  });
  return { TF_CLI_CONFIG_FILE: join(mirror, "terraform.tfrc"), CHECKPOINT_DISABLE: "1" };
}
