import { Document, isScalar, visit } from "yaml";
import { isMapping } from "../rules/mapping";
import { parseYamlDocuments } from "../core/user-file";
import type { Baseline } from "./audit";
import { familyOf, IP_RESTRICTIONS, kindNamed } from "./kinds";
import { type Content, type Entry, type Fields, keyOf } from "./model";
import { at, pruned } from "./fields";
import { ascii, nameOf, word } from "./text";

const HEADING = `# What "kubecreds audit" accepts in this cluster, besides what the project declares and Kubernetes' defaults.
# "kubecreds audit --accept" writes it. Review each change as you would a grant of access. It holds no secret.
`;
/** Release 0.2.0 wrote no format. */
const FORMAT = 2;
const NOT_ASCII = /[^ -~]/;
const RULE_FIELDS = ["verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs"];

export function renderBaseline(entries: Entry[]): string {
  const accepted = entries.map(({ kind, namespace, name, content }) => ({ kind, namespace, name, ...content }));
  const document = new Document({ format: FORMAT, accepted }, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
    Scalar(_, scalar) {
      if (NOT_ASCII.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  // The file gets read in terminals too, and YAML's double quotes take the same escapes as JSON's.
  return HEADING + ascii(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: false }));
}

/** Reads a baseline's text. `file` names it in errors and in the report. */
export function parseBaseline(text: string, file: string): Baseline {
  const [document = { accepted: [] }, ...others] = parseYamlDocuments(text, file);
  if (others.length > 0) throw new Error(`${file} holds several YAML documents. Keep one, with one "accepted" list.`);
  const { format, ...rest } = at(document);
  const items = Object.keys(rest).join() === "accepted" && (rest.accepted ?? []);
  if (!Array.isArray(items)) {
    throw new Error(
      `${file} is not a baseline, which holds only a list named "accepted". Check that it is the file you meant.`,
    );
  }
  if (format !== undefined && format !== FORMAT) {
    throw new Error(`${file} has a "format" other than ${FORMAT}. If a later kubecreds wrote it, upgrade this one.`);
  }
  const seen = new Set<string>();
  const entries = items.map((item: unknown, index) => {
    const fault = faultOf(item);
    if (fault)
      throw new Error(`${file}: item ${index + 1} of "accepted" ${fault}. Repair it, or delete it and accept again.`);
    const { kind, namespace, name, ...content } = pruned(item as Entry & Content);
    const entry: Entry = { kind, ...(namespace && { namespace }), name, content };
    if (seen.has(keyOf(entry))) throw new Error(`${file} lists ${nameOf(entry)} twice. Remove one.`);
    seen.add(keyOf(entry));
    return entry;
  });
  return {
    isFirstFormat: format === undefined && entries.length > 0,
    absent: entries.filter(({ content }) => content.absent),
    accepted: entries
      .filter(({ content }) => !content.absent)
      // Taking a guard away gives more than was accepted.
      .map((entry) => ({
        ...entry,
        status: "accepted",
        source: file,
        isRequired: familyOf(entry) === "admission" || entry.kind === IP_RESTRICTIONS,
      })),
  };
}

/** What is wrong with the shape of an entry that is given with its content's fields, if anything. */
export function faultOf(item: unknown): string | undefined {
  if (!isMapping(item)) return "is not a mapping";
  const kind = kindNamed(String(item.kind));
  if (!kind) return `has the kind ${word(String(item.kind ?? ""))}, which an audit does not look at`;
  if (!isText(item.name)) return "needs a name, in quotes if it looks like a number";
  if (kind.isNamespaced && !isText(item.namespace)) return "needs a namespace, in quotes if it looks like a number";
  if (!kind.isNamespaced && item.namespace) return `has a namespace, but a ${kind.kind} is in none`;
  if (item.absent !== undefined) return item.absent === true ? undefined : 'has an "absent" that is not true';
  if (kind.family === "binding" && !isNamed(item.roleRef)) return 'needs a "roleRef" with a kind and a name';
  if (!isListOf(item.subjects, isNamed)) return 'has "subjects" that are not a list, each with a kind and a name';
  if (!isListOf(item.rules, isRule))
    return `has "rules" that are not a list, each with lists of ${RULE_FIELDS.join(", ")}`;
  return undefined;
}

function isText(value: unknown): boolean {
  return typeof value === "string" && value !== "";
}

function isListOf(value: unknown, isItem: (item: unknown) => boolean): boolean {
  return value === undefined || value === null || (Array.isArray(value) && value.every(isItem));
}

function isNamed(value: unknown): value is Fields {
  return isMapping(value) && isText(value.kind) && isText(value.name) && typeof (value.namespace ?? "") === "string";
}

function isRule(rule: unknown): boolean {
  const isField = ([key, list]: [string, unknown]): boolean =>
    RULE_FIELDS.includes(key) && isListOf(list, (item) => typeof item === "string");
  return isMapping(rule) && Object.entries(rule).every(isField);
}
