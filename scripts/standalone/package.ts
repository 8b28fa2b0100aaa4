// Builds one executable that is both `kubecreds` and the provider, from the Node that runs this script.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { MODULE_FILE } from "../../lib/bindings/install/bundle";
import { currentPlatform, VERSION_ASSET } from "../../lib/bindings/install/distribution";
import { version } from "../../package.json";
import { BUNDLING, compilePlugin, packModule } from "../bundle-provider";
import { licenceNotices, NOTICES_FILE, ROOT } from "../licences";
import { cacheAsset, compile, type Program, sourceAsset } from "./programs";

/** Node looks for this marker in its own executable, and postject switches it on. */
const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

/** Such a Node is a small program that loads `libnode`, which a machine with no Node lacks. */
export const isSharedNode = "node_shared" in process.config.variables && process.config.variables.node_shared === true;

const COMMAND = "lib/cli/main.ts";

type Assets = Record<string, string | Uint8Array>;

/** Messages suggest commands, and whoever runs this executable may have no npx. */
const withoutNpx: Plugin = {
  name: "without-npx",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: fs.readFileSync(path, "utf8").replaceAll("npx kubecreds", "kubecreds"),
      loader: "ts",
    })),
};

const withoutSubcommands: Plugin = {
  name: "without-subcommands",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\// }, ({ path, importer }) => {
      const isSubcommand = importer === join(ROOT, COMMAND) && !["./exit", "./kubeconfig/credential"].includes(path);
      return isSubcommand ? { external: true } : undefined;
    }),
};

/** esbuild follows every `require`, so what is loaded on first use is included, and still runs only on first use. */
async function bundle(entryPoint: string, ...plugins: Plugin[]): Promise<{ source: string; notices: string }> {
  const { outputFiles, metafile } = await build({
    ...BUNDLING,
    entryPoints: [entryPoint],
    plugins: [withoutNpx, ...plugins],
    supported: { "dynamic-import": false },
    // Only the npm package looks for its own folder.
    logOverride: { "require-resolve-not-external": "silent" },
    metafile: true,
    write: false,
  });
  const source = outputFiles[0].text.replace(/^#!.*/, "");
  const lookup = /.*\b__dirname\b.*/.exec(source);
  if (lookup) throw new Error(`The executable has no files beside it, but ${entryPoint} looks for one:\n${lookup[0]}`);
  return { source, notices: licenceNotices("The command contains the following libraries.", metafile) };
}

function programAssets(program: Program, source: string): Assets {
  return { [sourceAsset(program)]: source, [cacheAsset(program)]: compile(program, source).createCachedData() };
}

function writeExecutable(executable: string, entry: string, assets: Assets): void {
  const scratch = fs.mkdtempSync(join(tmpdir(), "kubecreds-standalone-"));
  const run = (program: string, ...args: string[]): unknown =>
    execFileSync(program, args, { cwd: scratch, stdio: "pipe" });
  const config = {
    main: "entry.cjs",
    output: "blob",
    disableExperimentalSEAWarning: true,
    assets: Object.fromEntries(Object.keys(assets).map((name) => [name, name])),
  };
  const isMac = process.platform === "darwin";
  try {
    const files = { ...assets, [config.main]: entry, "config.json": JSON.stringify(config) };
    for (const [name, data] of Object.entries(files)) fs.writeFileSync(join(scratch, name), data);
    run(process.execPath, "--experimental-sea-config", "config.json");

    // Renamed at the end, so that a failed build never leaves a plain Node under the command's name.
    const unfinished = `${executable}.tmp`;
    fs.copyFileSync(process.execPath, unfinished);
    fs.chmodSync(unfinished, 0o755);
    if (isMac) run("codesign", "--remove-signature", unfinished);
    const flags = ["--sentinel-fuse", FUSE, "--macho-segment-name", "NODE_SEA"];
    run(process.execPath, require.resolve("postject/dist/cli.js"), unfinished, "NODE_SEA_BLOB", "blob", ...flags);
    if (isMac) run("codesign", "--sign", "-", unfinished);
    fs.renameSync(unfinished, executable);
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
}

/** Writes the executable and its licence notices into `directory`, which is an absolute path. Returns the executable. */
export async function buildStandalone(directory: string): Promise<string> {
  if (isSharedNode) {
    throw new Error(`${process.execPath} needs libnode, so it cannot stand alone. Build with a Node from nodejs.org.`);
  }
  const [entry, command, bare, plugin] = await Promise.all([
    bundle("scripts/standalone/entry.ts"),
    bundle(COMMAND),
    bundle(COMMAND, withoutSubcommands),
    compilePlugin("lib/provider/main.ts"),
  ]);
  const text = (name: string): string => Buffer.from(plugin[name]).toString();

  const executable = join(directory, "kubecreds");
  fs.mkdirSync(directory, { recursive: true });
  writeExecutable(executable, entry.source, {
    ...programAssets("command", command.source),
    ...programAssets("bare", bare.source),
    ...programAssets("provider", text("provider.cjs")),
    [MODULE_FILE]: packModule(),
    [VERSION_ASSET]: version,
  });
  const node = `This executable contains Node.js: https://github.com/nodejs/node/blob/${process.version}/LICENSE\n`;
  fs.writeFileSync(join(directory, NOTICES_FILE), [node, command.notices, text(NOTICES_FILE)].join("\n"));
  return executable;
}

if (require.main === module) {
  void buildStandalone(join(ROOT, "artifacts", "standalone", currentPlatform().join("-"))).then((executable) => {
    console.log(`Built ${executable}, ${Math.round(fs.statSync(executable).size / 1e6)} MB.`);
  });
}
