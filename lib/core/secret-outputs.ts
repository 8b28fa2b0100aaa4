import { IAspect, TerraformOutput, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { addAspect } from "./aspects";
import { perStack } from "./per-stack";
import { referencesIn } from "./references";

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
