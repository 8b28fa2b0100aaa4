// Keeps the imports of lib/ pointing one way. `npm run lint` checks it, and docs/architecture.md gives the reasons.
const { readdirSync } = require("node:fs");

const construct = ["cdktf", "bindings", "core", "kube", "rules"];
const constructFolders = ["access", "cluster", "connection", "nutanix", "openshift", "workspace"];

// What each folder of lib/ may import: folders above it in this table, or single files of them. "cdktf" includes
// constructs and the prebuilt providers, and "cdktf/lib" is cdktf's internals.
const allowedImports = {
  rules: [],
  http: ["rules"],
  core: ["cdktf", "cdktf/lib", "rules"],
  kube: ["core/user-file.ts", "http", "rules"],
  bindings: ["cdktf", "core", "rules"],
  connection: construct,
  cluster: [...construct, "connection"],
  access: [...construct, "connection"],
  workspace: [...construct, "connection", "access"],
  nutanix: [...construct, "connection"],
  openshift: [...construct, "connection", "nutanix"],
  "index.ts": [...constructFolders, "bindings", "core/addresses.ts"],
  audit: ["core/user-file.ts", "kube", "rules"],
  ovh: ["http", "kube", "rules"],
  plugin: [],
  provider: ["plugin", "ovh", "http", "kube", "rules"],
  emulator: [],
  operations: ["audit", "core/inventory-format.ts", "core/user-file.ts", "http", "kube", "ovh", "rules"],
  cli: [...constructFolders, "audit", "bindings", "core", "emulator", "http", "kube", "operations", "ovh", "rules"],
};

const FRAMEWORK = {
  cdktf: "^node_modules/(cdktf/lib/index\\.|constructs/|@cdktf/)",
  "cdktf/lib": "^node_modules/cdktf/",
};
const pathOf = (name) => FRAMEWORK[name] ?? `^lib/${name}(/|$)`;
const folders = Object.keys(allowedImports);
const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

const layers = folders.map((folder, position) => {
  const allowed = allowedImports[folder];
  const upward = allowed.find((name) => folders.indexOf(name.split("/")[0]) >= position);
  if (upward) throw new Error(`${folder} may not import ${upward}, which is not above it in the table.`);
  return forbid(
    `imports-of-${folder}`,
    `${folder} may import: ${allowed.join(", ") || "nothing"}.`,
    { path: pathOf(folder) },
    { path: ["^lib/", ...Object.values(FRAMEWORK)], pathNot: [folder, ...allowed].map(pathOf) },
  );
});

const privateFolders = readdirSync("lib", { recursive: true })
  .filter((name) => name.endsWith("/private"))
  .map((name) => {
    const owner = name.slice(0, -"/private".length);
    return forbid("private", `${name} is for ${owner} alone.`, { pathNot: pathOf(owner) }, { path: pathOf(name) });
  });

module.exports = {
  forbidden: [
    ...layers,
    ...privateFolders,
    forbid("unknown-folder", "Add this folder to .dependency-cruiser.cjs.", { pathNot: folders.map(pathOf) }, {}),
    forbid(
      "outside-lib",
      "Import a file of lib/ by its path, or an installed package.",
      {},
      { dependencyTypesNot: ["core"], pathNot: ["^lib/", "^node_modules/", "^package\\.json$"] },
    ),
    forbid(
      "cycle",
      "A cycle makes the order of loading matter. Types are erased, so `import type` makes none.",
      {},
      { circular: true, viaOnly: { dependencyTypesNot: ["type-only", "type-import"] } },
    ),
  ],
  options: {
    doNotFollow: { path: "^(?!lib/)" },
    tsPreCompilationDeps: true,
    preserveSymlinks: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["require", "node", "default"] },
  },
};
