import { OvhApiError } from "./errors";
import type { HttpReply } from "../http/transport";

/** The fields of OVH's two error formats and of OAuth2's. */
interface ErrorBody {
  message?: unknown;
  errorCode?: unknown;
  details?: { unauthorizedActionsByIAM?: unknown; unauthorizedActionsByAuthentication?: unknown } | null;
  error?: unknown;
  error_description?: unknown;
}

/** The value of a successful reply. Any other becomes an `OvhApiError`, which never quotes an unreadable body. */
export function readReply(call: string, { status, headers, text }: HttpReply): unknown {
  const value = text.trim() === "" ? null : parseJson(text);
  if (status >= 200 && status < 300 && value !== undefined) return value;
  const body = (value ?? {}) as ErrorBody;
  const oauthMessage = [body.error, body.error_description].map(textOf).filter(Boolean).join(": ");
  throw new OvhApiError({
    call,
    status,
    ovhMessage: textOf(body.message) ?? (oauthMessage || undefined),
    errorCode: textOf(body.errorCode),
    queryId: textOf(headers["x-ovh-queryid"]),
    missingActions: [body.details?.unauthorizedActionsByIAM, body.details?.unauthorizedActionsByAuthentication]
      .flat()
      .flatMap((actions) => textOf(actions)?.match(/[^\s,]+/g) ?? []),
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
