import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram, terraformEnvironment } from "../../lib/emulator";

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "with spaces-"));
});
afterEach(() => rmSync(folder, { recursive: true }));

describe("with a PATH and a cache of its own", () => {
  const original = { ...process.env };
  const script = (name: string, body: string) =>
    writeFileSync(join(folder, "bin", name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });

  beforeEach(() => {
    mkdirSync(join(folder, "bin"));
    process.env = { ...original, PATH: join(folder, "bin"), KUBECREDS_CACHE_DIR: join(folder, "cache") };
  });
  afterEach(() => {
    process.env = original;
  });

  test("a program on PATH is used if new enough, and otherwise installed once from conda-forge", async () => {
    script("terraform", "echo Terraform v1.11.4");
    script("mamba", `echo "$@" >> "${folder}/log"; mkdir -p "$5/bin"; echo installed > "$5/bin/terraform"`);
    expect(await findProgram("terraform")).toBe(join(folder, "bin", "terraform"));

    const paths = await Promise.all([1, 2].map(() => findProgram("terraform", { minimumVersion: "1.14" })));
    expect(paths.map((path) => readFileSync(path, "utf8"))).toEqual(["installed\n", "installed\n"]);
    expect(readFileSync(join(folder, "log"), "utf8")).toMatch(
      /^create .* --override-channels --channel conda-forge terraform>=1\.14\n$/,
    );
  });

  test("with no installer, the message says what to install", async () => {
    await expect(findProgram("tofu")).rejects.toThrow(/Cannot find tofu 1\.11 or later on PATH\. Install micromamba/);
  });

  test("a failed installation gives its reason and leaves nothing in the cache", async () => {
    script("conda", 'mkdir -p "$5/bin"; echo "no network" >&2; exit 1');
    await expect(findProgram("etcd")).rejects.toThrow(/Cannot install etcd.*no network/s);
    expect(readdirSync(join(folder, "cache"))).toEqual([]);
  });

  test("an unknown name or version is refused", async () => {
    await expect(findProgram("helm" as any)).rejects.toThrow('Unknown program "helm"');
    await expect(findProgram("tofu", { minimumVersion: "new" })).rejects.toThrow('such as "1.14", not "new"');
    await expect(terraformEnvironment(["aws" as any])).rejects.toThrow('Unknown provider "aws"');
  });
});
