import type { Kind } from "./kinds";
import type { Block, Stack } from "./project";

/** One reset resource of the project. */
export interface Reset {
  readonly kind: Kind;
  readonly stack: Stack;
  readonly address: string;
  readonly block: Block;
}

interface Candidate extends Reset {
  readonly path: string;
  /** What its cluster goes by, the most familiar first. */
  readonly clusterNames: string[];
}

/** Finds the one reset that `wanted` and `stackName` leave. It never guesses among several. */
export function chooseReset(kind: Kind, stacks: Stack[], wanted?: string, stackName?: string): Reset {
  const all = stacks.flatMap((stack) => candidatesIn(kind, stack, stacks));
  if (all.length === 0) {
    throw new Error(
      `This project has no ${kind.construct}. Add \`new ${kind.construct}(this, "${kind.command}", { cluster })\`, ` +
        "deploy it, and run this again.",
    );
  }
  const matches = all
    .filter(({ stack }) => stackName === undefined || stack.name === stackName)
    .filter((candidate) => wanted === undefined || namesOf(candidate).includes(wanted));
  if (matches.length === 1) return matches[0];
  if (matches.length > 1) {
    throw new Error(
      `There are ${matches.length} ${kind.noun}s to choose from. Name one by its path:${listing(matches)}`,
    );
  }
  const named = wanted === undefined ? "" : ` matches ${JSON.stringify(wanted)}`;
  const inStack = stackName === undefined ? "" : `${named ? "" : " is"} in stack ${JSON.stringify(stackName)}`;
  throw new Error(`No ${kind.noun}${named}${inStack}. The project has:${listing(all)}`);
}

function candidatesIn(kind: Kind, stack: Stack, stacks: Stack[]): Candidate[] {
  return Object.entries(stack.configuration.resource?.[kind.resourceType] ?? {}).map(([name, block]) => ({
    kind,
    stack,
    block,
    address: `${kind.resourceType}.${name}`,
    path: pathOf(block) ?? `${stack.name}/${name}`,
    clusterNames: clusterNames(String(block.kube_id), stack, stacks),
  }));
}

function pathOf(block: Block): string | undefined {
  return block["//"]?.metadata?.path?.replace(/\/Default$/, "");
}

/** A construct path, with and without its stack. */
function spellings(path: string): string[] {
  return [path, path.slice(path.indexOf("/") + 1)];
}

function namesOf({ stack, address, path, clusterNames: cluster }: Candidate): string[] {
  return [stack.name, address, ...spellings(path), ...cluster];
}

/** Follows a `kube_id` to the cluster's declaration, in this stack or through another's output. */
function clusterNames(kubeId: string, stack: Stack, stacks: Stack[]): string[] {
  if (!kubeId.includes("${")) return [kubeId];

  const [, remoteState, outputName] =
    /^\$\{data\.terraform_remote_state\.([\w-]+)\.outputs\.([\w-]+)\}$/.exec(kubeId) ?? [];
  const source = stacks.find(({ name }) => remoteState === `cross-stack-reference-input-${name}`);
  const exported = source?.configuration.output?.[outputName];
  if (source && exported) return clusterNames(String(exported.value), source, stacks);

  const name = /^\$\{ovhkube_cluster\.([\w-]+)\.id\}$/.exec(kubeId)?.[1];
  const cluster = name && stack.configuration.resource?.ovhkube_cluster?.[name];
  if (!cluster) return [];
  const literalName = typeof cluster.name === "string" && !cluster.name.includes("${") ? [cluster.name] : [];
  return [...literalName, ...spellings(pathOf(cluster) ?? name), `ovhkube_cluster.${name}`];
}

function listing(candidates: Candidate[]): string {
  const width = Math.max(...candidates.map(({ path }) => path.length));
  const line = ({ path, address, clusterNames: [cluster] }: Candidate): string =>
    `\n  ${path.padEnd(width)}  ${address}${cluster ? `  (cluster ${cluster})` : ""}`;
  return candidates.map(line).join("");
}
