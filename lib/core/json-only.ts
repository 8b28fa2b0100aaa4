import { TerraformElement } from "cdktf";
import { IConstruct } from "constructs";
import { constructError } from "./errors";
import { perStack } from "./per-stack";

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
