import type * as Jsonc from "jsonc-parser";
import { isMapping } from "../../rules/mapping";
import { readUserFile } from "../../core/user-file";

/** The text of a Docker `config.json`. Errors never quote it, as it holds the registry's password. */
export function readDockerConfigFile(path: string): string {
  const text = readUserFile(path);
  let config: unknown;
  try {
    config = JSON.parse(text);
  } catch {
    if (text.includes("{")) throw new Error(`${path}${firstFault(text)}. Kubernetes takes only strict JSON.`);
  }
  if (isMapping(config)) return text;
  throw new Error(`${path} is not a Docker config: it holds no JSON object. \`docker login\` writes one.`);
}

/** `JSON.parse` gives a place for only some faults, and quotes the text for the rest. */
function firstFault(text: string): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only a broken file needs it
  const jsonc = require("jsonc-parser") as typeof Jsonc;
  let fault = " is not valid JSON";
  const onError: Jsonc.JSONVisitor["onError"] = (code, offset, _length, line, column) => {
    const isClosing = /[}\]]/.test(text.charAt(offset)) && text.slice(0, offset).trimEnd().endsWith(",");
    const words = jsonc
      .printParseErrorCode(code)
      .replace(/(?<=.)[A-Z]/g, " $&")
      .toLowerCase();
    fault = `, line ${line + 1}, column ${column + 1}: not valid JSON: ${isClosing ? "remove the comma before this bracket" : words}`;
    throw new Error(fault);
  };
  try {
    jsonc.visit(text, { onError }, { disallowComments: true });
  } catch {
    // It stopped at the first fault, or the text is nested too deeply to tell.
  }
  return fault;
}
