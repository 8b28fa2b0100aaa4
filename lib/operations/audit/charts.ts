import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { resolve } from "node:path";
import { splitDocuments } from "../../audit/declared";
import { at, listOf } from "../../audit/fields";
import { ProgramError } from "../errors";
import type { Values } from "../project/plan";
import { runProgram, stepLimitMs } from "../project/program";
import type { Terraform } from "../project/terraform";
import { fromFolder, PROVIDER_SETTINGS, providerSettings, redacted } from "./chart-arguments";
import { TEMPLATE_ARGUMENTS, templateArguments } from "./chart-arguments";

const HOOK = /^\s+["']?helm\.sh\/hook["']?\s*:|[{,]\s*["']?helm\.sh\/hook["']?\s*:/m;

export type Rendering = { readonly manifest: string } | { readonly error: string };

export interface RenderingContext {
  readonly terraform: Terraform;
  /** Of the Helm provider that installed the releases. */
  readonly providerAlias?: string;
  /** The API server's `gitVersion`. */
  readonly version: string;
  readonly capabilities: string[];
  readonly signal: AbortSignal;
}

/** What `helm_template` gives. */
type Template = { readonly manifest: string; readonly crds: string[] } | { readonly error: string };

/**
 * Renders each release's chart with the values that state holds, through the stack's own Helm provider.
 * It always renders a first install, since `helm_template` ignores `is_upgrade`.
 * The cluster is not asked: its record of a release says whatever the last admin wrote there.
 */
export async function renderCharts(releases: Values[], context: RenderingContext): Promise<Rendering[]> {
  const { terraform, signal } = context;
  const { directory } = terraform.stack;
  const requests = releases.map((release) => templateArguments(release, directory));
  let settings: Values = {};
  let templates: Template[];
  try {
    settings = providerSettings(await terraform.evaluate(settingsIn(context)), directory);
    templates = await runTemplates(requests, settings, context);
  } catch (error) {
    signal.throwIfAborted();
    const [diagnostic] = diagnosticsOf(error);
    templates = requests.map(() => ({ error: diagnostic?.text ?? (error as Error).message }));
  }

  const renderings: Rendering[] = [];
  for (const [index, release] of releases.entries()) {
    const rendering = await asInstalled(release, templates[index], context);
    renderings.push("error" in rendering ? { error: redacted(rendering.error, releases, settings) } : rendering);
  }
  return renderings;
}

function settingsIn({ terraform, providerAlias }: RenderingContext): Values {
  const block = terraform.stack.configuration.provider?.helm?.find(({ alias }) => alias === providerAlias) ?? {};
  return Object.fromEntries(Object.entries(block).filter(([name]) => PROVIDER_SETTINGS.includes(name)));
}

async function asInstalled(release: Values, template: Template, context: RenderingContext): Promise<Rendering> {
  if ("error" in template) return template;
  const documents = splitDocuments(template.manifest);
  const objects = await postRendered(documents.filter((text) => !HOOK.test(text)).join("---"), release, context);
  if ("error" in objects) return objects;
  const hooks = documents.filter((text) => HOOK.test(text));
  return { manifest: [objects.manifest, ...hooks, ...(release.skip_crds ? [] : template.crds)].join("\n---\n") };
}

/** `helm_template` takes `postrender` and ignores it. As in Helm, hooks and the `crds` folder do not pass through it. */
async function postRendered(manifest: string, release: Values, context: RenderingContext): Promise<Rendering> {
  const { binary_path: path, args } = at(release.postrender);
  if (!path) return { manifest };
  const cwd = context.terraform.stack.directory;
  const program = String(path).includes("/") ? String(fromFolder(cwd, path)) : String(path);
  const invocation = { program, args: listOf<string>(args), cwd, input: `---${manifest}`, limitMs: stepLimitMs() };
  try {
    const { succeeded, timedOut, stdout } = await runProgram(invocation, context);
    context.signal.throwIfAborted();
    // Its output may quote the release's Secrets.
    return succeeded ? { manifest: stdout } : { error: `${path} ${timedOut ? "did not end in time" : "failed"}.` };
  } catch (error) {
    context.signal.throwIfAborted();
    return { error: `${path} could not be started: ${(error as Error).message}` };
  }
}

/** One failure fails the whole run, so the others are run again without the requests that Terraform blames. */
async function runTemplates(requests: Values[], settings: Values, context: RenderingContext): Promise<Template[]> {
  if (requests.length === 0) return [];
  const { terraform } = context;
  const providers = resolve(terraform.stack.directory, process.env.TF_DATA_DIR || ".terraform", "providers");
  if (!existsSync(providers)) await terraform.init();
  try {
    const { templates } = await terraform.applyScratch({
      what: `Rendering the charts of stack ${terraform.stack.name}`,
      files: { "main.tf.json": configuration(settings, context), "input.json": { requests, settings } },
      initFlags: [`-plugin-dir=${providers}`],
      applyFlags: ["-json"],
    });
    return templates as Template[];
  } catch (error) {
    const blamed = new Map(diagnosticsOf(error).map(({ index, text }) => [index, text]));
    const others = requests.filter((_, index) => !blamed.has(index));
    if (others.length === requests.length) throw error;
    const templates = await runTemplates(others, settings, context);
    return requests.map((request, index) => templates[others.indexOf(request)] ?? { error: blamed.get(index) });
  }
}

function configuration(settings: Values, { terraform, version, capabilities }: RenderingContext): object {
  const { required_providers: required } = at(terraform.stack.configuration, "terraform");
  // The cluster chooses these, and Terraform would evaluate a `${}` in them.
  const isPlain = (text: string): boolean => /^[\w./+-]+$/.test(text);
  const taken = (names: string[], from: string): Values =>
    Object.fromEntries(names.map((name) => [name, `\${local.input.${from}.${name}}`]));
  const release = {
    count: "${length(local.input.requests)}",
    ...taken(TEMPLATE_ARGUMENTS, "requests[count.index]"),
    kube_version: isPlain(version) ? version : undefined,
    api_versions: capabilities.filter(isPlain),
  };
  const templates = "${[for each in data.helm_template.release : { manifest = each.manifest, crds = each.crds }]}";
  return {
    terraform: { required_providers: { helm: at(required).helm ?? { source: "hashicorp/helm" } } },
    provider: { helm: { ...taken(Object.keys(settings), "settings"), kubernetes: { config_path: devNull } } },
    // Read from a file, so that Terraform takes no `${}` in a value for its own.
    locals: { input: '${jsondecode(file("input.json"))}' },
    data: { helm_template: { release } },
    output: { templates: { value: templates, sensitive: true } },
  };
}

/** The errors in the output of `apply -json`, each with the request that it is about, if any. */
function diagnosticsOf(error: unknown): { index: number; text: string }[] {
  const lines = error instanceof ProgramError ? error.output.split("\n") : [];
  return lines
    .filter((line) => /^\{.*"type":"diagnostic".*\}$/.test(line))
    .map((line) => at(JSON.parse(line), "diagnostic"))
    .filter(({ severity }) => severity === "error")
    .map(({ address, summary, detail }) => ({
      index: Number(/\[(\d+)\]$/.exec(String(address))?.[1]),
      text: String(detail || summary),
    }));
}
