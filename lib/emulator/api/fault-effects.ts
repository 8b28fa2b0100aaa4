import { STATUS_CODES } from "node:http";
import type { Behaviour } from "../behaviour";
import { defaultLagMs, type Disturbance } from "../cloud/operations";
import { Refusal } from "../cloud/refusal";
import { ApiError, errorAnswer, type Answer } from "./errors";
import type { Fault } from "./faults";
import { iamActionsOf, iamRefusal } from "./permissions";

/** Stands for a connection that is cut with no answer. */
export const noAnswer: Answer = { status: 0, body: undefined };

/** What the caller gets instead of the true answer, for the faults that replace it. */
export function substituteAnswer(fault: Fault, route: string, behaviour: Behaviour): Answer | undefined {
  switch (fault.kind) {
    case "serverError":
      return errorAnswer(new ApiError(fault.status ?? 500, "Internal server error"), behaviour);
    case "rateLimit": {
      const headers = behaviour.retryAfterHeader ? { "Retry-After": "1" } : undefined;
      return { ...errorAnswer(new ApiError(429, "Too many requests"), behaviour), headers };
    }
    case "htmlError": {
      const status = fault.status ?? 502;
      return { status, body: `<html><body><h1>${status} ${STATUS_CODES[status]}</h1></body></html>` };
    }
    case "busy":
      return errorAnswer(new Refusal("busy", "The cluster is not ready: another operation is in progress"), behaviour);
    case "forbidden":
      return iamRefusal(iamActionsOf(route).slice(0, 1));
    case "dropConnection":
    case "lostReply":
      return noAnswer;
    default:
      return undefined;
  }
}

/** How a fault bends the operation that its call starts. */
export function disturbanceOf(fault: Fault | undefined): Disturbance {
  switch (fault?.kind) {
    case "lateStatus":
      return { lagMs: fault.delayMs ?? defaultLagMs };
    case "neverStatus":
      return { hidesStatus: true };
    case "errorStatus":
      return { endStatus: fault.endStatus ?? "ERROR" };
    default:
      return {};
  }
}
