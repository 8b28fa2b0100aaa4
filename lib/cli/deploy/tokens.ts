import type { AccountEntry } from "../../core/inventory-format";
import type { Plan, Values } from "../../operations/project/plan";
import type { Stack } from "../../operations/project/stacks";
import type { State } from "../../operations/project/state";
import { blocksOf, Dependents } from "./dependents";

const NOT_RESOURCES = ["data.", "ephemeral."];

/** The resources and modules that are given the token of one of these accounts, or a value from `others`. */
export function consumersOf(plan: Plan, stack: Stack, accounts: AccountEntry[], others: string[] = []): string[] {
  // The account itself only lends its name, to its bindings for one.
  const tokens = accounts.flatMap(({ address, resources }) =>
    resources.filter((part) => part !== address && !part.startsWith("terraform_data.")),
  );
  const dependents = new Dependents(plan, stack, [...tokens, ...others]);
  const own = new Set(accounts.flatMap(({ resources }) => resources));
  return blocksOf(plan)
    .map(({ address }) => address)
    .filter((address) => dependents.has(address) && !own.has(address))
    .filter((address) => !NOT_RESOURCES.some((prefix) => address.startsWith(prefix)));
}

/** Where a deployed account is in its cluster. */
export function placeOf(
  { address }: AccountEntry,
  state: State,
): { namespace: string; name: string; uid: string } | undefined {
  const metadata = (state.find(address)?.attributes.metadata as Values[] | undefined)?.[0];
  return metadata && { namespace: String(metadata.namespace), name: String(metadata.name), uid: String(metadata.uid) };
}
