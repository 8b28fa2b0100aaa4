import { Fn, IAspect, IResolvable, TerraformLocal, TerraformOutput, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { named } from "./naming";
import { perStack } from "./per-stack";
import { referencesIn } from "./references";
import { addAspect } from "./synthesis";

/** Gives a sensitive expression a name, by which outputs that use it are recognised and marked sensitive. */
export function secretValue(scope: Construct, id: string, expression: string): string {
  const local = new TerraformLocal(scope, id, expression);
  keepOutputsSecret(scope, `local.${local.friendlyUniqueId}`);
  return local.asString;
}

/**
 * Has Terraform encode `content`, so that values known only at apply are quoted properly too.
 * It goes through a local because cdktf does not escape strings that it puts in a function call.
 */
export function encoded(scope: Construct, id: string, encode: (value: unknown) => string, content: object): string {
  return encode(new TerraformLocal(scope, id, content).expression);
}

/** For a provider's settings, in which cdktf would put every key of a plain map in snake case. */
export function withExactKeys(scope: Construct, id: string, map: Record<string, string>): Record<string, string> {
  return named(new TerraformLocal(scope, id, map)).expression;
}

/** `value` as an argument for `Fn`. It goes in a local's list, where cdktf keeps an empty map such as `emptyDir: {}`. */
export function exactValue(scope: Construct, id: string, value: unknown): IResolvable {
  return Fn.element(named(new TerraformLocal(scope, id, [value])).expression, 0);
}

class SecretOutputs implements IAspect {
  public readonly secrets = new Set<string>();

  constructor(private readonly stack: TerraformStack) {
    addAspect(stack, this);
  }

  public visit(construct: IConstruct): void {
    if (!TerraformOutput.isTerraformOutput(construct) || construct.sensitive) return;
    const references = referencesIn(this.stack, construct.toTerraform());
    if (references.some((reference) => this.secrets.has(reference))) construct.sensitive = true;
  }
}

/**
 * Makes every output that uses one of these references sensitive, without the user asking.
 * A reference is bare, such as `data.ovhkube_kubeconfig.prod.raw` or `local.token`.
 */
export function keepOutputsSecret(scope: IConstruct, ...references: string[]): void {
  const { secrets } = perStack(scope, "secret-outputs", (stack) => new SecretOutputs(stack));
  for (const reference of references) secrets.add(reference);
}
