import type { Credential } from "../../kube/client";
import { accountsOf } from "../project/catalogue";
import type { Values } from "../project/plan";
import type { Stack } from "../project/stacks";
import { type Instance, type State, tokenIn } from "../project/state";

/** What a report says of a credential. */
export interface CredentialDescription {
  readonly name: string;
  readonly kind: "certificate" | "token";
  /** The stack whose state holds it. */
  readonly stack?: string;
  /** The fingerprint of the CA under which it was issued, if that is on record. */
  readonly issuedUnder?: string;
  /** Why it may go on working. Without a reason, it must die. */
  readonly keptBecause?: string;
}

/** Stands in for a credential that could not be collected. */
export interface MissingCredential {
  readonly missingBecause: string;
}

/** A credential as it was before a change. It stays in memory. */
export interface HeldCredential extends CredentialDescription {
  readonly secret: Credential | MissingCredential;
}

/** What a service account's token says of itself. Nothing is verified. */
export interface TokenClaims {
  /** Such as `system:serviceaccount:default:ci`. */
  readonly subject: string;
  readonly accountUid?: string;
}

export function claimsOf(token: string): TokenClaims | undefined {
  try {
    const claims = JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString()) as Values;
    const bound = claims["kubernetes.io"] as { serviceaccount?: { uid?: string } } | undefined;
    const inSecret = claims["kubernetes.io/serviceaccount/service-account.uid"] as string | undefined;
    const subject = String(claims.sub);
    return subject.startsWith("system:serviceaccount:")
      ? { subject, accountUid: bound?.serviceaccount?.uid ?? inSecret }
      : undefined;
  } catch {
    return undefined;
  }
}

/** The tokens in a stack's state that `isOfCluster`, and what a rotation does to each. */
export function tokensIn(
  stack: Stack,
  state: State,
  isOfCluster: (instance: Instance, token: string) => boolean,
): HeldCredential[] {
  const owners = new Map(accountsOf([stack]).flatMap((account) => account.resources.map((part) => [part, account])));
  return state.instances.flatMap((instance): HeldCredential[] => {
    const token = tokenIn(instance);
    if (!token || !isOfCluster(instance, token)) return [];
    const account = owners.get(instance.address);
    const held: HeldCredential = {
      name: account?.path ?? `${stack.name}/${instance.address}`,
      kind: "token",
      stack: stack.name,
      issuedUnder: account && issuedUnder(account, state),
      secret: { token },
    };
    if (account?.reissueOnRotation === false) return [{ ...held, keptBecause: "reissueOnRotation is false" }];
    // One that has left the code dies with the stack's next deploy.
    const isForeign = !account && isDeclared(stack, instance.address);
    return [{ ...held, keptBecause: isForeign ? "no construct of this library manages it" : undefined }];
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
