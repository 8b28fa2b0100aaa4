import { Document, isScalar, visit } from "yaml";
import { parseYamlDocuments } from "../core/user-file";
import type { Baseline } from "./audit";
import { familyOf, IP_RESTRICTIONS } from "./kinds";
import { type Content, type Entry, keyOf } from "./model";
import { at, pruned } from "./fields";
import { entryProblem } from "./private/entry-schema";
import { ascii, nameOf } from "./text";

const HEADING = `# What "kubecreds audit" accepts in this cluster, besides what the project declares and Kubernetes' defaults.
# "kubecreds audit --accept" writes it. Review each change as you would a grant of access. It holds no secret.
`;
/** Release 0.2.0 wrote no format. */
const FORMAT = 2;
const NOT_ASCII = /[^ -~]/;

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
  if (format !== undefined && String(format) !== String(FORMAT)) {
    throw new Error(`${file} has a "format" other than ${FORMAT}. If a later kubecreds wrote it, upgrade this one.`);
  }
  const seen = new Set<string>();
  const entries = items.map((item: unknown, index) => {
    const problem = entryProblem(item);
    if (problem) {
      throw new Error(`${file}: item ${index + 1} of "accepted" ${problem}. Repair it, or delete it and accept again.`);
    }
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
      // Deleting an admission rule or the IP restrictions lets more in than was accepted.
      .map((entry) => ({
        ...entry,
        status: "accepted",
        source: file,
        isRequired: familyOf(entry) === "admission" || entry.kind === IP_RESTRICTIONS,
      })),
  };
}
