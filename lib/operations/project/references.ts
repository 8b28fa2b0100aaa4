import type { Block, Stack } from "./stacks";

const REFERENCE = /(?<![\w.-])[A-Za-z_][\w-]*(?:\.[\w-]+)+/g;

/**
 * What a piece of Terraform's JSON may refer to. `a.b.c` gives `a.b` and `a.b.c`, and also `a.b.c.*`, which stands for
 * a use of the whole value. Plain text that looks like a reference counts too.
 */
export function referencesIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.entries(value).flat().flatMap(referencesIn);
  if (typeof value !== "string") return [];
  return (value.replace(/\["([\w-]+)"\]/g, ".$1").match(REFERENCE) ?? []).flatMap((reference) => {
    const names = reference.split(".");
    return [...names.slice(1).map((_, index) => names.slice(0, index + 2).join(".")), `${reference}.*`];
  });
}

/** Every block of a stack that has a value, by its address. An output is `output.<name>`. */
export function blocksOf({ configuration }: Stack): Map<string, unknown> {
  const { resource = {}, data = {}, ephemeral = {}, module, locals, output } = configuration;
  const groups = [
    ...Object.entries(resource),
    ...Object.entries(data).map(([type, blocks]) => [`data.${type}`, blocks] as const),
    ...Object.entries(ephemeral).map(([type, blocks]) => [`ephemeral.${type}`, blocks] as const),
    ...Object.entries({ module, local: locals, output }),
  ];
  return new Map(
    groups.flatMap(([prefix, blocks = {}]) =>
      Object.entries(blocks).map(([name, block]) => [`${prefix}.${name}`, block]),
    ),
  );
}

const userCache = new WeakMap<Stack, Map<string, string[]>>();

/** The blocks of a stack that take a value from any of `sources`, directly or not. A module counts as one block. */
export function dependentsOf(stack: Stack, sources: string[]): Set<string> {
  const users = userCache.get(stack) ?? usersByReference(stack);
  userCache.set(stack, users);
  const found = new Set(sources.flatMap((source) => users.get(source) ?? []));
  for (const address of found) for (const user of users.get(address) ?? []) found.add(user);
  return found;
}

/** Whether a provider block of the stack takes a value from any of `sources`, directly or not. */
export function configuresProvider(stack: Stack, sources: string[]): boolean {
  const references = new Set(referencesIn(stack.configuration.provider));
  return [...sources, ...dependentsOf(stack, sources)].some((source) => references.has(source));
}

function usersByReference(stack: Stack): Map<string, string[]> {
  // A new account has the name of the old one, and a connection changes only in attributes that are named as sources.
  const { accounts, connections } = stack.inventory;
  const passesNothingOn = new Set([...accounts, ...connections].map(({ address }) => address));
  const users = new Map<string, string[]>();
  for (const [address, block] of blocksOf(stack)) {
    if (passesNothingOn.has(address)) continue;
    for (const reference of new Set(referencesIn(valuesOf(address, block)))) {
      if (!users.get(reference)?.push(address)) users.set(reference, [address]);
    }
  }
  return users;
}

/** `depends_on` carries no value, but a data source is read again when what it depends on changes. */
function valuesOf(address: string, block: unknown): unknown {
  if (address.startsWith("local.") || address.startsWith("data.")) return block;
  const { depends_on: _order, "//": _comment, ...values } = block as Block;
  return values;
}
