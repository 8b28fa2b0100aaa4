export const FAILED = 1;
export const DEPLOY_MUST_FOLLOW = 2;
export const CHECK_FOUND_SOMETHING = 3;

/** Ends a command that runs in `withProject` with a status of its own. */
export class ExitError extends Error {
  constructor(
    readonly status: number,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
