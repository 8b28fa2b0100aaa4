import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isMapping } from "../../rules/mapping";
import type { Values } from "../project/plan";
import type { Stack } from "../project/stacks";
import { type HclBody, parseHcl } from "./hcl";

const OVERRIDE_FILE = /(^|_)override\.\w+(\.json)?$/;
/** The blocks that the pipeline reads, each with the number of its labels. */
const LABELS: Record<string, number | undefined> = {
  ...{ resource: 2, data: 2, ephemeral: 2 },
  ...{ module: 1, variable: 1, output: 1, provider: 1, locals: 0 },
};

interface Declaration {
  /** The block's type, and then its labels. */
  readonly path: string[];
  readonly values: Values;
}

/** The files of the module in `directory`, in the order in which the engine reads them. */
export function configurationFiles(directory: string, isOpenTofu: boolean): string[] {
  const names = readdirSync(directory).filter((name) => !name.startsWith("."));
  const isRead = (name: string): boolean => {
    if (/\.tofu(\.json)?$/.test(name)) return isOpenTofu;
    const isShadowed = isOpenTofu && names.includes(name.replace(/\.tf(?=(\.json)?$)/, ".tofu"));
    return /\.tf(\.json)?$/.test(name) && !isShadowed;
  };
  return names
    .filter(isRead)
    .sort()
    .sort((a, b) => Number(OVERRIDE_FILE.test(a)) - Number(OVERRIDE_FILE.test(b)))
    .map((name) => join(directory, name));
}

/** The files of the child modules that `init` has installed. */
export function childModuleFiles(directory: string, isOpenTofu: boolean): string[] {
  const manifest = resolve(directory, process.env.TF_DATA_DIR || ".terraform", "modules", "modules.json");
  if (!existsSync(manifest)) return [];
  const { Modules: modules } = JSON.parse(readFileSync(manifest, "utf8")) as { Modules: { Dir: string }[] };
  return [...new Set(modules.map(({ Dir }) => resolve(directory, Dir)))]
    .filter((folder) => folder !== directory && existsSync(folder))
    .flatMap((folder) => configurationFiles(folder, isOpenTofu));
}

/** A root module's own blocks, as Terraform's JSON would have them. */
export function readConfiguration(files: string[]): Stack["configuration"] {
  const configuration: Values = {};
  const providers: Record<string, Values[]> = {};
  for (const { path, values } of files.flatMap(declarationsIn)) {
    if (path[0] === "provider") {
      const blocks = (providers[path[1]] ??= []);
      const overridden = blocks.find(({ alias }) => alias === values.alias);
      if (overridden) Object.assign(overridden, values);
      else blocks.push(values);
    } else {
      const block = path.reduce((parent, name) => (parent[name] ??= Object.create(null)) as Values, configuration);
      Object.assign(block, values);
    }
  }
  return { ...configuration, provider: providers };
}

function declarationsIn(file: string): Declaration[] {
  const text = new TextDecoder().decode(readFileSync(file));
  if (file.endsWith(".json")) return declarationsInJson(parseJson(text, file), []);
  return parseHcl(text, file)
    .blocks.filter(({ type, labels }) => LABELS[type] === labels.length)
    .map(({ type, labels, body }) => ({
      path: [type, ...labels],
      // JSON has a variable's type as bare text.
      values: { ...valuesOf(body), ...(type === "variable" && { type: body.arguments.type }) },
    }));
}

function declarationsInJson(value: unknown, path: string[]): Declaration[] {
  if (Array.isArray(value)) return value.flatMap((each) => declarationsInJson(each, path));
  if (!isMapping(value) || (path.length > 0 && LABELS[path[0]] === undefined)) return [];
  if (path.length - 1 === LABELS[path[0]]) return [{ path, values: value }];
  return Object.entries(value).flatMap(([name, inner]) => declarationsInJson(inner, [...path, name]));
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message would quote the file, which may hold credentials.
    throw new Error(`${file} is not JSON in UTF-8. "terraform validate" says why.`);
  }
}

function valuesOf(body: HclBody): Values {
  const values: Values = Object.fromEntries(
    Object.entries(body.arguments).map(([name, text]) => [name, valueOf(text)]),
  );
  for (const { type, body: inner } of body.blocks) values[type] = [values[type] ?? [], valuesOf(inner)].flat();
  return values;
}

function valueOf(expression: string): unknown {
  const isLiteral = /^(true|false|null|0|[1-9]\d*|"([^"\\$%\p{Cc}]|[$%](?!\{))*")$/u.test(expression);
  return isLiteral ? JSON.parse(expression) : `\${${expression}}`;
}
