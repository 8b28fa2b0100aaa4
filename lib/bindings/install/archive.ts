import { createHash } from "node:crypto";
import { zipSync } from "fflate";
import type { Bundle } from "./bundle";

/** Terraform runs the file of a provider's archive whose name starts with this. */
export const EXECUTABLE = "terraform-provider-ovhkube";

export type Files = Record<string, Uint8Array>;

/** Packs a provider as Terraform installs it. The same files always give the same bytes. */
export function packProvider(files: Files, packageVersion: string, options: { compress: boolean }): Bundle {
  const hash = checksum(files);
  // Terraform's plugin cache is keyed on the version, so two builds must never share one.
  const version = `${packageVersion}+${hash.toString("hex").slice(0, 12)}`;
  return {
    version,
    checksum: `h1:${hash.toString("base64")}`,
    archive: `ovhkube-${version}.zip`,
    contents: zip(files, options.compress),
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

function zip(files: Files, compress: boolean): Buffer {
  const unix = 3;
  const mode = (name: string): number => (name.startsWith(EXECUTABLE) ? 0o755 : 0o644);
  const { buffer, byteOffset, length } = zipSync(
    Object.fromEntries(
      Object.entries(files).map(([name, data]) => [name, [data, { os: unix, attrs: mode(name) << 16 }]]),
    ),
    // A zip records local time, so a local date gives the same bytes in every time zone.
    { mtime: new Date(2000, 0, 1), level: compress ? 6 : 0 },
  );
  return Buffer.from(buffer, byteOffset, length);
}
