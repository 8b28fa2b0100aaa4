import { isDeepStrictEqual } from "node:util";
import { type Document, isMap, isSeq, parseDocument, stringify, type YAMLMap, YAMLSeq } from "yaml";
import { type EntryKind, type Fields, Kubeconfig, textOf } from "./kubeconfig";

export interface KubeconfigEdit {
  /** Each is added, or replaces the settings of the entry with its name. */
  readonly entries: { readonly kind: EntryKind; readonly name: string; readonly fields: Fields }[];
  readonly currentContext?: string;
}

const LAYOUT = { indentSeq: false, lineWidth: 0 };

/** kubectl reads YAML 1.1, where a name such as "on" needs quotes. */
export function kubeconfigText(document: unknown): string {
  return stringify(document, { ...LAYOUT, compat: "yaml-1.1", aliasDuplicateObjects: false });
}

/** The text of `kubeconfig` after an edit. JSON stays JSON, and YAML keeps its comments and its spelling of values. */
export function editedText(text: string, kubeconfig: Kubeconfig, edit: KubeconfigEdit): string {
  const wanted = editedData(kubeconfig.document, edit);
  if (/^\s*\{\s*"/.test(text)) return `${JSON.stringify(wanted, null, 2)}\n`;
  try {
    const edited = editedInPlace(text, edit, wanted);
    if (isDeepStrictEqual(Kubeconfig.parse(edited, kubeconfig.source).document, wanted)) return edited;
  } catch {
    // The edit removed an anchor that another entry refers to.
  }
  // Entries that share their settings through anchors are written out, so that only the edited one changes.
  return kubeconfigText(wanted);
}

function editedData(document: Fields, { entries, currentContext }: KubeconfigEdit): Fields {
  const edited: Fields = { apiVersion: "v1", kind: "Config", ...document };
  for (const { kind, name, fields } of entries) {
    const list = [...((edited[`${kind}s`] ?? []) as Fields[])];
    const index = list.findIndex((entry) => textOf(entry.name) === name);
    if (index < 0) list.push({ name, [kind]: fields });
    else list[index] = { ...list[index], [kind]: fields };
    edited[`${kind}s`] = list;
  }
  if (currentContext !== undefined) edited["current-context"] = currentContext;
  return JSON.parse(JSON.stringify(edited));
}

function editedInPlace(text: string, { entries, currentContext }: KubeconfigEdit, wanted: Fields): string {
  const document = asTyped(text.replace(/\r\n?/g, "\n"));
  if (!isMap(document.contents)) document.contents = document.createNode({});
  for (const key of ["apiVersion", "kind"]) if (!document.has(key)) document.set(key, nodeOf(wanted[key]));
  for (const { kind, name, fields } of entries) {
    const list = listIn(document, `${kind}s`);
    const entry = list.items.filter(isMap).find((item) => item.get("name") === name);
    if (entry) update(entry, kind, fields);
    else list.add(nodeOf({ name, [kind]: fields }));
  }
  if (currentContext !== undefined) document.set("current-context", nodeOf(currentContext));
  return document.toString(LAYOUT);
}

function listIn(document: Document, key: string): YAMLSeq {
  const found = document.get(key);
  const list = isSeq(found) ? found : new YAMLSeq();
  if (list.items.length === 0) list.flow = false;
  if (list !== found) document.set(key, list);
  return list;
}

/** Setting by setting, so that the comments on those that stay the same are kept. */
function update(entry: YAMLMap, kind: EntryKind, fields: Fields): void {
  const settings = entry.get(kind);
  const wanted = nodeOf(fields) as YAMLMap;
  if (!isMap(settings)) return entry.set(kind, wanted);
  settings.items = settings.items.filter(({ key }) => wanted.has(String(key)));
  for (const { key, value } of wanted.items) {
    const old = settings.get(String(key), true);
    if (JSON.stringify(old) !== JSON.stringify(value)) settings.set(String(key), value);
  }
}

/** With this schema every value is text, so `007` and `no` are written back as they came. */
function asTyped(text: string): Document {
  return parseDocument(text, { schema: "failsafe" });
}

function nodeOf(value: unknown): unknown {
  return asTyped(kubeconfigText(value)).contents;
}
