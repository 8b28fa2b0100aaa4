import type { ScalarTag } from "yaml";
import type { YamlOptions } from "../../core/user-file";

function scalar(type: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag {
  return { tag: `tag:yaml.org,2002:${type}`, default: true, test, resolve };
}

function integer(text: string): number {
  const digits = text.replace(/[-+_]/g, "");
  // A leading zero means octal, as in `defaultMode: 0644`.
  const magnitude = /^0[0-7]+$/.test(digits) ? parseInt(digits, 8) : Number(digits);
  return text.startsWith("-") ? -magnitude : magnitude;
}

/** kubectl's YAML is 1.1 without its dates and its numbers in base 60, so neither of the parser's own schemas fits. */
export const KUBECTL_YAML: YamlOptions = {
  lenient: true,
  schema: "failsafe",
  customTags: [
    "null",
    scalar("bool", /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/, () => true),
    scalar("bool", /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/, () => false),
    scalar("int", /^[-+]?(0[xX][\da-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+|\d[\d_]*)$/, integer),
    scalar("float", /^[-+]?(\.\d+|\d[\d_]*(\.[\d_]*)?)([eE][-+]?\d+)?$/, (text) => {
      // A short commit id, such as 1e99999, is too large for a number and stays text.
      const value = Number(text.replaceAll("_", ""));
      return Number.isFinite(value) ? value : text;
    }),
    { tag: "tag:yaml.org,2002:binary", resolve: (text: string) => Buffer.from(text, "base64").toString() },
    { tag: "tag:yaml.org,2002:timestamp", resolve: (text: string) => text },
  ],
};
