import * as fs from "node:fs";
import * as path from "node:path";
import { Token } from "cdktf";
import { isMapping } from "../../rules/mapping";
import { locateYamlDocuments, readUserFile, resolveUserPath } from "../../core/user-file";
import { KUBECTL_YAML } from "./kubectl-yaml";

export const MAX_MANIFEST_FILE_BYTES = 8 * 1024 * 1024;
const MANIFEST_FILE = /\.(ya?ml|json)$/;

/** Something that should be one Kubernetes object, not yet checked. */
export interface Document {
  readonly value: unknown;
  /** Where it came from, for messages. */
  readonly source: string;
  /** Whether it came from a file, in which nothing is a Terraform token, whatever it looks like. */
  readonly isText: boolean;
}

export function readDocuments(paths: string[], recursive: boolean): Document[] {
  return paths.flatMap((given) => {
    if (typeof given !== "string" || given === "" || Token.isUnresolved(given)) {
      throw new Error("files are read at synth, so each must be a plain path, and not empty.");
    }
    if (/^https?:\/\//.test(given)) throw new Error(`${given} is a URL. Download the file, and keep it with the code.`);
    const documents = filesAt(resolveUserPath(given), recursive).flatMap(documentsIn);
    // An empty download or a wrong folder would otherwise delete all that it once held.
    if (documents.length > 0) return documents;
    throw new Error(
      `${resolveUserPath(given)} holds no objects. Take it out of \`files\` if that is meant. ` +
        "Of a folder, only *.yaml, *.yml and *.json are read, and its own folders only with `recursive`.",
    );
  });
}

export function givenDocuments(objects: unknown[]): Document[] {
  return objects.flatMap((value, index) => unlisted({ value, source: `objects[${index}]`, isText: false }));
}

function filesAt(location: string, recursive: boolean): string[] {
  if (!isFolder(location)) return [location];
  return fs
    .readdirSync(location, { withFileTypes: true })
    .flatMap((entry) => {
      const inner = path.join(location, entry.name);
      if (entry.isDirectory()) return recursive ? filesAt(inner, recursive) : [];
      return MANIFEST_FILE.test(entry.name) ? [inner] : [];
    })
    .sort();
}

function isFolder(location: string): boolean {
  return fs.existsSync(location) && fs.statSync(location).isDirectory();
}

function documentsIn(file: string): Document[] {
  const found = locateYamlDocuments(readUserFile(file, MAX_MANIFEST_FILE_BYTES), file, KUBECTL_YAML);
  return found.flatMap(({ value, number }) => unlisted({ value, source: `${file}, document ${number}`, isText: true }));
}

/** Opens a `List`, and a typed one such as `SecretList`, whose items may leave out their kind. */
function unlisted(document: Document): Document[] {
  const { value, source } = document;
  if (!isMapping(value) || typeof value.kind !== "string" || !value.kind.endsWith("List")) return [document];
  const items = value.items ?? (value.kind === "List" ? [] : undefined);
  if (!Array.isArray(items)) return [document];
  const implied = value.kind === "List" ? {} : { apiVersion: value.apiVersion, kind: value.kind.replace(/List$/, "") };
  return items.flatMap((item: unknown, index) =>
    unlisted({
      ...document,
      value: isMapping(item) ? { ...implied, ...item } : item,
      source: `${source}, item ${index + 1}`,
    }),
  );
}
