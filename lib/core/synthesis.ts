import * as path from "node:path";
import type { ISynthesisSession, TerraformStack } from "cdktf";

/** Where synth has put a stack. */
export interface SynthesizedStack {
  readonly directory: string;
  /** Its `cdk.tf.json`, or its HCL. */
  readonly file: string;
}

export function beforeSynthesis(stack: TerraformStack, action: () => void): void {
  const inner = stack.synthesizer;
  replaceSynthesizer(stack, (session) => {
    action();
    inner.synthesize(session);
  });
}

/** Calls `action` once the stack's file is written. Further calls with the same `name` for that stack do nothing. */
export function afterSynthesis(stack: TerraformStack, name: string, action: (output: SynthesizedStack) => void): void {
  const inner = stack.synthesizer;
  const mark = Symbol.for(`cdktf-kubecreds.${name}`);
  if (mark in inner) return;
  replaceSynthesizer(stack, (session) => {
    inner.synthesize(session);
    const { workingDirectory, synthesizedStackPath } = session.manifest.forStack(stack);
    action({
      directory: path.join(session.outdir, workingDirectory),
      file: path.join(session.outdir, synthesizedStackPath),
    });
  });
  Object.assign(stack.synthesizer, { [mark]: true });
}

/** Built on the earlier one, so that it keeps its marks. */
function replaceSynthesizer(stack: TerraformStack, synthesize: (session: ISynthesisSession) => void): void {
  stack.synthesizer = Object.assign(Object.create(stack.synthesizer), { synthesize });
}
