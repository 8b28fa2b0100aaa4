import * as path from "node:path";
import { IAspect, type ISynthesisSession, TerraformElement, TerraformStack } from "cdktf";
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import { Construct, IConstruct } from "constructs";
import { frameworkOf } from "./cdktn";
import { constructError } from "./errors";
import { perStack } from "./per-stack";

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

/** The new one inherits from the old, so that it still has the marks of `afterSynthesis`. */
function replaceSynthesizer(stack: TerraformStack, synthesize: (session: ISynthesisSession) => void): void {
  stack.synthesizer = Object.assign(Object.create(stack.synthesizer), { synthesize });
}

/** Has `aspect` visit the stack at synth, even if the stack comes from another copy of the framework, such as cdktn. */
export function addAspect(stack: TerraformStack, aspect: IAspect): void {
  // Each copy keeps its aspects under a private symbol, and silently ignores those of another.
  const framework = frameworkOf(stack);
  if (framework) return framework.Aspects.of(stack).add(aspect);
  beforeSynthesis(stack, () => stack.node.findAll().forEach((construct) => aspect.visit(construct)));
}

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

class JsonOnly extends TerraformElement {
  public toHclTerraform(): never {
    throw constructError(
      this.cdktfStack,
      "cdktf-kubecreds cannot be synthesized as HCL, since cdktf's HCL writer drops ephemeral blocks and quotes " +
        "lifecycle references. Leave out --hcl. For plain HCL, see `kubecreds install-provider`.",
    );
  }
}

export function refuseHcl(scope: IConstruct): void {
  perStack(scope, "json-only", (stack) => new JsonOnly(stack, "kubecreds-json-only"));
}
