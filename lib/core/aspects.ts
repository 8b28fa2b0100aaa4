import { Aspects, IAspect, TerraformStack } from "cdktf";

/** Has `aspect` visit the stack at synth, even if the stack comes from another copy of the framework, such as cdktn. */
export function addAspect(stack: TerraformStack, aspect: IAspect): void {
  if (isFromOurCopy(stack)) return Aspects.of(stack).add(aspect);
  // Each copy keeps its aspects under a private symbol, and silently ignores those of another.
  const inner = stack.synthesizer;
  stack.synthesizer = {
    synthesize(session) {
      for (const construct of stack.node.findAll()) aspect.visit(construct);
      inner.synthesize(session);
    },
  };
}

function isFromOurCopy(stack: TerraformStack): boolean {
  return stack instanceof TerraformStack;
}
