import { consumersOf, tokenResourcesOf } from "../pipeline/tokens";
import { connectionsOf, type ListedConnection } from "../project/catalogue";
import type { Values } from "../project/plan";
import { type ChangedValues, withReaders } from "../project/remote-state";
import type { Stack } from "../project/stacks";
import { type Instance, tokenIn } from "../project/state";
import type { StackUsingCluster } from "../reset/stacks-using-cluster";
import { ROTATION } from "../reset/target";
import { keyOf, type ObjectName } from "./objects";
import type { DeclaredTokens } from "./source";

/** A resource or module that is given a token, and the connection through which it is deployed. */
export interface TokenDelivery {
  readonly address: string;
  readonly connection: ListedConnection;
}

/** Where the project writes these tokens within a cluster, also by way of another stack's outputs. */
export function deliveriesOf(stacks: Stack[], tokens: ChangedValues): TokenDelivery[] {
  return [...withReaders(stacks, tokens)].flatMap(([stack, sources]) => {
    const consumers = new Set(consumersOf(stack, sources));
    return connectionsOf(stacks)
      .filter((connection) => connection.stack === stack)
      .flatMap((connection) =>
        connection.contents.filter((address) => consumers.has(address)).map((address) => ({ address, connection })),
      );
  });
}

/** The resources and data sources in state that hold a token of the cluster. */
export function tokenHoldersOf(using: StackUsingCluster): Instance[] {
  const tokens = new Set(using.tokens(ROTATION).flatMap(({ secret }) => ("token" in secret ? [secret.token] : [])));
  return using.state.instances.filter((instance) => tokens.has(tokenIn(instance)));
}

/** The blocks of the stack's code that will give a new token. A module counts as one block. */
export function tokenBlocksOf(using: StackUsingCluster): string[] {
  const held = tokenHoldersOf(using).map(({ address }) => /^(data\.)?[\w-]+\.[\w-]+/.exec(address)?.[0] ?? address);
  return [...new Set([...using.accounts.flatMap(tokenResourcesOf), ...held])];
}

/** The user's own token requests. Terraform never checks that their tokens work, so no plan would replace them. */
export function ownTokenRequestsOf(using: StackUsingCluster): string[] {
  const ofLibrary = new Set(using.stack.inventory.accounts.flatMap(({ resources }) => resources));
  return tokenHoldersOf(using)
    .filter(({ type, address }) => type === "kubernetes_token_request_v1" && !ofLibrary.has(address))
    .map(({ address }) => address);
}

export function declaredTokensOf(stacks: StackUsingCluster[]): DeclaredTokens {
  const secrets = stacks.flatMap((using) => {
    const parts = using.accounts.flatMap(tokenResourcesOf).flatMap((address) => using.state.find(address) ?? []);
    return [...parts, ...tokenHoldersOf(using)].filter(
      ({ type, mode }) => type.startsWith("kubernetes_secret") && mode === "managed",
    );
  });
  return {
    credentials: stacks.flatMap((using) => using.tokens(ROTATION)),
    secrets: secrets.map(({ attributes }) => keyOf((attributes.metadata as Values[])[0] as unknown as ObjectName)),
  };
}
