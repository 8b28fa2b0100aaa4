import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { shellWord } from "../../rules/shell";
import { type Project, type ProjectOptions, withProject, withStacks } from "../project";
import type { Block, Stack } from "../project/stacks";
import { type Instance, State } from "../project/state";
import { findEngine } from "../project/terraform";
import { namedVariables, type VariableFlag } from "../project/terraform-arguments";
import { childModuleFiles, configurationFiles, readConfiguration } from "./configuration";
import { inventoryOf } from "./inventory";
import type { SourceOptions } from "./options";

/** Runs `work` on a project whose one stack is the root module in `folder`, with an inventory from its state. */
export async function withRootModule<T>(
  folder: string,
  options: ProjectOptions & { readonly all?: boolean },
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const base = resolve(options.directory ?? ".");
  const directory = resolve(base, folder);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`--terraform ${JSON.stringify(folder)} is not a folder.`);
  }
  const engine = process.env.TERRAFORM_BINARY_NAME || engineThatInitialized(directory);
  const isOpenTofu = basename(engine).includes("tofu");
  const files = configurationFiles(directory, isOpenTofu);
  if (files.length === 0) throw new Error(`${directory} has no .tf file. Name the folder in which you run ${engine}.`);

  const command = `${shellWord(basename(engine))}${directory === base ? "" : ` -chdir=${shellWord(folder)}`}`;
  const variables = namedVariables(base, options);
  const providers = new Map<string, Block>();
  const stack = {
    name: basename(directory),
    directory,
    files,
    dependencies: [],
    configuration: readConfiguration(files),
    inventory: inventoryOf(new State("")),
    rootModule: { folder, command, variableFlags: variables.map(withoutValue), providers },
  };
  const settings = { program: findEngine(engine), variables };
  return withStacks([stack], settings, options, async (project) => {
    project.progress({ type: "step", message: `Reading the state of ${directory}` });
    const state = await project.terraform(stack).state();
    stack.inventory = inventoryOf(state);
    if (stack.inventory.clusters.length === 0) {
      throw new Error(
        `The state of ${directory} has no OVH cluster. Check the workspace and the backend, or give --cluster instead.`,
      );
    }
    if (options.all) refuseClustersOfOthers(stack, state);
    files.push(...childModuleFiles(directory, isOpenTofu));
    for (const instance of state.instances) providers.set(instance.address, providerOf(instance, stack));
    // A reset that is lost from state has the provider of its witness.
    for (const { address, resources } of stack.inventory.resets) {
      providers.set(address, resources.map((each) => providers.get(each)).find(Boolean) ?? {});
    }
    return work(project);
  });
}

/** The value of a `--var` may be a secret, so messages and reports leave it out. */
function withoutValue({ flag, value }: VariableFlag): string {
  return flag === "var" ? `-var ${value.split("=")[0]}=<value>` : shellWord(`-var-file=${value}`);
}

/** A cluster that the root module only looks up or deploys to may be another team's, so it must be named. */
function refuseClustersOfOthers({ inventory: { clusters, resets } }: Stack, state: State): void {
  const others = clusters.filter(({ path, address }) => {
    const isManaged = address !== undefined && state.find(address)?.mode === "managed";
    return !isManaged && !resets.some(({ cluster }) => cluster === path);
  });
  if (others.length === 0) return;
  const lines = others.map(({ path, name, kubeId }) => `\n  ${path}  ${name ?? kubeId}`);
  throw new Error(
    "--all would include clusters that the root module neither manages nor has a reset for. Name each cluster that " +
      `you mean instead. Those are:${lines.join("")}`,
  );
}

/** The other engine would install the providers anew, and rewrite the lock file. */
function engineThatInitialized(directory: string): string {
  const lock = join(directory, ".terraform.lock.hcl");
  const isOpenTofu = existsSync(lock) && /"tofu init"|registry\.opentofu\.org/.test(readFileSync(lock, "utf8"));
  return isOpenTofu ? "tofu" : "terraform";
}

function providerOf({ type, providerAlias }: Instance, { configuration }: Stack): Block {
  return configuration.provider?.[type.split("_")[0]]?.find(({ alias }) => alias === providerAlias) ?? {};
}

/** Runs `work` on the root module that the options name, or else on the cdktf project. */
export function withDeclarations<T>(
  options: SourceOptions & ProjectOptions,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const { rootModule } = options;
  return rootModule === undefined ? withProject(options, work) : withRootModule(rootModule, options, work);
}
