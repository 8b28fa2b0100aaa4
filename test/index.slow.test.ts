import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as source from "../lib";

/** Runs a script on the compiled package, in a Node of its own, and returns the JSON that it prints. */
function evaluate(type: "commonjs" | "module", script: string, env: Record<string, string> = {}) {
  const options = { cwd: path.join(__dirname, ".."), env, encoding: "utf8" } as const;
  return JSON.parse(execFileSync(process.execPath, [`--input-type=${type}`, "--eval", script], options));
}

test("an ES module can import every export by name", () => {
  const names = evaluate("module", 'console.log(JSON.stringify(Object.keys(await import("cdktf-kubecreds"))))');
  expect(Object.keys(source)).toContain("OvhKubeCluster");
  expect(names).toEqual(expect.arrayContaining(Object.keys(source)));
});

test("a script can run the operations without cdktf", () => {
  const script = `
    const operations = require("cdktf-kubecreds/operations");
    const frameworkFiles = Object.keys(require.cache).filter((file) => /node_modules.(cdktf|constructs)\\b/.test(file));
    console.log(JSON.stringify({ names: Object.keys(operations), frameworkFiles }));`;
  const { names, frameworkFiles } = evaluate("commonjs", script);
  expect(names).toEqual(expect.arrayContaining(["rotate", "wipe", "revoke", "lockout", "audit", "OperationError"]));
  expect(frameworkFiles).toEqual([]);
});

test("the file that every app loads holds no code of the provider, the emulator or the command", () => {
  const bundled = fs.readFileSync(path.join(__dirname, "../dist/constructs.js"), "utf8");
  // The bundler labels each file that it takes in with its path.
  const folders = new Set([...bundled.matchAll(/"dist\/([\w-]+)\/[^"]+\.js"/g)].map(([, folder]) => folder));
  expect(folders).toContain("cluster");
  expect(["provider", "plugin", "ovh", "emulator", "cli", "operations"].filter((name) => folders.has(name))).toEqual(
    [],
  );
});

test("an app loads only the libraries and prebuilt classes that it uses", () => {
  const outdir = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-load-"));
  const script = `
    const { App, TerraformStack } = require("cdktf");
    const seen = new Set(Object.keys(require.cache));
    const newFiles = () => Object.keys(require.cache).filter((file) => !seen.has(file) && seen.add(file));
    const { Cluster, KubeconfigReset, OvhKubeProvider } = require("cdktf-kubecreds");
    const app = new App({ outdir: process.env.OUTDIR });
    const stack = new TerraformStack(app, "main");
    new OvhKubeProvider(stack, "ovh");
    const cluster = new Cluster(stack, "prod", { region: "GRA11" });
    cluster.addNodePool("workers", { flavorName: "b3-8" });
    new KubeconfigReset(stack, "rotate", { cluster });
    app.synth();
    const clusterOnly = newFiles();
    cluster.connect();
    console.log(JSON.stringify({ clusterOnly, connected: newFiles() }));`;
  try {
    const { clusterOnly, connected } = evaluate("commonjs", script, { OUTDIR: outdir });
    const matching = (files: string[], pattern: RegExp) => files.flatMap((file) => pattern.exec(file)?.[0] ?? []);
    expect(clusterOnly).toContain(path.join(__dirname, "../dist/index.js"));
    expect(matching(clusterOnly, /(node_modules\/|dist\/vendor\/)(@cdktf|yaml|zod|hono|commander).*/)).toEqual([]);
    expect(matching(connected, /@cdktf\/.*/).sort()).toEqual([
      "@cdktf/provider-helm/lib/provider/index.js",
      "@cdktf/provider-kubernetes/lib/provider/index.js",
    ]);
  } finally {
    fs.rmSync(outdir, { recursive: true });
  }
});
