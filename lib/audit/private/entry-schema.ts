import type { ZodType } from "zod";
import { kindNamed } from "../kinds";
import { word } from "../text";

let schema: ZodType | undefined;

/** What is wrong with an entry of a baseline or of Helm's record, in words that follow the entry's name. */
export function entryProblem(entry: unknown): string | undefined {
  schema ??= entrySchema();
  const [issue] = schema.safeParse(entry).error?.issues ?? [];
  if (!issue) return undefined;
  if (issue.code === "custom") return issue.message;
  if (issue.path.length === 0) return "is not a mapping";
  const needsQuotes = issue.code === "invalid_type" && issue.expected === "string" && /number$/.test(issue.message);
  return `has a bad ${word(issue.path.join("."))} (${issue.message}${needsQuotes ? "; put it in quotes" : ""})`;
}

/** Only the fields whose shape the audit relies on. Any other is compared as it is. */
function entrySchema(): ZodType {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it is slow to load, and not every audit needs it
  const { z } = require("zod") as typeof import("zod");
  const name = z.string().min(1);
  const reference = z.object({ kind: name, name, namespace: z.string().nullish() });
  const words = z.array(z.string()).nullish();
  const rule = z.strictObject({
    verbs: words,
    apiGroups: words,
    resources: words,
    resourceNames: words,
    nonResourceURLs: words,
  });
  return reference
    .extend({
      absent: z.literal(true).optional(),
      roleRef: reference.optional(),
      subjects: z.array(reference).nullish(),
      rules: z.array(rule).nullish(),
    })
    .superRefine((entry, context) => {
      const refuse = (message: string): void => context.addIssue({ code: "custom", message });
      const kind = kindNamed(entry.kind);
      if (!kind) return refuse(`has the kind ${word(entry.kind)}, which an audit does not look at`);
      if (kind.isNamespaced && !entry.namespace) refuse("needs a namespace");
      if (!kind.isNamespaced && entry.namespace) refuse(`has a namespace, but a ${kind.kind} is in none`);
      const needsRole = kind.family === "binding" && !entry.absent;
      if (needsRole && !entry.roleRef) refuse('needs a "roleRef" with a kind and a name');
    });
}
