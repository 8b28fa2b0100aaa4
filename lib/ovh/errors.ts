export interface ApiFailure {
  /** The method and path. */
  readonly call: string;
  readonly status: number;
  /** Absent when the reply was not OVH's JSON, as with a gateway's HTML page. */
  readonly ovhMessage?: string;
  readonly errorCode?: string;
  readonly queryId?: string;
  readonly missingActions?: readonly string[];
}

/** A reply other than success. */
export class OvhApiError extends Error {
  override readonly name = "OvhApiError";
  readonly status: number;
  /** Absent when the reply was not OVH's JSON, as with a gateway's HTML page. */
  readonly ovhMessage?: string;
  readonly errorCode?: string;
  /** What OVH's support asks for. */
  readonly queryId?: string;
  /** The IAM actions that the credentials lack. */
  readonly missingActions: readonly string[];

  constructor({ call, status, ovhMessage, errorCode, queryId, missingActions = [] }: ApiFailure) {
    super(
      `OVH answered ${call} with HTTP ${status}: ${ovhMessage ?? "the reply is not the API's JSON"}` +
        (missingActions.length > 0 ? ` (missing IAM actions: ${missingActions.join(", ")})` : "") +
        (queryId ? ` (query id ${queryId})` : ""),
    );
    this.status = status;
    this.ovhMessage = ovhMessage;
    this.errorCode = errorCode;
    this.queryId = queryId;
    this.missingActions = missingActions;
  }
}

/** A call that must not be repeated may or may not have taken effect. Read the state before sending it again. */
export class OutcomeUnknownError extends Error {
  override readonly name = "OutcomeUnknownError";

  constructor(call: string, cause: Error) {
    super(`${call} may or may not have taken effect: ${cause.message}`, { cause });
  }
}

/** The caller's signal stopped a call that is safe to send again. */
export class InterruptedError extends Error {
  override readonly name = "InterruptedError";

  constructor(call: string) {
    super(`${call} was interrupted.`);
  }
}

/** Whether OVH itself said that the object does not exist. A gateway's 404 page says nothing about the object. */
export function isNotFound(error: unknown): boolean {
  return error instanceof OvhApiError && error.status === 404 && error.ovhMessage !== undefined;
}

/** Whether the reply is one that a wrong project id would get: a 404, or a 403 that says as much. */
export function mayBeUnknownProject(error: unknown): boolean {
  if (isNotFound(error)) return true;
  return error instanceof OvhApiError && error.status === 403 && /service does not exist/i.test(error.ovhMessage ?? "");
}

/** Whether OVH knew the caller and the object, and turned the call down. The call had no effect. */
export function isRefusal(error: unknown): error is OvhApiError {
  if (!(error instanceof OvhApiError) || error.ovhMessage === undefined) return false;
  return error.status >= 400 && error.status < 500 && ![401, 403, 404, 408, 429].includes(error.status);
}

export function messageOf(error: unknown): string {
  return (error as Error | undefined)?.message ?? String(error);
}
