// Makes the compiled dist/ stand alone, so that the package needs only its peers.
// Each library goes into one file of dist/vendor, which is still loaded only by the code that requires it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join, relative } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { peerDependencies } from "../package.json";
import { licenceNotices, NOTICES_FILE, ROOT } from "./licences";

const DIST = join(ROOT, "dist");
const VENDOR = join(DIST, "vendor");
const LOADING = /\b(require|import)\("([^".][^"]*)"\)/g;

const common: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20.19",
  // Names are kept and lines are short, so that a stack trace can be read.
  minifyWhitespace: true,
  lineLimit: 200,
};

const packageOf = (specifier: string): string => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
const vendorName = (name: string): string => name.replace("@", "").replace("/", "-");

/** The provider has a bundle of its own, so its files are not shipped. */
function shippedFiles(): string[] {
  return readdirSync(DIST, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".js") && !/^(provider|plugin|vendor)\//.test(file))
    .map((file) => join(DIST, file));
}

/** Points each `require` of a library at dist/vendor, and returns what is required. */
function redirectLibraries(): string[] {
  const specifiers = new Set<string>();
  for (const file of shippedFiles()) {
    const text = readFileSync(file, "utf8").replace(LOADING, (call, loader: string, specifier: string) => {
      if (isBuiltin(specifier) || packageOf(specifier) in peerDependencies) return call;
      if (loader === "import") throw new Error(`${file} must load ${specifier} with require, for it to be bundled.`);
      specifiers.add(specifier);
      const path = relative(dirname(file), join(VENDOR, vendorName(packageOf(specifier))));
      return `require("./${path}.js")["${specifier}"]`;
    });
    writeFileSync(file, text);
  }
  return [...specifiers].sort();
}

/** The entry points of one package share a file, so that they share its classes. */
async function bundleLibraries(specifiers: string[]): Promise<void> {
  const entries: Plugin = {
    name: "entries",
    setup(bundler) {
      bundler.onResolve({ filter: /^entry:/ }, ({ path }) => ({ path, namespace: "entry" }));
      bundler.onLoad({ filter: /./, namespace: "entry" }, ({ path }) => {
        const wanted = specifiers.filter((specifier) => `entry:${packageOf(specifier)}` === path);
        const getters = wanted.map((specifier) => `get "${specifier}"() { return require("${specifier}"); }`);
        return { contents: `module.exports = { ${getters.join(", ")} };`, resolveDir: ROOT };
      });
    },
  };
  const { metafile } = await build({
    ...common,
    entryPoints: Object.fromEntries(specifiers.map(packageOf).map((name) => [vendorName(name), `entry:${name}`])),
    outdir: VENDOR,
    plugins: [entries],
    metafile: true,
  });
  writeFileSync(join(VENDOR, NOTICES_FILE), licenceNotices("This folder contains the following libraries.", metafile));
}

/** Every app loads the constructs, and Node reads one file much sooner than a hundred. */
async function bundleConstructs(): Promise<void> {
  const index = join(DIST, "index.js");
  const names = Object.keys(createRequire(index)(index));
  await build({
    ...common,
    entryPoints: [index],
    outfile: join(DIST, "constructs.js"),
    packages: "external",
    external: [join(VENDOR, "*")],
  });
  // To find the names that an ES module may import, Node scans this file, and any that it sees it pass on.
  writeFileSync(
    index,
    `const all = require("./constructs.js");\nmodule.exports = all;\n0 && (module.exports = { ${names.join(", ")} });\n`,
  );
}

async function main(): Promise<void> {
  const specifiers = redirectLibraries();
  if (specifiers.length === 0) throw new Error('dist/ is bundled already. Run "npm run compile".');
  await bundleLibraries(specifiers);
  await bundleConstructs();
}

void main();
