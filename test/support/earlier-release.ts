import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { buildSync } from "esbuild";

const ROOT = path.join(__dirname, "../..");

/** False in a shallow clone, and in a copy with no git history. */
export const hasCommit = (commit: string) =>
  spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: ROOT }).status === 0;

/** Builds the library and its provider as they were at a commit, which the checkout's history must hold. */
export function buildRelease(commit: string) {
  if (!hasCommit(commit)) {
    throw new Error(
      `This test builds commit ${commit}, which is not here. Use a git clone, and run \`git fetch --unshallow\`.`,
    );
  }
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-release-"));
  const archive = path.join(folder, "sources.tar");
  execFileSync("git", ["archive", "-o", archive, commit, "lib", "scripts", "package.json"], { cwd: ROOT });
  execFileSync("tar", ["-xf", archive], { cwd: folder });
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(folder, "node_modules"));
  buildSync({ absWorkingDir: folder, entryPoints: ["lib/**/*.ts"], outdir: "dist", format: "cjs", platform: "node" });
  execFileSync(path.join(ROOT, "node_modules/.bin/tsx"), ["scripts/bundle-provider.ts"], { cwd: folder });
  return {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- it has only just been built
    library: require(path.join(folder, "dist")),
    remove: () => fs.rmSync(folder, { recursive: true }),
  };
}
