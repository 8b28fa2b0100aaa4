// Builds the provider into bundle/: a zip as Terraform installs it, a manifest that describes it, and the module.
// The same sources always give the same bytes.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { EXECUTABLE, type Files, packProvider } from "../lib/bindings/install/archive";
import { type BundleManifest, MANIFEST_FILE, MODULE_FILE } from "../lib/bindings/install/bundle";
import { version as packageVersion } from "../package.json";
import { compileProtos } from "./bundling/compile-protos";
import { trimLibraries } from "./bundling/trim-libraries";
import { licenceNotices, NOTICES_FILE, ROOT } from "./licences";

export const BUNDLING = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20.19",
  // Names are kept and lines are short, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "eof",
} satisfies BuildOptions;

const NO_NODE =
  "The ovhkube provider needs Node 20.19 or later, and there is no node on PATH. Install Node, or install the " +
  "provider with the standalone kubecreds executable, which needs none.";

/**
 * To the shell, these lines run the file with Node. To Node, they are a string and a comment. The message goes to
 * standard output, since that is all that Terraform shows of a plugin that does not start.
 */
const SHELL_HEADER = `#!/bin/sh
":" //; command -v node >/dev/null && exec node "$0" "$@"; echo "${NO_NODE}"; exit 1
;`;

/** Large libraries that the code loads on first use. In a file of its own, each is also parsed only then. */
const LAZY_LIBRARIES = ["yaml", "luxon", "https-proxy-agent", "socks-proxy-agent"];

function requireFromOwnFiles(libraries: string[]): Plugin {
  return {
    name: "require-from-own-files",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\w/ }, ({ path, kind }) =>
        kind !== "entry-point" && libraries.includes(path) ? { path: `./${path}.cjs`, external: true } : undefined,
      ),
  };
}

/** The files of the plugin whose provider starts at `entryPoint`. provider.cjs holds all but `lazyLibraries`. */
export async function compilePlugin(entryPoint: string, lazyLibraries: string[] = []): Promise<Files> {
  const { outputFiles, metafile } = await build({
    ...BUNDLING,
    entryPoints: {
      [EXECUTABLE]: "lib/plugin/wire/launcher.ts",
      provider: entryPoint,
      ...Object.fromEntries(lazyLibraries.map((name) => [name, require.resolve(name)])),
    },
    outdir: "bundle",
    // The extension keeps them CommonJS inside a project whose package.json says "type": "module".
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    // ES modules can be stripped of what is not used.
    mainFields: ["module", "main"],
    plugins: [compileProtos, trimLibraries, requireFromOwnFiles(lazyLibraries)],
    metafile: true,
    write: false,
  });
  const files = Object.fromEntries(outputFiles.map((file) => [basename(file.path), file.contents]));
  const launcher = `${EXECUTABLE}.cjs`;
  return {
    ...files,
    [launcher]: Buffer.concat([Buffer.from(SHELL_HEADER), files[launcher]]),
    [NOTICES_FILE]: Buffer.from(licenceNotices("This provider contains the following libraries.", metafile)),
  };
}

/** The files of the Terraform module, as the JSON that `install-provider` reads. */
export function packModule(): string {
  const directory = join(ROOT, "terraform-module");
  const names = readdirSync(directory).filter((name) => name.endsWith(".tf"));
  return JSON.stringify(Object.fromEntries(names.map((name) => [name, readFileSync(join(directory, name), "utf8")])));
}

/** Replaces the bundle in `directory`. A reader sees the old one or the new one, whole. */
export function writeBundle(files: Files, directory: string): BundleManifest {
  const { contents: archive, ...manifest } = packProvider(files, packageVersion, { compress: true });
  const contents = {
    [manifest.archive]: archive,
    [MODULE_FILE]: packModule(),
    [NOTICES_FILE]: files[NOTICES_FILE],
    [MANIFEST_FILE]: JSON.stringify(manifest, null, 2) + "\n",
  };

  mkdirSync(directory, { recursive: true });
  const outdated = readdirSync(directory).filter((name) => name.endsWith(".zip") && name !== manifest.archive);
  for (const [name, data] of Object.entries(contents)) {
    const temporary = join(directory, `${name}.${process.pid}.tmp`);
    writeFileSync(temporary, data);
    renameSync(temporary, join(directory, name));
  }
  for (const name of outdated) rmSync(join(directory, name), { force: true });
  return manifest;
}

if (require.main === module) {
  void compilePlugin("lib/provider/main.ts", LAZY_LIBRARIES).then((files) => {
    console.log(`Bundled the provider, version ${writeBundle(files, join(ROOT, "bundle")).version}.`);
  });
}
