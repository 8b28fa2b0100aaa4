import { IAspect, TerraformStack } from "cdktf";
import { beforeSynthesis } from "./synthesis";
import { frameworkOf } from "./cdktn";

/** Has `aspect` visit the stack at synth, even if the stack comes from another copy of the framework, such as cdktn. */
export function addAspect(stack: TerraformStack, aspect: IAspect): void {
  // Each copy keeps its aspects under a private symbol, and silently ignores those of another.
  const framework = frameworkOf(stack);
  if (framework) return framework.Aspects.of(stack).add(aspect);
  beforeSynthesis(stack, () => stack.node.findAll().forEach((construct) => aspect.visit(construct)));
}
