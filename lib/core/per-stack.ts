import { TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { supportCdktnStack } from "./cdktn";

/** The stack's one `name`, made on first use. A registered symbol lets two copies of this package share it. */
export function perStack<T>(scope: IConstruct, name: string, create: (stack: TerraformStack) => T): T {
  const stack = TerraformStack.of(scope);
  supportCdktnStack(stack);
  const slots = stack as unknown as Record<symbol, T | undefined>;
  return (slots[Symbol.for(`cdktf-kubecreds/${name}`)] ??= create(stack));
}

/** The app's one `name`, made on first use, for what concerns several stacks. */
export function perApp<T>(scope: IConstruct, name: string, create: () => T): T {
  const slots = scope.node.root as unknown as Record<symbol, T | undefined>;
  return (slots[Symbol.for(`cdktf-kubecreds/${name}`)] ??= create());
}
