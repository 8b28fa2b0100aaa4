import * as fs from "node:fs";
import * as path from "node:path";
import * as prettier from "prettier";
import { bindingFiles } from "./bindings";
import { providerReference } from "./provider-reference";

const root = path.join(__dirname, "../..");

async function main(): Promise<void> {
  const bindings = path.join(root, "lib/bindings/generated");
  const files = bindingFiles();
  fs.mkdirSync(bindings, { recursive: true });
  for (const stale of fs.readdirSync(bindings).filter((name) => !(name in files)))
    fs.rmSync(path.join(bindings, stale));
  for (const [name, source] of Object.entries(files)) {
    const filepath = path.join(bindings, name);
    fs.writeFileSync(
      filepath,
      await prettier.format(source, { ...(await prettier.resolveConfig(filepath)), filepath }),
    );
  }
  fs.writeFileSync(path.join(root, "docs/reference-provider.md"), providerReference());
}

void main();
