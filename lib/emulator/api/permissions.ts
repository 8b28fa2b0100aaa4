import { z } from "zod";
import { reportedMessage, reportedReplies } from "../cloud/reported-replies";
import { parseBody } from "../cloud/schemas";
import { ApiError, errorClass, type Answer } from "./errors";

/** What a consumer key may call. */
export interface AccessRule {
  readonly method: "GET" | "POST" | "PUT" | "DELETE";
  /** Such as `/cloud/project/<id>/kube*`. A `*` stands for any text, slashes included. */
  readonly path: string;
}

/** What the emulator's credentials may do. A call must pass both lists. */
export interface Permissions {
  /**
   * The IAM actions of all credentials, in full, such as `publicCloudProject:apiovh:kube/get`. A `*` stands for any text.
   * @default every action
   */
  readonly iamActions?: readonly string[];
  /**
   * The rules of the application key. Tokens have none.
   * @default every route
   */
  readonly accessRules?: readonly AccessRule[];
}

const permissionsSchema: z.ZodType<Permissions> = z.strictObject({
  iamActions: z.array(z.string().regex(/^\*$|:/, "Give the action in full, with its prefix")).optional(),
  accessRules: z
    .array(z.strictObject({ method: z.enum(["GET", "POST", "PUT", "DELETE"]), path: z.string().startsWith("/") }))
    .optional(),
});

export function parsePermissions(input: unknown): Permissions {
  return parseBody(permissionsSchema, input);
}

const verbs: Record<string, string> = { GET: "get", POST: "create", PUT: "edit", DELETE: "delete" };
const prefix = "publicCloudProject:apiovh:";

/** The IAM actions that a route needs. Most are its path's words, then a verb unless the last of them is one. */
export function iamActionsOf(route: string): string[] {
  const [method, path] = route.split(" ");
  if (path.startsWith("/dbaas/")) return ["ldp:apiovh:operation/get"];
  if (path.startsWith("/cloud/project")) return [`${prefix}get`];
  const words = path.replace(/\/\{\w+\}/g, "").slice(1);
  const own = `${prefix}${words}${/\/(reset|restart|update\w*)$/.test(words) ? "" : `/${verbs[method]}`}`;
  return own.endsWith("log/subscription/create") ? [own, "ldp:apiovh:output/graylog/stream/forwardTo"] : [own];
}

export function iamRefusal(missing: string[]): Answer {
  const { status, message } = reportedReplies.noIamAction;
  const details = { unauthorizedActionsByAuthentication: "", unauthorizedActionsByIAM: missing.join(",") };
  return { status, body: { class: errorClass(status), message, details } };
}

function matches(pattern: string, text: string): boolean {
  const parts = pattern.split("*").map((part) => part.replace(/\W/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`).test(text);
}

/** `url` is the request's, from its `/1.0` on. */
export function checkAccessRules({ accessRules }: Permissions, method: string, url: string): void {
  const path = url.replace(/^\/(1\.0|v1)|\?.*/g, "");
  if (!accessRules || accessRules.some((rule) => rule.method === method && matches(rule.path, path))) return;
  const { status, errorCode } = reportedReplies.noAccessRule;
  throw new ApiError(status, reportedMessage("noAccessRule"), errorCode);
}

export function missingIamActions({ iamActions }: Permissions, route: string): string[] {
  return iamActions ? iamActionsOf(route).filter((action) => !iamActions.some((own) => matches(own, action))) : [];
}
