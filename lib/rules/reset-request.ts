/**
 * How the `kubecreds` command tells the provider what to do with resets. It sets this for one plan and its apply.
 * Unlike a taint, that leaves nothing behind if the run fails. While it is set, no rotation fires because of its age.
 */
export const REQUEST_VARIABLE = "KUBECREDS_REQUEST";

/** For a plan in which the command asks for no reset. */
export const NO_REQUEST = "none";

const CHECK = "check";

/** The resets of one kind on one cluster. */
export interface HeldResets {
  readonly kind: "rotation" | "wipe";
  readonly kubeId: string;
}

/** `id` becomes the `reset_id`, so that a request is served once at most. */
export function requestValue(id: string, guardKey: string): string {
  return `${id} ${guardKey}`;
}

/** The id of the request for the reset with this `guard_key`, if `value` holds one. */
export function requestFor(guardKey: string | null, value = ""): string | undefined {
  const [id] = value.split(" ");
  return guardKey !== null && id !== CHECK && value === requestValue(id, guardKey) ? id : undefined;
}

/**
 * For a plan that shows what is pending apart from resets, and that is never applied. Every connection keeps the CA
 * that state has, and the `held` resets do nothing, even if they are tainted or unfinished.
 */
export function checkValue(held: HeldResets[] = []): string {
  return [CHECK, ...held.map(({ kind, kubeId }) => `${kind}:${kubeId}`)].join(" ");
}

export function isCheck(value = ""): boolean {
  return value.split(" ")[0] === CHECK;
}

export function isHeld(kind: string | undefined, kubeId: string | undefined, value = ""): boolean {
  return isCheck(value) && value.split(" ").includes(`${kind}:${kubeId}`);
}
