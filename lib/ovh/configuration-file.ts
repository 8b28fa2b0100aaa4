import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const MAX_KIB = 256;

/** Values by section, then by key. */
export type Sections = Map<string, Map<string, string>>;

/** Where OVH's own tools look. Later files win. */
export function defaultConfigurationFiles(directory = "."): string[] {
  return ["/etc/ovh.conf", join(homedir(), ".ovh.conf"), resolve(directory, "ovh.conf")];
}

/** A missing file is an empty one. Errors never quote the content. */
export function readConfigurationFile(path: string): Sections {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return new Map();
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_KIB * 1024) throw new Error(`it is larger than the limit of ${MAX_KIB} KiB`);
  return parse(readFileSync(path, "utf8"));
}

// By hand, as npm's INI parsers do not read comments and quotes as OVH's Go client does.
function parse(text: string): Sections {
  const sections: Sections = new Map();
  let section: Map<string, string> | undefined;
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const line = untrimmed.trim();
    if (/^([#;]|$)/.test(line)) continue;
    const heading = /^\[(.+?)\]\s*([#;]|$)/.exec(line)?.[1].trim();
    const entry = /^([\w.-]+)\s*[=:](.*)$/s.exec(line);
    if (heading) {
      section = sections.get(heading) ?? new Map();
      sections.set(heading, section);
    } else if (!entry) {
      throw new Error(`line ${index + 1} is not a [section], a key=value pair or a comment in UTF-8`);
    } else {
      // A key that comes before any section means nothing to OVH's tools.
      section?.set(entry[1].toLowerCase(), valueOf(entry[1].toLowerCase(), entry[2]));
    }
  }
  return sections;
}

/**
 * Outside quotes, `#` or `;` starts a comment: nothing that OVH issues holds either. The secret for another OAuth2
 * server may, so one that does not begin as OVH's do ends only at a comment that follows a space.
 */
function valueOf(key: string, text: string): string {
  const quoted = /^\s*("""|["'`])(.*?)\1\s*([#;]|$)/.exec(text);
  if (quoted) return quoted[2];
  const isForeignSecret = key === "client_secret" && !/^\s*[\da-f]{16,}[#;]/.test(text);
  return text.split(isForeignSecret ? /\s[#;]/ : /[#;]/, 1)[0].trim();
}
