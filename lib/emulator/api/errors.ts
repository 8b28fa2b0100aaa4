import { STATUS_CODES } from "node:http";
import type { Behaviour } from "../behaviour";
import { Refusal } from "../cloud/refusal";

/** What the API answers. A string body is HTML, and any other is JSON. */
export interface Answer {
  readonly status: number;
  readonly body: unknown;
  readonly headers?: Record<string, string>;
}

/** An error whose status is settled. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errorCode?: string,
  ) {
    super(message);
  }
}

export function errorClass(status: number): string {
  return `${status < 500 ? "Client" : "Server"}::${(STATUS_CODES[status] ?? "Error").replaceAll(" ", "")}`;
}

function statusOf(error: unknown, behaviour: Behaviour): number {
  if (error instanceof ApiError) return error.status;
  if (!(error instanceof Refusal)) return 500;
  const { badInputStatus, busyStatus } = behaviour;
  return { badInput: badInputStatus, busy: busyStatus, conflict: 409, notFound: 404 }[error.reason];
}

/** Words an error in one of OVH's two shapes. Those with a code come only in the older one. */
export function errorAnswer(error: unknown, behaviour: Behaviour): Answer {
  const status = statusOf(error, behaviour);
  const { message, errorCode } = error as ApiError;
  if (!errorCode && behaviour.errorShape === "class") return { status, body: { class: errorClass(status), message } };
  const reason = STATUS_CODES[status] ?? "Error";
  const code = errorCode ?? reason.toUpperCase().replaceAll(" ", "_");
  return { status, body: { errorCode: code, httpCode: `${status} ${reason}`, message } };
}
