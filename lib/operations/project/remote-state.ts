import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { configuresProvider, dependentsOf } from "./references";
import type { Block, Stack } from "./stacks";

/** The arguments by which the backends tell one state from another. */
const LOCATION_ARGUMENTS =
  `address bucket container_name hostname key organization path prefix schema_name secret_suffix
  storage_account_name workspaces`.split(/\s+/);

/** Addresses that get a new value, by stack. */
export type ChangedValues = Map<Stack, string[]>;

/** The references by which `reader` takes these outputs of `upstream`. */
export function readsOf(reader: Stack, upstream: Stack, outputs: string[]): string[] {
  return referencesTo(reader, upstream, outputs).filter((reference) => dependentsOf(reader, [reference]).size > 0);
}

/** Whether a provider of `reader` is configured with an output that changes, as when it signs in with a scoped token. */
export function readsIntoProvider(reader: Stack, changed: ChangedValues): boolean {
  return [...changed].some(([upstream, sources]) =>
    configuresProvider(reader, referencesTo(reader, upstream, outputsFrom(upstream, sources))),
  );
}

/** The names of the stack's outputs that take a value from any of `sources`. */
export function outputsFrom(stack: Stack, sources: string[]): string[] {
  return [...dependentsOf(stack, sources)]
    .filter((address) => address.startsWith("output."))
    .map((address) => address.slice("output.".length));
}

function referencesTo(reader: Stack, upstream: Stack, outputs: string[]): string[] {
  if (reader === upstream || outputs.length === 0) return [];
  return Object.entries(reader.configuration.data?.terraform_remote_state ?? {})
    .filter(([, block]) => mayRead(reader, block, upstream))
    .flatMap(([name]) => [...outputs, "*"].map((output) => `data.terraform_remote_state.${name}.outputs.${output}`));
}

/** Adds the stacks that read an output which may change in turn, and so on. */
export function withReaders(stacks: Stack[], changed: ChangedValues): ChangedValues {
  const all = new Map(changed);
  const queue = [...changed.keys()];
  for (const upstream of queue) {
    const outputs = outputsFrom(upstream, all.get(upstream) ?? []);
    for (const reader of stacks) {
      const known = all.get(reader) ?? [];
      const added = readsOf(reader, upstream, outputs).filter((reference) => !known.includes(reference));
      if (added.length === 0) continue;
      all.set(reader, [...known, ...added]);
      queue.push(reader);
    }
  }
  return all;
}

/** Each comes after those that it depends on. */
export function inDependencyOrder(stacks: Stack[]): Stack[] {
  const [visited, ordered] = [new Set<Stack>(), new Array<Stack>()];
  const visit = (stack: Stack): void => {
    if (visited.has(stack)) return;
    visited.add(stack);
    stacks.filter(({ name }) => stack.dependencies.includes(name)).forEach(visit);
    ordered.push(stack);
  };
  stacks.forEach(visit);
  return ordered;
}

/** It is taken to read that stack's state unless the two locations plainly differ. */
function mayRead(reader: Stack, { backend: type, config }: Block, upstream: Stack): boolean {
  const [[ownType, own] = []] = Object.entries(upstream.configuration.terraform?.backend ?? {});
  if (!own) return true;
  if (type !== ownType) return false;
  return LOCATION_ARGUMENTS.every((name) => {
    const [theirs, ours] = [(config as Block | undefined)?.[name], own[name]];
    const isUnsettled = theirs === undefined || ours === undefined || JSON.stringify([theirs, ours]).includes("${");
    if (isUnsettled) return true;
    if (type !== "local") return isDeepStrictEqual(theirs, ours);
    return resolve(reader.directory, String(theirs)) === resolve(upstream.directory, String(ours));
  });
}
