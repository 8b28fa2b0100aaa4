/** Why the cloud refuses a call. The API turns the reason into a status, since some of those are switches. */
export class Refusal extends Error {
  constructor(
    readonly reason: "badInput" | "busy" | "conflict" | "notFound",
    message: string,
  ) {
    super(message);
  }
}

/** Refuses the call as bad input unless `condition` holds. */
export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Refusal("badInput", message);
}

/** Returns `value`, or refuses the call because `what` does not exist. */
export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Refusal("notFound", `${what} does not exist`);
  return value;
}
