import { TerraformElement } from "cdktf";
import { Construct } from "constructs";
import { literal } from "./literal";

/** A `check` block: each plan and apply shows `message` as a warning while `condition` is false. */
export class PlanWarning extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly condition: string,
    private readonly message: string,
  ) {
    super(scope, id);
  }

  public toTerraform(): object {
    const assert = [{ condition: this.condition, error_message: literal(this.message) }];
    return { check: { [this.friendlyUniqueId]: { assert } } };
  }
}
