import { DefaultTokenResolver, StringConcat, TerraformResource, TerraformStack, Tokenization } from "cdktf";
import { IConstruct } from "constructs";

const REFERENCE = /[A-Za-z_][\w-]*(?:\.[\w-]+)+/g;
const NOT_MADE_BY_APPLY = /^(var|local|data|ephemeral|path|terraform)\./;
const resolver = new DefaultTokenResolver(new StringConcat());

/** What Terraform calls a resource, as in `terraform taint`. */
export function addressOf(resource: TerraformResource): string {
  return `${resource.terraformResourceType}.${resource.friendlyUniqueId}`;
}

/** `value` as it will stand in the synthesized JSON of the stack that holds `scope`. */
export function resolved<T>(scope: IConstruct, value: T): T {
  return Tokenization.resolve(value, { scope: TerraformStack.of(scope), resolver });
}

/** The bare references in `value`, such as `local.token`. Dotted words in plain text are among them. */
export function referencesIn(scope: IConstruct, value: unknown): string[] {
  return JSON.stringify(resolved(scope, value)).match(REFERENCE) ?? [];
}

/** Whether `value` is nothing but an attribute of a resource, or an output of a module, in the stack of `scope`. */
export function isMadeInStack(scope: IConstruct, value: string): boolean {
  // Only while it is preparing does cdktf turn another stack's attribute into a read of that stack's state.
  const text = Tokenization.resolve(value, { scope: TerraformStack.of(scope), resolver, preparing: true });
  const reference = /^\$\{([^\s(){}]+)\}$/.exec(text)?.[1];
  return reference !== undefined && !NOT_MADE_BY_APPLY.test(reference);
}
