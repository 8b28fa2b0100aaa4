// Prints how long cdktf took to load, and how long cdktf and this package took together.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const load = process.argv[2] === "import" ? (name) => import(name) : require;

const start = performance.now();
await load("cdktf");
const cdktfMs = performance.now() - start;
const { Cluster, OvhKubeProvider } = await load("cdktf-kubecreds");
const bothMs = performance.now() - start;

if (!Cluster || !OvhKubeProvider) throw new Error("The package lacks its main exports.");
console.log(JSON.stringify({ cdktfMs, bothMs }));
