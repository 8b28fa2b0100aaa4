import { IConstruct } from "constructs";

/** The app's one `name`, made on first use, for what concerns several stacks. */
export function perApp<T>(scope: IConstruct, name: string, create: () => T): T {
  const slots = scope.node.root as unknown as Record<symbol, T | undefined>;
  return (slots[Symbol.for(`cdktf-kubecreds/${name}`)] ??= create());
}
