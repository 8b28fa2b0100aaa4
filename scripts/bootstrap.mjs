// Installs the npm packages if they are missing or stale. It runs before they exist, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function checkNode() {
  const [needed] = readJson("package.json").engines.node.match(/[\d.]+/);
  if (process.versions.node.localeCompare(needed, "en", { numeric: true }) < 0) {
    fail(`This needs Node ${needed} or later, and this is Node ${process.versions.node}.`);
  }
}

/** Compares contents and not dates, which a checkout changes. npm writes its record last, so half an install has none. */
function isInstalled() {
  if (!existsSync(join(root, "node_modules", ".package-lock.json"))) return false;
  const installed = readJson("node_modules", ".package-lock.json").packages;
  return Object.entries(readJson("package-lock.json").packages).every(([path, { version, optional }]) => {
    if (path === "" || (optional && !installed[path])) return true;
    return installed[path]?.version === version && existsSync(join(root, path));
  });
}

checkNode();
if (!isInstalled()) {
  console.error("Installing the npm packages...");
  const { status, error } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], {
    cwd: root,
    stdio: "inherit",
    // The command that called this one compiles next.
    env: { ...process.env, KUBECREDS_SKIP_COMPILE: "1" },
  });
  if (status !== 0) fail(`"npm ci" failed${error ? `: ${error.message}` : ". Its output above says why."}`);
}
