import type { Credential } from "../../kube/client";
import { accountsOf } from "../project/catalogue";
import type { Stack } from "../project/stacks";
import { type State, tokenIn } from "../project/state";

/** A credential as it was before a change. It stays in memory. */
export interface HeldCredential {
  readonly name: string;
  readonly kind: "certificate" | "token";
  /** The stack whose state holds it. */
  readonly stack?: string;
  /** The fingerprint of the CA under which it was issued, if that is on record. */
  readonly issuedUnder?: string;
  /** Why it may go on working. Without a reason, it must die. */
  readonly keptBecause?: string;
  /** Why it could not be collected, in place of the credential. */
  readonly secret: Credential | string;
}

/** The tokens that a stack's state holds for the providers with these aliases, and what a rotation does to each. */
export function tokensIn(stack: Stack, state: State, aliases: string[]): HeldCredential[] {
  const owners = new Map(accountsOf([stack]).flatMap((account) => account.resources.map((part) => [part, account])));
  return state.instances.flatMap((instance): HeldCredential[] => {
    const token = tokenIn(instance);
    if (!token || !aliases.includes(instance.providerAlias ?? "")) return [];
    const account = owners.get(instance.address);
    const held = {
      name: account?.path ?? `${stack.name}/${instance.address}`,
      stack: stack.name,
      issuedUnder: account && issuedUnder(account, state),
      secret: { token },
    };
    if (account?.reissueOnRotation === false)
      return [{ ...held, kind: "token", keptBecause: "reissueOnRotation is false" }];
    // One that has left the code dies with the stack's next deploy.
    const isForeign = !account && isDeclared(stack, instance.address);
    return [{ ...held, kind: "token", keptBecause: isForeign ? "no construct of this library manages it" : undefined }];
  });
}

/** An account that a rotation replaces has a `terraform_data` whose input is the CA's fingerprint. */
export function issuedUnder({ resources }: { readonly resources: string[] }, state: State): string | undefined {
  const inputs = resources.map(
    (address) => (state.find(address)?.attributes.input as { value?: unknown } | null)?.value,
  );
  return inputs.find((input) => typeof input === "string");
}

function isDeclared({ configuration }: Stack, address: string): boolean {
  const [type, name] = address.split("[")[0].split(".");
  return type === "module" || type === "data" || configuration.resource?.[type]?.[name] !== undefined;
}
