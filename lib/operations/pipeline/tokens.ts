import { isDeepStrictEqual } from "node:util";
import type { AccountEntry } from "../../core/inventory-format";
import type { Values } from "../project/plan";
import { dependentsOf } from "../project/references";
import { outputsFrom } from "../project/remote-state";
import type { Stack } from "../project/stacks";
import type { State } from "../project/state";
import { credentialsIn } from "./credential-changes";

const NOT_RESOURCES = /^(data|ephemeral|local|output)\./;

/** The resources and modules that are given a value from `sources`, apart from the accounts' own. */
export function consumersOf(stack: Stack, sources: string[]): string[] {
  const own = new Set(stack.inventory.accounts.flatMap(({ resources }) => resources));
  return [...dependentsOf(stack, sources)].filter((address) => !own.has(address) && !NOT_RESOURCES.test(address));
}

/**
 * The outputs that still hold a credential from `sources` after a targeted apply. Terraform updates an output only if
 * every resource behind it is targeted. A token may be compressed or hashed, but then the output is sensitive.
 */
export function staleOutputs(stack: Stack, sources: string[], before: State, after: State): string[] {
  const isUnchanged = (name: string): boolean =>
    name in before.outputs && isDeepStrictEqual(before.outputs[name], after.outputs[name]);
  const mayHoldCredential = (name: string): boolean =>
    Boolean(stack.configuration.output?.[name]?.sensitive) || credentialsIn(after.outputs[name]).length > 0;
  return outputsFrom(stack, sources)
    .filter((name) => isUnchanged(name) && mayHoldCredential(name))
    .map((name) => `output.${name}`);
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
