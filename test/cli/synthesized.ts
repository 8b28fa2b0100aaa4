import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { App, TerraformStack } from "cdktf";
import { OvhKubeProvider } from "../../lib";
import { readStacks } from "../../lib/operations/project/stacks";

/** Gives a function that synthesizes a project, and reads it back as the command does. */
export function useSynthesis() {
  const outdir = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds inventory "));
  afterAll(() => fs.rmSync(outdir, { recursive: true }));
  return (build: (addStack: (name: string) => TerraformStack) => void) => {
    const app = new App({ outdir, stackTraces: false, skipValidation: true });
    build((name) => {
      const stack = new TerraformStack(app, name);
      new OvhKubeProvider(stack, "ovh");
      return stack;
    });
    app.synth();
    return readStacks(outdir);
  };
}
