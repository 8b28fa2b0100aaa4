import * as path from "node:path";
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import { Construct } from "constructs";
import { perStack } from "./per-stack";

/** Has synth call `write` with the path of `name` in the stack's folder, once however many constructs ask. */
export function writeInStackFolder(scope: Construct, name: string, write: (path: string) => void): void {
  perStack(scope, name, (stack) => {
    const writer = new Construct(stack, name);
    addCustomSynthesis(writer, {
      onSynthesize: ({ outdir, manifest }) => write(path.join(outdir, manifest.forStack(stack).workingDirectory, name)),
    });
    return writer;
  });
}
