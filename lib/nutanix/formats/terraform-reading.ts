import { parseYamlDocuments } from "../../core/user-file";
import { mapLogins } from "./accounts";
import { CredentialsFile, fieldName } from "./credentials-file";
import { valueAt } from "./text";

/** Tags each unquoted login as text. It means the same to JavaScript and to Terraform's `replace`. */
export const TAG_AS_TEXT = {
  pattern: /(\b(?:username|password)["']?[ \t]*:\s+)([-+]?[.\w])/g,
  replacement: "$1!!str $2",
};

/**
 * Terraform's `yamldecode` would make 7123 of `007123`, and has no option against that. This tells whether the file
 * needs `TAG_AS_TEXT` first, and throws if even then a login would not arrive as it was typed.
 */
export function needsTextTags(file: CredentialsFile): boolean {
  const misread = firstMisread(file, file.text);
  if (!misread) return false;
  if (readsAsTyped(file, file.text.replace(TAG_AS_TEXT.pattern, TAG_AS_TEXT.replacement))) return true;
  throw new Error(
    `${file.path}: Terraform would take ${misread} for a number, date or boolean. Put it in single quotes.`,
  );
}

function readsAsTyped(file: CredentialsFile, text: string): boolean {
  try {
    return !firstMisread(file, text);
  } catch {
    return false;
  }
}

/** Terraform mixes YAML 1.2 and 1.1, so a value is safe only if both read it as typed. */
function firstMisread({ path: source, accounts }: CredentialsFile, text: string): string | undefined {
  const readings = ["core", "yaml-1.1"].map((schema) => parseYamlDocuments(text, source, { schema })[0]);
  const misread: string[] = [];
  mapLogins(accounts, (login, path) => {
    for (const field of ["username", "password"] as const) {
      const differs = readings.some((reading) => (valueAt(reading, ...path, field) ?? "") !== login[field]);
      if (differs) misread.push(fieldName([...path, field]));
    }
    return login;
  });
  return misread[0];
}
