// An ESLint rule that keeps the imports of lib/ pointing one way. The allow-list is in eslint.config.mjs.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import ts from "typescript";

const TYPE_ONLY = /^(?:import|export) type\b[^;]*;|\btypeof import\([^)]*\)/gm;
const FRAMEWORK = /^(cdktf|constructs)(\/|$)|^@cdktf\//;

function resolveImport(importer, specifier) {
  const path = resolve(dirname(importer), specifier.replace(/\.js$/, ""));
  return [`${path}.ts`, join(path, "index.ts")].find(existsSync) ?? path;
}

const importsIn = (text) => ts.preProcessFile(text, true, true).importedFiles;

/** Types are erased, so they cannot make the order of loading matter, and may refer to each other. */
const runtimeImportsIn = (text) => importsIn(text.replace(TYPE_ONLY, (statement) => " ".repeat(statement.length)));

const scanned = new Map();

function filesLoadedBy(file) {
  if (!file.endsWith(".ts") || !existsSync(file)) return [];
  const text = readFileSync(file, "utf8");
  if (scanned.get(file)?.text !== text) {
    const local = runtimeImportsIn(text).filter(({ fileName }) => fileName.startsWith("."));
    scanned.set(file, { text, files: local.map(({ fileName }) => resolveImport(file, fileName)) });
  }
  return scanned.get(file).files;
}

function pathBetween(from, to, next, visited = new Set()) {
  if (from === to) return [to];
  if (visited.has(from)) return undefined;
  visited.add(from);
  for (const step of next(from)) {
    const rest = pathBetween(step, to, next, visited);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

/** `allowed` gives each folder of `root` what it may import: other folders, single files of them, "cdktf" and "cdktf/lib". */
export function layersRule(root, allowed) {
  for (const [folder, imports] of Object.entries(allowed)) {
    for (const other of imports) {
      const cycle = pathBetween(other, folder, (name) => allowed[name] ?? [dirname(name)]);
      if (cycle) throw new Error(`The allow-list has a cycle: ${[folder, ...cycle].join(" → ")}.`);
    }
  }
  const nameOf = (file) => relative(root, file).replaceAll(sep, "/");
  const folderOf = (file) => nameOf(file).split("/")[0];

  function refusal(importer, specifier) {
    const folder = folderOf(importer);
    const unlessAllowed = (target) =>
      target === folder || allowed[folder].includes(target)
        ? undefined
        : `${folder} may not import ${target}. It may import: ${allowed[folder].join(", ") || "nothing"}.`;

    if (specifier.startsWith("cdktf/lib")) return unlessAllowed("cdktf/lib");
    if (FRAMEWORK.test(specifier)) return unlessAllowed("cdktf");
    if (/^cdktf-kubecreds(\/|$)/.test(specifier)) return "Import the file itself, and not the package.";
    if (!specifier.startsWith(".")) return undefined;
    const target = resolveImport(importer, specifier);
    const [, owner] = /^(.*\/)private\//.exec(nameOf(target)) ?? [];
    if (owner && !nameOf(importer).startsWith(owner)) return `${owner}private is for ${owner} alone.`;
    return allowed[folder].includes(nameOf(target)) ? undefined : unlessAllowed(folderOf(target));
  }

  function cycleThrough(importer, specifier) {
    const cycle = specifier.startsWith(".") && pathBetween(resolveImport(importer, specifier), importer, filesLoadedBy);
    return cycle ? `This import makes a cycle: ${[importer, ...cycle].map(nameOf).join(" → ")}.` : undefined;
  }

  return {
    create: (context) => ({
      Program() {
        const { filename, sourceCode } = context;
        const report = (index, message) => context.report({ loc: sourceCode.getLocFromIndex(index), message });
        if (!Object.hasOwn(allowed, folderOf(filename))) {
          return report(0, `${folderOf(filename)} has no allow-list. Add one to eslint.config.mjs.`);
        }
        const atRuntime = new Set(runtimeImportsIn(sourceCode.text).map(({ pos }) => pos));
        for (const { fileName, pos } of importsIn(sourceCode.text)) {
          const message = refusal(filename, fileName) ?? (atRuntime.has(pos) && cycleThrough(filename, fileName));
          if (message) report(pos, message);
        }
      },
    }),
  };
}
