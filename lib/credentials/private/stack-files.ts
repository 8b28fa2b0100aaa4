import * as path from "node:path";
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import { Construct } from "constructs";
import { perStack } from "../../cluster/private/per-stack";

/** Has synth call `write` for the entry `name` of the stack's folder, once. Returns the path that Terraform uses. */
export function inStackFolder(scope: Construct, name: string, write: (location: string) => void): string {
  return perStack(scope, name, (stack) => {
    addCustomSynthesis(new Construct(stack, name), {
      onSynthesize: ({ outdir, manifest }) => write(path.join(outdir, manifest.forStack(stack).workingDirectory, name)),
    });
    return `./${name}`;
  });
}
