import { TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { constructError } from "../core/errors";
import { perStack } from "../core/per-stack";

export interface ProviderVersionsProps {
  /**
   * A version or a constraint for the Kubernetes provider, such as `3.1.0` or `~> 3.1`. It needs 2.38 or later.
   * @default - the version that `@cdktf/provider-kubernetes` pins
   */
  readonly kubernetes?: string;
  /**
   * A version or a constraint for the Helm provider. It needs 3.0 or later.
   * @default - the version that `@cdktf/provider-helm` pins
   */
  readonly helm?: string;
}

const OLDEST = { kubernetes: [2, 38], helm: [3, 0] } as const;
const CONDITION = /^(=|!=|>=?|<=?|~>)?\s*v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-[\w.-]+)?$/;

/** Chooses the versions of the Kubernetes and Helm providers. Terraform has one of each for a whole stack. */
export class ProviderVersions extends Construct {
  constructor(scope: Construct, id: string, props: ProviderVersionsProps) {
    super(scope, id);
    const first = perStack(this, "provider-versions", () => this);
    if (first !== this)
      throw constructError(this, `${first.node.path} already chooses this stack's versions. Keep one.`);
    for (const name of ["kubernetes", "helm"] as const) {
      const constraint = props[name];
      if (constraint === undefined) continue;
      const problem = constraintProblem(constraint, OLDEST[name]);
      if (problem) throw constructError(this, `${name} is ${JSON.stringify(constraint)}, ${problem}.`);
      TerraformStack.of(this).addOverride(`terraform.required_providers.${name}.version`, constraint);
    }
  }
}

function constraintProblem(constraint: string, oldest: readonly [number, number]): string | undefined {
  for (const condition of String(constraint).split(",")) {
    const match = CONDITION.exec(condition.trim());
    if (!match) return 'which is no version constraint. Give plain text such as "3.1.0" or "~> 3.1"';
    const [, operator = "=", major, minor = "0", patch = "0"] = match;
    if (operator.startsWith(">") || operator === "!=") continue;
    // `~> 2.30` lets the minor version rise, and `~> 2.30.0` does not.
    const highestMinor = operator === "~>" && match[4] === undefined ? Infinity : Number(minor);
    const comparedToOldest = Number(major) - oldest[0] || highestMinor - oldest[1] || Number(patch);
    const allowsOnlyOlder = comparedToOldest < 0 || (comparedToOldest === 0 && operator === "<");
    if (allowsOnlyOlder) return `but ${oldest.join(".")} or later is needed`;
  }
  return undefined;
}
