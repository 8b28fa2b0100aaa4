import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";

/** A `provider` block, or a comment, which is matched only so that what it holds is not taken for a block. */
const BLOCK_OR_COMMENT = /\/\*[^]*?\*\/|(?:#|\/\/).*|provider\s+"([^"]+)"\s*\{((?:(?:#|\/\/).*$|[^}#])*?)\}\s*/gm;

const CDKTF_NOTE_HEADING =
  "/* Written by cdktf-kubecreds. Terraform ignores this comment. It tells the cdktf command not to run\n" +
  "   `terraform providers lock`, which fails for a provider that is in no registry.\n";

/** Terraform's dependency lock file, edited as text so that other providers' entries stay as they are. */
export class LockFile {
  private readonly path: string;
  private readonly original: string;
  private text: string;

  constructor(directory: string) {
    this.path = join(directory, ".terraform.lock.hcl");
    this.original = existsSync(this.path) ? readFileSync(this.path, "utf8") : "";
    this.text = this.original;
  }

  /** Makes this the one build of the provider that Terraform accepts. */
  pin(address: string, version: string, checksum: string): void {
    this.drop(address, (locked, body) => locked !== version || !body.includes(`"${checksum}"`));
    if ([...this.text.matchAll(BLOCK_OR_COMMENT)].some(([, found]) => found === address)) return;
    this.append(`provider "${address}" {\n  version = "${version}"\n  hashes = [\n    "${checksum}",\n  ]\n}\n`);
  }

  /** Removes the provider's entry if it is outdated, so that `init` selects a version again. */
  drop(address: string, isOutdated: (version: string, body: string) => boolean): void {
    this.text = this.text.replace(BLOCK_OR_COMMENT, (match, found: string | undefined, body: string) =>
      found === address && isOutdated(/^\s*version\s*=\s*"(.*?)"/m.exec(body)?.[1] ?? "", body) ? "" : match,
    );
  }

  /**
   * After `init`, the cdktf command runs `terraform providers lock` unless it finds every required provider here.
   * It reads the file line by line, comments included, and the last mention counts. A comment satisfies it without
   * choosing versions in Terraform's place, and without naming a registry that OpenTofu does not use.
   */
  satisfyCdktf(addresses: string[]): void {
    this.text = this.text.replace(BLOCK_OR_COMMENT, (match) =>
      match.startsWith(CDKTF_NOTE_HEADING.split("\n")[0]) ? "" : match,
    );
    const mentions = addresses.map((address) => `provider "${address}" {\n  constraints = ">= 0.0.0"\n}\n`);
    this.append(`${CDKTF_NOTE_HEADING}${mentions.join("")}*/\n`);
  }

  save(): void {
    if (this.text !== this.original) writeFileAtomic.sync(this.path, this.text, { fsync: false });
  }

  private append(block: string): void {
    this.text = this.text.trim() ? `${this.text.trimEnd()}\n\n${block}` : block;
  }
}
