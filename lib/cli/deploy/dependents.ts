import type { ConfiguredResource, Plan } from "../../operations/project/plan";
import type { Stack } from "../../operations/project/stacks";

/** What takes a value from some addresses, directly or not, by the references that Terraform lists in a plan. */
export class Dependents {
  private readonly found = new Set<string>();

  constructor(plan: Plan, stack: Stack, sources: string[]) {
    const users = usersByReference(plan);
    const locals = Object.entries(stack.configuration.locals ?? {}).map(([name, value]) => [
      name,
      JSON.stringify(value),
    ]);
    for (const source of sources) this.found.add(source);
    for (const address of this.found) {
      for (const user of users.get(address) ?? []) this.found.add(user);
      // A plan says nothing of locals.
      for (const [name, text] of locals) if (mentions(text, address)) this.found.add(`local.${name}`);
    }
  }

  has(address: string): boolean {
    return this.found.has(address);
  }

  /** Whether one of a plan's `expressions` takes such a value. */
  feed(expression: unknown): boolean {
    return referencesIn(expression).some((reference) => this.found.has(reference));
  }
}

/** Whether a piece of Terraform's JSON names this very address, and not a longer one that starts with it. */
export function mentions(text: string, address: string): boolean {
  for (let at = text.indexOf(address); at >= 0; at = text.indexOf(address, at + 1)) {
    if (!/[\w-]/.test(text.charAt(at + address.length))) return true;
  }
  return false;
}

/** The resources of the stack itself, and each module as one. */
export function blocksOf({ configuration }: Plan): ConfiguredResource[] {
  const { resources = [], module_calls = {} } = configuration?.root_module ?? {};
  const modules = Object.entries(module_calls).map(([name, { expressions }]) => ({
    address: `module.${name}`,
    expressions,
  }));
  return [...resources, ...modules];
}

function usersByReference(plan: Plan): Map<string, string[]> {
  const users = new Map<string, string[]>();
  for (const { address, expressions, depends_on = [] } of blocksOf(plan)) {
    // Everything in a cluster hangs on its connection, of which a reset changes only some attributes.
    if (address.startsWith("ovhkube_connection.")) continue;
    // A data source is read again when what it merely depends on changes.
    for (const reference of [...referencesIn(expressions), ...(address.startsWith("data.") ? depends_on : [])]) {
      if (!users.get(reference)?.push(address)) users.set(reference, [address]);
    }
  }
  return users;
}

function referencesIn(expression: unknown): string[] {
  if (typeof expression !== "object" || expression === null) return [];
  const { references } = expression as { references?: unknown };
  if (Array.isArray(references)) return references;
  // For JSON, Terraform gives the text of every expression as a `constant_value`, also beside its references.
  return "constant_value" in expression ? [] : Object.values(expression).flatMap(referencesIn);
}
