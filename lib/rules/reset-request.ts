/**
 * How the `kubecreds` command asks for a reset: it sets this for one plan and its apply. Unlike a taint, that leaves
 * nothing behind if the run fails.
 */
export const REQUEST_VARIABLE = "KUBECREDS_REQUEST";

/** `id` becomes the `reset_id`, so that a request is served once at most. `address` is the reset's `guard_key`. */
export function requestValue(id: string, address: string): string {
  return `${id} ${address}`;
}

/** The id of the request for the reset at `address`, if `value` holds one. */
export function requestFor(address: string | null, value = ""): string | undefined {
  const [id, wanted] = value.split(" ");
  return wanted === address ? id : undefined;
}
