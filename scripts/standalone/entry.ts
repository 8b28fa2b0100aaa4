// What the standalone executable runs first.
import { basename } from "node:path";
import { getAsset } from "node:sea";
import type { Provider } from "../../lib/plugin/wire/launch";
import { cacheAsset, compile, type Program, programFor, sourceAsset } from "./programs";

function load(program: Program): unknown {
  const script = compile(program, getAsset(sourceAsset(program), "utf8"), Buffer.from(getAsset(cacheAsset(program))));
  const loaded = { exports: {} };
  script.runInThisContext()(loaded, loaded.exports, require, process.execPath);
  return loaded.exports;
}

// The environment does not tell which is wanted: `kubecreds credential` inherits Terraform's plugin variables when the
// Kubernetes provider runs it.
if (basename(process.execPath).startsWith("terraform-provider-")) {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it loads Node's TLS, which the command may not need
  const { launch } = require("../../lib/plugin/wire/launch") as typeof import("../../lib/plugin/wire/launch");
  launch(() => load("provider") as Provider);
} else {
  load(programFor(process.argv.slice(2)));
}
