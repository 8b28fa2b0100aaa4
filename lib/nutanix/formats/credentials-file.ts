import * as fs from "node:fs";
import * as path from "node:path";
import { isMapping } from "../../core/mapping";
import { parseYamlDocuments, readUserFile, resolveUserPath } from "../../core/user-file";
import { Account, NutanixLogin } from "./accounts";
import { ONE_LINE } from "./rules";
import { valueAt } from "./text";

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

export function fieldName(at: Path): string {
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
    if (!ONE_LINE.pattern.test(value)) this.refuse(at, ONE_LINE.problem);
    return value;
  }

  private refuse(at: Path, problem: string): never {
    throw new Error(`${this.file}: ${fieldName(at)} ${problem}.`);
  }
}
