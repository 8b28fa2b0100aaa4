import * as fs from "node:fs";
import * as os from "node:os";
import * as paths from "node:path";
import * as v8 from "node:v8";
import type * as Yaml from "yaml";

/** The size limit on the files that this library reads: 1 MiB, which is also the most that a Secret can hold. */
export const MAX_FILE_BYTES = 1024 * 1024;

/** How often one YAML document may repeat anchored content, counting aliases inside that content. */
export const MAX_YAML_ALIASES = 100;

/** How deep the collections of a YAML document may nest. Large CRDs reach about 50. */
export const MAX_YAML_DEPTH = 200;

/** The most memory that the parser takes for each value, space or mark of a document, with a margin. */
const BYTES_PER_LEXEME = 700;

const READ_FAILURES: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EISDIR: "it is a directory",
  EACCES: "permission denied",
};

/** The absolute form of a path that a user wrote, which may start with `~/`. */
export function resolveUserPath(path: string): string {
  return paths.resolve(path.replace(/^~(?=[/\\])/, () => os.homedir()));
}

/** Reads a UTF-8 file, without its byte-order mark. Line ends are kept. Errors name the file. */
export function readUserFile(path: string, maxBytes: number = MAX_FILE_BYTES): string {
  const bytes = readAtMost(path, maxBytes + 1);
  if (bytes.length > maxBytes) {
    throw new Error(`${path} is larger than the limit of ${maxBytes} bytes. Check that it is the file you meant.`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** Pipes and devices report no size, so the limit is put on the read itself. */
function readAtMost(path: string, limit: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, "r");
    const buffer = Buffer.allocUnsafe(limit);
    let length = 0;
    let count: number;
    do {
      count = fs.readSync(descriptor, buffer, length, limit - length, null);
      length += count;
    } while (count > 0 && length < limit);
    return buffer.subarray(0, length);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new Error(`cannot read ${path}: ${READ_FAILURES[code] ?? message}.`);
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** The parser's own messages can quote the text, so only its codes are used. */
const YAML_FAULTS: Partial<Record<Yaml.ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "a backslash in double quotes starts no known escape; use single quotes",
  BAD_INDENT: "the indentation is wrong, or a bracket is not closed; a list in brackets must go on deeper than its key",
  BAD_SCALAR_START: "a value starts with a reserved character; put it in quotes",
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value that holds ": " needs quotes',
  MISSING_CHAR: "a closing quote, a colon or a space is missing; a quoted value must go on deeper than its key",
  MULTILINE_IMPLICIT_KEY: "a key has no colon after it",
  RESOURCE_EXHAUSTION: "it is nested too deeply",
  TAB_AS_INDENT: "a tab is used for indentation; use spaces",
  TAG_RESOLVE_FAILED: 'a value starts with "!"; put it in quotes',
  UNEXPECTED_TOKEN: 'unexpected token; if a second JSON object starts here, put a line with "---" before it',
};

/** Causes of faults that the parser cannot name. */
const HINTS: [sign: RegExp, hint: string][] = [
  [/\u00A0/, " The file holds a no-break space, which YAML does not take for a space."],
  [/^\s*```/, " The file starts with Markdown's ```. Remove that line and the one that closes it."],
  [/^\s*\/\//, ' The file starts with "//", but a comment must start with "#".'],
];

export interface YamlOptions extends Yaml.SchemaOptions {
  /** Whether to take the last of a repeated key, and a comment with no space before it, as kubectl does. */
  readonly lenient?: boolean;
}

/** One document of a YAML text, as plain data. */
export interface YamlDocument {
  readonly value: unknown;
  /** Counted from 1, with the empty documents. */
  readonly number: number;
}

type Refuse = (offset: number, fault: string) => never;

/** As `locateYamlDocuments`, for the data alone. */
export function parseYamlDocuments(text: string, source: string, options: YamlOptions = {}): unknown[] {
  return locateYamlDocuments(text, source, options).map(({ value }) => value);
}

/**
 * Parses each document of a YAML (or JSON) text, leaving out empty ones. Errors give `source`, the line and any
 * document's number but the first's. They never quote the text, which may be secret.
 */
export function locateYamlDocuments(text: string, source: string, options: YamlOptions = {}): YamlDocument[] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- apps that read no file should not pay to load it
  const yaml = require("yaml") as typeof Yaml;
  const lines = new yaml.LineCounter();
  const starts: number[] = [];
  const refuse: Refuse = (offset, fault) => {
    const number = starts.filter((start) => start <= offset).length;
    const document = number > 1 ? `, document ${number}` : "";
    const hint = HINTS.find(([sign]) => sign.test(text))?.[1] ?? "";
    throw new Error(`${source}${document}, line ${lines.linePos(offset).line}: ${fault}.${hint}`);
  };
  // The parser's check for repeated keys is quadratic, so checkNodes does that.
  const { lenient = false, ...schema } = options;
  const composer = new yaml.Composer({ merge: true, ...schema, strict: !lenient, stringKeys: true, uniqueKeys: false });
  // YAML counts a lone CR as a line break, but the parser does not, and would take a whole file for one comment.
  const tokens = syntaxOf(yaml, text.replace(/\r\n?/g, "\n"), lines, starts, refuse);

  const documents: YamlDocument[] = [];
  let number = 0;
  withoutStackTraces(() => {
    for (const document of composer.compose(tokens)) {
      const value = dataOf(yaml, document, lenient, refuse);
      number++;
      if (value !== null && value !== "") documents.push({ value, number });
    }
  });
  refuseFault(firstFault(composer.streamInfo()), refuse);
  return documents;
}

/** Feeds the parser by hand, to stop at the first sign of a text that would take it a gigabyte to refuse. */
function* syntaxOf(
  yaml: typeof Yaml,
  text: string,
  lines: Yaml.LineCounter,
  documentStarts: number[],
  refuse: Refuse,
): Generator<Yaml.CST.Token> {
  const parser = new yaml.Parser(lines.addNewLine);
  const mostLexemes = v8.getHeapStatistics().total_available_size / BYTES_PER_LEXEME;
  let lexemes = 0;
  let previous = "";
  lines.addNewLine(0);
  for (const lexeme of new yaml.Lexer().lex(text)) {
    const { offset } = parser;
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    const [outermost] = parser.stack;
    if (outermost?.type === "document" && outermost.offset !== documentStarts.at(-1)) {
      documentStarts.push(outermost.offset);
      lexemes = 0;
    }
    // One quoted value can hold millions of bad escapes, and the composer would make an Error for each.
    const isQuoted = previous !== yaml.CST.SCALAR && lexeme.startsWith('"');
    if (isQuoted && lexeme.includes("\\")) {
      const token = { type: "double-quoted-scalar", offset, indent: 0, source: lexeme } as const;
      yaml.CST.resolveAsScalar(token, false, (at, code) => refuse(at, describeFault(code)));
    }
    previous = lexeme;
    if (++lexemes > mostLexemes) {
      refuse(parser.offset - 1, `this document holds too many values for Node's memory; split it with "---" lines`);
    }
    if (parser.stack.length > MAX_YAML_DEPTH) {
      refuse(parser.offset - 1, `it is nested more than ${MAX_YAML_DEPTH} deep, or brackets are not closed`);
    }
  }
  yield* parser.end();
}

/** The composer makes an Error for each fault, which is a million for a million commas. Most of their cost is the stack. */
function withoutStackTraces<T>(action: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return action();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function firstFault({ errors, warnings }: Pick<Yaml.Document, "errors" | "warnings">): Yaml.YAMLError | undefined {
  // The parser only warns of an unknown tag, and would drop the start of a value such as `!secret`.
  return errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
}

function refuseFault(fault: Yaml.YAMLError | undefined, refuse: Refuse): void {
  if (fault) refuse(fault.pos[0], describeFault(fault.code));
}

function describeFault(code: Yaml.ErrorCode): string {
  return `not valid YAML: ${YAML_FAULTS[code] ?? code.toLowerCase().replace(/_/g, " ")}`;
}

function dataOf(yaml: typeof Yaml, document: Yaml.Document.Parsed, lenient: boolean, refuse: Refuse): unknown {
  refuseFault(firstFault(document), refuse);
  checkNodes(yaml, document, lenient, refuse);
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    return refuse(document.range[0], 'a "<<" key in this document merges something that is no mapping');
  }
}

/** Refuses repeated keys and alias bombs. The parser's own alias limit misses a bomb made of empty lists. */
function checkNodes(yaml: typeof Yaml, document: Yaml.Document, lenient: boolean, refuse: Refuse): void {
  const anchors = new Map<string, Yaml.Node>();
  const repeatsWithin = new Map<unknown, number>();
  const repeatsIn = (holder: unknown): number => repeatsWithin.get(holder) ?? 0;
  yaml.visit(document, {
    Node(_key, node, ancestors) {
      const offset = node.range?.[0] ?? 0;
      if (yaml.isAlias(node)) {
        const target = anchors.get(node.source);
        if (!target) refuse(offset, 'a value starts with "*" but names no anchor; put it in quotes');
        if (ancestors.includes(target)) refuse(offset, "a YAML alias refers to the value that holds it");
        for (const ancestor of ancestors) repeatsWithin.set(ancestor, repeatsIn(ancestor) + 1 + repeatsIn(target));
        if (repeatsIn(document) > MAX_YAML_ALIASES) {
          refuse(offset, `YAML aliases repeat content more than the limit of ${MAX_YAML_ALIASES} times; write it out`);
        }
      } else if (node.anchor) {
        anchors.set(node.anchor, node);
      }
      if (!yaml.isMap(node)) return;
      const keys = new Set<unknown>();
      for (const key of node.items.map((pair) => pair.key).filter(yaml.isScalar)) {
        const refuseKey = (fault: string): never => refuse(key.range?.[0] ?? offset, fault);
        if (keys.has(key.value) && !lenient) refuseKey("this key appears twice; remove one");
        // Taking the last would drop a whole object, and so delete it from the cluster.
        const startsSecondObject = keys.has(key.value) && node === document.contents && key.value === "kind";
        if (startsSecondObject) refuseKey('"kind" appears twice; put a line with "---" between two objects');
        keys.add(key.value);
      }
    },
  });
}
