// Builds the provider into bundle/: a zip as Terraform installs it, and a manifest that describes it.
// The same sources always give the same bytes.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, type Plugin } from "esbuild";
import { zipSync } from "fflate";
import { parse } from "protobufjs";
import { type BundleManifest, MANIFEST_FILE } from "../lib/bindings/install/bundle";
import { licenceNotices, NOTICES_FILE, ROOT } from "./licences";

const EXECUTABLE = "terraform-provider-ovhkube";

type Files = Record<string, Uint8Array>;

const protoDescriptors: Plugin = {
  name: "proto-descriptors",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.proto$/ }, ({ path }) => ({
      contents: JSON.stringify(parse(readFileSync(path, "utf8")).root),
      loader: "json",
    })),
};

/** The files of the plugin whose provider starts at `entryPoint`. */
export async function compilePlugin(entryPoint: string): Promise<Files> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: {
      [EXECUTABLE]: "lib/plugin/wire/launcher.ts",
      provider: entryPoint,
    },
    outdir: "bundle",
    // The extension keeps them CommonJS inside a project whose package.json says "type": "module".
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    // Only the proxy-url of a user's kubeconfig needs it, and the provider reads none.
    external: ["socks-proxy-agent"],
    target: "node20.19",
    // ES modules can be stripped of what is not used.
    mainFields: ["module", "main"],
    // Names are kept and lines are short, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: "eof",
    plugins: [protoDescriptors],
    metafile: true,
    write: false,
  });
  return {
    ...Object.fromEntries(outputFiles.map((file) => [basename(file.path), file.contents])),
    [NOTICES_FILE]: Buffer.from(licenceNotices("This provider contains the following libraries.", metafile)),
  };
}

/** Terraform's "h1" checksum: a hash of the listing that `sha256sum` would print. */
function checksum(files: Files): Buffer {
  const sha256 = (data: Uint8Array | string): Buffer => createHash("sha256").update(data).digest();
  const listing = Object.keys(files)
    .sort()
    .map((name) => `${sha256(files[name]).toString("hex")}  ${name}\n`);
  return sha256(listing.join(""));
}

function zip(files: Files): Uint8Array {
  const unix = 3;
  const mode = (name: string): number => (name.startsWith(EXECUTABLE) ? 0o755 : 0o644);
  return zipSync(
    Object.fromEntries(
      Object.entries(files).map(([name, data]) => [name, [data, { os: unix, attrs: mode(name) << 16 }]]),
    ),
    // A zip records local time, so a local date gives the same bytes in every time zone.
    { mtime: new Date(2000, 0, 1) },
  );
}

/** Replaces the bundle in `directory`. A reader sees the old one or the new one, whole. */
export function writeBundle(files: Files, directory: string): BundleManifest {
  const hash = checksum(files);
  const { version: packageVersion } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  // Terraform's plugin cache is keyed on the version, so two builds must never share one.
  const version = `${packageVersion}+${hash.toString("hex").slice(0, 12)}`;
  const manifest = { version, checksum: `h1:${hash.toString("base64")}`, archive: `ovhkube-${version}.zip` };
  const contents = {
    [manifest.archive]: zip(files),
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
  void compilePlugin("lib/provider/main.ts").then((files) => {
    console.log(`Bundled the provider, version ${writeBundle(files, join(ROOT, "bundle")).version}.`);
  });
}
