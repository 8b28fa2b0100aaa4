import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Values } from "../project/plan";
import { findEngine, type Terraform } from "../project/terraform";
import type { Listing } from "./listing";

/** What `helm_release` and `helm_template` share, and what changes the result. */
const ARGUMENTS = [
  ...["name", "namespace", "chart", "repository", "version", "devel", "verify", "keyring", "postrender"],
  ...["repository_username", "repository_password", "pass_credentials", "dependency_update"],
  ...["repository_ca_file", "repository_cert_file", "repository_key_file"],
  ...["values", "set", "set_list", "set_sensitive"],
];
const PATHS = ["chart", "repository", "keyring", "repository_ca_file", "repository_cert_file", "repository_key_file"];
/** These are meant for the project's stacks, and would send this run to their folders or their backend. */
const STACK_VARIABLE = /^TF_(DATA_DIR|WORKSPACE|CLI_ARGS.*|PLUGIN_CACHE_DIR)$/;

export type Rendering = { readonly manifest: string } | { readonly error: string };

/**
 * Renders each release's chart with the values that state holds, through the stack's own Helm provider.
 * The cluster is not asked: its record of a release says whatever the last admin wrote there.
 */
export async function renderCharts(
  terraform: Terraform,
  releases: Values[],
  listing: Listing,
  signal?: AbortSignal,
): Promise<Rendering[]> {
  const { directory } = terraform.stack;
  const providers = resolve(directory, process.env.TF_DATA_DIR || ".terraform", "providers");
  if (!existsSync(providers)) await terraform.init();
  // It holds the releases' values, so it is private, and goes whatever happens.
  const folder = mkdtempSync(join(tmpdir(), "kubecreds-charts-"));
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !STACK_VARIABLE.test(name)));
  const run = (...args: string[]): Promise<unknown> =>
    promisify(execFile)(findEngine(), [...args, "-input=false", "-no-color"], { cwd: folder, env, signal });

  const render = async (some: Values[]): Promise<Rendering[]> => {
    writeFileSync(
      join(folder, "releases.json"),
      JSON.stringify(some.map((release) => argumentsOf(release, directory))),
    );
    try {
      await run("apply", "-auto-approve");
    } catch (error) {
      signal?.throwIfAborted();
      if (some.length === 1) return [{ error: complaintOf(error) }];
      const results: Rendering[] = [];
      for (const release of some) results.push(...(await render([release])));
      return results;
    }
    const { outputs } = JSON.parse(readFileSync(join(folder, "terraform.tfstate"), "utf8"));
    return (outputs.manifests.value as string[]).map((manifest) => ({ manifest }));
  };
  try {
    writeFileSync(join(folder, "main.tf.json"), JSON.stringify(configuration(terraform, listing)));
    await run("init", `-plugin-dir=${providers}`);
    return await render(releases);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function configuration({ stack }: Terraform, { version, apiVersions }: Listing): object {
  const { terraform } = stack.configuration as { terraform?: { required_providers?: Values } };
  const isPlain = (text: string): boolean => /^[\w./+-]+$/.test(text);
  const given = [...ARGUMENTS, "is_upgrade"].map((name) => [name, `\${local.releases[count.index].${name}}`]);
  const release = {
    count: "${length(local.releases)}",
    ...Object.fromEntries(given),
    kube_version: isPlain(version) ? version : undefined,
    api_versions: apiVersions.filter(isPlain),
    include_crds: true,
  };
  return {
    terraform: { required_providers: { helm: terraform?.required_providers?.helm ?? { source: "hashicorp/helm" } } },
    provider: { helm: { kubernetes: { config_path: devNull } } },
    // Read from a file, so that Terraform takes no `${}` in a value for its own.
    locals: { releases: '${jsondecode(file("releases.json"))}' },
    data: { helm_template: { release } },
    output: { manifests: { value: "${data.helm_template.release[*].manifest}", sensitive: true } },
  };
}

function argumentsOf(release: Values, directory: string): Values {
  const local = (path: unknown): unknown =>
    typeof path === "string" && path && existsSync(resolve(directory, path)) ? resolve(directory, path) : path;
  const postrender = release.postrender as Values | null | undefined;
  return {
    ...Object.fromEntries(
      ARGUMENTS.map((name) => [name, (PATHS.includes(name) ? local(release[name]) : release[name]) ?? null]),
    ),
    postrender: postrender ? { ...postrender, binary_path: local(postrender.binary_path) } : null,
    is_upgrade: Number((release.metadata as Values | null)?.revision) > 1,
  };
}

/** Terraform's last paragraph is the provider's own message. */
function complaintOf(error: unknown): string {
  const { stderr, message } = error as Error & { stderr?: string };
  return (stderr?.trim().split("\n\n").at(-1) || message).replace(/\s+/g, " ");
}
