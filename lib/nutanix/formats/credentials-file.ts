import * as fs from "node:fs";
import * as path from "node:path";
import { parseYamlDocuments, readUserFile, resolveUserPath } from "../../core/user-file";
import { isMapping, valueAt } from "../../rules/mapping";
import { Account, mapLogins, NutanixLogin } from "./accounts";
import { oneLine } from "./checks";

export interface CredentialsFile {
  /** Absolute. */
  readonly path: string;
  readonly text: string;
  readonly accounts: Account[];
}

type Path = (string | number)[];

/** Reads ccoctl's credentials file, or the file `credentials` in a directory. Errors never quote a value. */
export function readCredentialsFile(location = "~/.nutanix/credentials"): CredentialsFile {
  const given = resolveUserPath(location);
  const isDirectory = fs.existsSync(given) && fs.statSync(given).isDirectory();
  const file = isDirectory ? path.join(given, "credentials") : given;
  const text = readUserFile(file);
  return { path: file, text, accounts: new CredentialsReader(file, text).accounts() };
}

function fieldName(at: Path): string {
  return at
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`))
    .join("")
    .slice(1);
}

class CredentialsReader {
  private readonly document: unknown;

  constructor(
    private readonly file: string,
    text: string,
  ) {
    if (/[\u0085\u2028\u2029]/.test(text)) {
      throw new Error(`${file} holds a Unicode line separator, which YAML readers disagree on. Remove or escape it.`);
    }
    // As in ccoctl, a value is the text that was typed, even if it looks like a number.
    const documents = parseYamlDocuments(text, file, { schema: "failsafe", customTags: ["null"] });
    if (documents.length > 1) throw new Error(`${file} holds several YAML documents. Keep one.`);
    [this.document] = documents;
  }

  public accounts(): Account[] {
    const list = this.list(["credentials"]);
    if (!list?.length) this.refuse(["credentials"], "is missing or empty. List one entry of type basic_auth");
    return list.map((entry) => {
      if (this.text([...entry, "type"]) !== "basic_auth") this.refuse([...entry, "type"], "must be basic_auth");
      const central = [...entry, "data", "prismCentral"];
      const prismCentral = this.login(central);
      for (const field of ["username", "password"] as const) {
        if (!prismCentral[field]) this.refuse([...central, field], "is missing or empty");
      }
      const prismElements = this.list([...entry, "data", "prismElements"])?.map((element) => ({
        ...this.login(element),
        name: this.text([...element, "name"]),
      }));
      return { prismCentral, prismElements };
    });
  }

  private login(at: Path): NutanixLogin {
    if (!isMapping(valueAt(this.document, ...at))) this.refuse(at, "must hold a username and a password");
    return { username: this.text([...at, "username"]), password: this.text([...at, "password"]) };
  }

  private list(at: Path): Path[] | undefined {
    const value = valueAt(this.document, ...at) ?? undefined;
    if (value !== undefined && !Array.isArray(value)) this.refuse(at, 'must be a list: start each entry with "- "');
    return value?.map((_, index) => [...at, index]);
  }

  private text(at: Path): string {
    const value = valueAt(this.document, ...at) ?? "";
    if (typeof value !== "string")
      this.refuse(at, "reads as a list or a mapping, not as text. Put it in single quotes");
    const problem = oneLine(value);
    if (problem) this.refuse(at, problem);
    return value;
  }

  private refuse(at: Path, problem: string): never {
    throw new Error(`${this.file}: ${fieldName(at)} ${problem}.`);
  }
}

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
