// dotenv and shell-quote each read some quoted values differently from bash, without saying so.

export type Variables = ReadonlyMap<string, string>;

export interface Assignment {
  readonly name: string;
  readonly value: string;
  /** The variables that were expanded into the value. */
  readonly uses: string[];
}

/** Expansion can double the text on every line, so it needs a limit of its own. */
const MAX_EXPANDED_LENGTH = 1024 * 1024;

const GAP = /[\s;]+|#.*/y;
const START = /(?:export[ \t]+)?([A-Za-z_]\w*)=/y;
const BARE_EXPORT = /export(?:[ \t]+[A-Za-z_]\w*)+[ \t]*(?=[\n;]|$|[ \t]#)/y;
const END = /(?=[ \t\n;]|$)/y;
const EXPANSION = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::-([^}$`"'\\~]*))?\})/y;
const SINGLE_QUOTED = /'([^']*)'/y;
const DOUBLE_QUOTE = /"/y;
const LINE_JOIN = /\\\n()/y;
/** Each captures text that stands for itself. */
const UNQUOTED_TEXT = [
  LINE_JOIN,
  /\\([^])/y,
  SINGLE_QUOTED,
  /(?<![=:\n](?=~))([^\s;"'\\$`|&<>()~]+|~|\$(?=[\s/%]|$))/y,
];
const QUOTED_TEXT = [LINE_JOIN, /\\([$`"\\])/y, /([^"\\$`]+|\\|\$(?![\w{([@*#?$!-]))/y];

/** Reads `NAME=value` lines by bash's rules for quotes, comments and `$NAME`, and refuses all other shell. */
export function parseAssignments(
  text: string,
  source: string,
  outside: (name: string) => string | undefined,
): Assignment[] {
  return new AssignmentReader(text.replace(/\r\n?/g, "\n"), source, outside).readAll();
}

class AssignmentReader {
  private readonly values = new Map<string, string>();
  private position = 0;
  private start = 0;
  private expandedLength = 0;

  constructor(
    private readonly text: string,
    private readonly source: string,
    private readonly outside: (name: string) => string | undefined,
  ) {}

  public readAll(): Assignment[] {
    const assignments: Assignment[] = [];
    while (this.position < this.text.length) {
      if (this.take(GAP) || this.take(BARE_EXPORT)) continue;
      this.start = this.position;
      const name = this.take(START)?.[1];
      if (!name) this.refuse('expected NAME=value, with no space around "=" and with quotes around any other space');
      const assignment = this.readValue(name);
      this.values.set(name, assignment.value);
      assignments.push(assignment);
    }
    return assignments;
  }

  private readValue(name: string): Assignment {
    const uses: string[] = [];
    let value = "";
    let quoted = false;
    while (quoted || !this.take(END)) {
      if (this.take(DOUBLE_QUOTE)) quoted = !quoted;
      else value += this.readText(quoted ? QUOTED_TEXT : UNQUOTED_TEXT) ?? this.expand(name, uses, quoted);
    }
    return { name, value, uses };
  }

  private readText(patterns: RegExp[]): string | undefined {
    for (const pattern of patterns) {
      const match = this.take(pattern);
      if (match) return match[1];
    }
    return undefined;
  }

  private expand(name: string, uses: string[], quoted: boolean): string {
    const match = this.take(EXPANSION);
    if (!match) {
      const unclosed = quoted ? this.position === this.text.length : this.text[this.position] === "'";
      if (unclosed) this.refuse(`the value of ${name} has no closing quote`);
      this.refuse(`the value of ${name} needs a shell to work it out. Write it out, in single quotes`);
    }
    const [, bare, braced, fallback] = match;
    const used = bare ?? braced;
    const current = this.values.get(used) ?? this.outside(used);
    const value = fallback === undefined ? current : current || fallback;
    if (value === undefined) {
      this.refuse(`the value of ${name} uses a variable that is not set. If its "$" is plain text, use single quotes`);
    }
    this.expandedLength += value.length;
    if (this.expandedLength > MAX_EXPANDED_LENGTH) {
      this.refuse(`variables expand to more than the limit of ${MAX_EXPANDED_LENGTH} characters`);
    }
    uses.push(used);
    return value;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text);
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  /** Never quotes the text, which may be the client secret. */
  private refuse(fault: string): never {
    const line = this.text.slice(0, this.start).split("\n").length;
    throw new Error(`${this.source}, line ${line}: ${fault}. The file is parsed, never run.`);
  }
}
