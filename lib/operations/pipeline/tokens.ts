import type { AccountEntry } from "../../core/inventory-format";
import type { Values } from "../project/plan";
import { dependentsOf } from "../project/references";
import type { Stack } from "../project/stacks";
import type { State } from "../project/state";

const NOT_RESOURCES = /^(data|ephemeral|local|output)\./;

/** The resources and modules that are given a value from `sources`, apart from the accounts' own. */
export function consumersOf(stack: Stack, sources: string[]): string[] {
  const own = new Set(stack.inventory.accounts.flatMap(({ resources }) => resources));
  return [...dependentsOf(stack, sources)].filter((address) => !own.has(address) && !NOT_RESOURCES.test(address));
}

/** The resources that hold an account's token. */
export function tokenResourcesOf({ address, resources }: AccountEntry): string[] {
  return resources.filter((part) => part !== address && !part.startsWith("terraform_data."));
}

/** Where a deployed account is in its cluster. */
export function placeOf(
  { address }: AccountEntry,
  state: State,
): { namespace: string; name: string; uid: string } | undefined {
  const metadata = (state.find(address)?.attributes.metadata as Values[] | undefined)?.[0];
  return metadata && { namespace: String(metadata.namespace), name: String(metadata.name), uid: String(metadata.uid) };
}
