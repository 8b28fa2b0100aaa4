import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type WriteFileAtomic from "write-file-atomic";

const COMMENT = String.raw`/\*(?:(?!\*/)[^])*\*/|(?:#|//).*$`;
const PLAIN_TEXT = String.raw`"[^"\n]*"|[^{}"#/]`;
const BLOCK = String.raw`provider\s+"(?<address>[^"]+)"\s*\{(?:${COMMENT}|${PLAIN_TEXT})*\}`;

/** A lock file is a series of these, and nothing else. */
const PART = new RegExp(String.raw`(?:${COMMENT}|${BLOCK}|\s)\s*`, "gmy");

const NOTE_START = "/* Written by cdktf-kubecreds.";
const NOTE_HEADING = `${NOTE_START} Terraform ignores this comment. It tells the cdktf command not to run
   "terraform providers lock", which fails for a provider that is in no registry.
`;

interface Part {
  text: string;
  /** The provider that this part locks, unless it is a comment. */
  address?: string;
}

/** Terraform's dependency lock file, edited as text so that other providers' entries stay as they are. */
export class LockFile {
  private readonly path: string;
  private readonly original: string;
  private parts: Part[];

  constructor(directory: string) {
    this.path = join(directory, ".terraform.lock.hcl");
    this.original = existsSync(this.path) ? readFileSync(this.path, "utf8") : "";
    this.parts = [...this.original.matchAll(PART)].map((match) => ({ text: match[0], address: match.groups?.address }));
    if (this.text !== this.original) {
      const line = this.text.split("\n").length;
      const found = JSON.stringify(this.original.slice(this.text.length).split(/\r?\n/, 1)[0].slice(0, 80));
      throw new Error(
        `Cannot read ${this.path}, line ${line}: ${found} does not start a complete provider block. ` +
          `Repair the file, or delete it so that "terraform init" writes a new one.`,
      );
    }
  }

  private get text(): string {
    return this.parts.map((part) => part.text).join("");
  }

  /** Makes this the one build of the provider that Terraform accepts. */
  pin(address: string, version: string, checksum: string): void {
    const isCurrent = (part: Part): boolean => lockedVersion(part) === version && part.text.includes(`"${checksum}"`);
    this.parts = this.parts.filter((part) => part.address !== address || isCurrent(part));
    if (this.parts.some((part) => part.address === address)) return;
    this.append({ address, text: lockEntry(address, version, checksum) });
  }

  /** Removes the provider's entry unless its version still fits, so that `init` selects one again. */
  keepIf(address: string, fits: (version: string) => boolean): void {
    this.parts = this.parts.filter((part) => part.address !== address || fits(lockedVersion(part)));
  }

  /**
   * After `init`, the cdktf command runs `terraform providers lock` unless it finds every required provider here.
   * It reads the file line by line, comments included, and the last mention counts. A comment satisfies it without
   * choosing versions in Terraform's place, and without naming a registry that OpenTofu does not use.
   */
  satisfyCdktf(addresses: string[]): void {
    this.parts = this.parts.filter((part) => !part.text.startsWith(NOTE_START));
    const mentions = addresses.map((address) => `provider "${address}" {\n  constraints = ">= 0.0.0"\n}\n`);
    this.append({ text: `${NOTE_HEADING}${mentions.join("")}*/\n` });
  }

  save(): void {
    if (this.text === this.original) return;
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- most synths leave the file as it is
    (require("write-file-atomic") as typeof WriteFileAtomic).sync(this.path, this.text, { fsync: false });
  }

  private append(part: Part): void {
    const last = this.parts.at(-1);
    if (last?.text.trim()) last.text = `${last.text.trimEnd()}\n\n`;
    this.parts.push(part);
  }
}

export function lockEntry(address: string, version: string, checksum: string): string {
  return `provider "${address}" {\n  version = "${version}"\n  hashes = [\n    "${checksum}",\n  ]\n}\n`;
}

function lockedVersion(part: Part): string {
  return /^\s*version\s*=\s*"(.*?)"/m.exec(part.text)?.[1] ?? "";
}
