import { consumersOf } from "../pipeline/tokens";
import { connectionsOf, type ListedConnection } from "../project/catalogue";
import { type ChangedValues, withReaders } from "../project/remote-state";
import type { Stack } from "../project/stacks";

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
