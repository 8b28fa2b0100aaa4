// Terraform prints a configuration only within a plan, which needs the cluster to answer. HashiCorp's parser for Node
// loads a WebAssembly file, which the standalone executable cannot hold. So this finds the blocks and arguments, and
// leaves every expression for Terraform to work out.
import { expressionOf } from "../project/expression";

export interface HclBlock {
  readonly type: string;
  readonly labels: string[];
  readonly body: HclBody;
}

export interface HclBody {
  /** The text of each argument's expression, on one line and without comments. */
  readonly arguments: Record<string, string>;
  readonly blocks: HclBlock[];
}

const SPACE = /(?:[^\S\n]|(?:#|\/\/).*|\/\*[^]*?\*\/)+/y;
const NAME = /[\p{L}_][\p{L}\p{N}\p{M}_-]*/uy;
const HEREDOC = /<<(-?)([\p{L}\p{N}_-]+)\n((?:.*\n)*?)[^\S\n]*\2[^\S\n]*(?=\n|$)/uy;
const STRING_TEXT = /(?:\\.|\$\$\{|%%\{|[$%](?!\{)|[^"\\$%\n])+/y;
const CLOSERS: Record<string, string | undefined> = { "(": ")", "[": "]", "{": "}" };

/** `file` is for errors, which never quote the text. */
export function parseHcl(text: string, file: string): HclBody {
  return new Reader(text.replaceAll("\r\n", "\n"), file).body(false);
}

class Reader {
  private position = 0;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {}

  body(isNested: boolean): HclBody {
    const body: HclBody = { arguments: {}, blocks: [] };
    for (;;) {
      while (this.take(SPACE) ?? this.take(/\n/y));
      if (isNested ? this.take(/\}/y) : this.position === this.text.length) return body;
      const name = this.take(NAME)?.[0] ?? this.fail();
      this.take(SPACE);
      if (this.take(/=/y)) body.arguments[name] = this.expression();
      else body.blocks.push({ type: name, labels: this.labels(), body: this.body(true) });
    }
  }

  private labels(): string[] {
    const labels: string[] = [];
    while (!this.take(/\{/y)) {
      labels.push(this.take(NAME)?.[0] ?? this.take(/"([^"\n]*)"/y)?.[1] ?? this.fail());
      this.take(SPACE);
    }
    return labels;
  }

  private expression(): string {
    let result = "";
    while (this.position < this.text.length && !"\n}".includes(this.text[this.position])) result += this.piece();
    return result.trim();
  }

  private piece(): string {
    if (this.take(SPACE)) return " ";
    const heredoc = this.take(HEREDOC);
    if (heredoc) return expressionOf(heredoc[1] ? withoutIndent(heredoc[3]) : heredoc[3]);
    const character = this.text[this.position++] ?? this.fail();
    if (character === '"') return this.quoted();
    const closer = CLOSERS[character];
    return closer ? character + this.enclosed(closer, character === "{") : character;
  }

  /** In an object, a line break separates two fields. */
  private enclosed(closer: string, isObject: boolean): string {
    let [result, last] = ["", ","];
    while (this.text[this.position] !== closer) {
      const piece = this.piece();
      const endsField = piece === "\n" && isObject && last !== "," && !/^\s*for\s/.test(result);
      const spelled = endsField ? "," : piece === "\n" ? " " : piece;
      result += spelled;
      if (spelled !== " ") last = spelled;
    }
    this.position++;
    return result + closer;
  }

  private quoted(): string {
    let result = '"';
    while (!this.take(/"/y)) {
      const opening = this.take(/[$%]\{/y)?.[0];
      result += opening ? opening + this.enclosed("}", false) : (this.take(STRING_TEXT)?.[0] ?? this.fail());
    }
    return `${result}"`;
  }

  private take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  private fail(): never {
    const line = this.text.slice(0, this.position).split("\n").length;
    throw new Error(`Line ${line} of ${this.file} is not HCL in UTF-8. "terraform validate" says why.`);
  }
}

function withoutIndent(text: string): string {
  const indent = (text.match(/^[ \t]*(?=\S)/gm) ?? []).reduce((least, { length }) => Math.min(least, length), 999);
  return text.replace(new RegExp(`^[ \\t]{${indent}}`, "gm"), "");
}
